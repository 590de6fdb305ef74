"""The first release's database, migrated where it lies."""

from contextlib import closing

from fewmark import Client
from fewmark.exams.marks import GivenMark, MarkBatch, record
from fewmark_shared.records import HumanMark
from fewmark_shared.store.database import Database
from tests.support import first_schema, servers


def test_each_input_becomes_an_exam_with_all_its_marks(tmp_path):
    with servers.running(tmp_path) as own:
        database_url, broker_url = own.new_urls()
        with (
            closing(Database(database_url)) as database,
            Client(database_url=database_url, broker_url=broker_url) as client,
        ):
            with database.transaction() as session:
                first_schema.fill(session, rows=4, marked=2)
            client.migrate()
            found = [(outcome.status, outcome.score) for outcome in client.jobs.results(3)]
            assert found == [("human", 1), ("human", 0), ("auto", 2), ("auto", 2)]
            steps = [step for step in client.jobs.trail(3, "a0").steps if step.act]
            assert [(step.act, step.marker) for step in steps] == [
                ("mark", "Ann"),
                ("change", "Bo"),
            ]

            with database.transaction() as session:
                record(session, 7, MarkBatch("new", [GivenMark("a0", HumanMark(2))], marker="Cy"))
            (dispute,) = client.exams.show("job-3").disputes
            assert dispute.marks == (("Bo", 1), ("Cy", 2))
