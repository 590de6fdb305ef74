"""The jobs and versions that the app makes as people mark."""

import random
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from fewmark.exams import learning, marks, pruning
from fewmark.exams.info import find
from fewmark.jobs import lifecycle, reading
from fewmark_shared.agreement import measure
from fewmark_shared.errors import NotFoundError
from fewmark_shared.store import versions
from fewmark_shared.tables import Job, StoredResult, Version, VersionSample
from tests.stack.web.exams import SUM, Exam, hedges, ok

ROWS = 8


def prune(client):
    with client.connection.transaction() as session:
        while pruning.prune(session, timedelta()):
            pass


def current(client, exam):
    """Its job, results and samples, read in a way that does not keep the job."""
    with client.connection.transaction() as session:
        job = learning.current(session, find(session, exam.name).id)
        samples = [(s.id, s.row, s.held_out) for s in versions.samples(session, job.version_id)]
        return job, list(reading.outcomes(session, job)), samples


def marked(exam, number):
    ok(exam.mark(exam.lead, number, 1))
    exam.learnt()


def jobs_of(client, job):
    with client.connection.transaction() as session:
        return session.scalars(select(Job).filter_by(exam_id=job.exam_id).order_by(Job.id)).all()


def stored(client, table, name):
    with client.connection.transaction() as session:
        own = table.version_id.in_(select(Version.id).filter_by(name=name))
        return session.scalar(select(func.count()).select_from(table).where(own))


@pytest.mark.parametrize("seed", range(2))
def test_pruning_changes_nothing_that_anyone_has_seen(admin, client, seed):
    chance = random.Random(seed)
    exam = Exam(admin, [row for name in "abc" for row in hedges(ROWS, name)])
    first, taken = current(client, exam)[0], {}
    for step, number in enumerate(chance.sample(range(3 * ROWS), 12), 1):
        ok(exam.mark(admin, number, chance.randrange(3)))
        exam.learnt()
        job, outcomes, samples = current(client, exam)
        if step == 4:
            assert admin.get(f"{exam.api}/results?format=csv").is_success
            taken[job.id] = [each.result for each in outcomes]
        if step == 2:
            replaced = job.id
        if chance.random() < 0.5 or step == 12:
            prune(client)
        assert current(client, exam)[1:] == (outcomes, samples)
        assert len(samples) == step
    line = [first.id, *taken, job.id]
    assert [(each.id, each.parent_id) for each in jobs_of(client, job)] == [
        *zip(line, [None, *line], strict=False)
    ]
    with pytest.raises(NotFoundError):
        client.jobs.show(replaced)
    for kept, results in taken.items():
        assert [each.result for each in client.jobs.results(kept)] == results
    model = client.models.show(f"job-{first.id}")
    assert (model.samples, model.parent) == (12, client.jobs.show(line[1]).model_version)
    subjects = client.jobs.results(job.id).subjects
    whole = measure((subjects[row.subject_id], row.human, held) for _, row, held in samples if held)
    assert (model.agreement.count, model.agreement.accuracy, model.agreement.qwk) == pytest.approx(
        (whole.count, whole.accuracy, whole.qwk)
    )
    assert stored(client, StoredResult, f"job-{first.id}") <= len(line) * 3 * ROWS
    assert stored(client, VersionSample, f"job-{first.id}") <= 4 + 12
    assert client.exams.delete(exam.name) == []
    for table in (StoredResult, VersionSample):
        assert stored(client, table, f"job-{first.id}") == 0


def test_a_promoted_version_outlives_pruning_and_its_exam_with_all_its_samples(admin, client):
    exam = Exam(admin, hedges(3) + hedges(3, "b"))
    name = f"job-{current(client, exam)[0].id}"
    for number in (0, 3, 4, 1):
        marked(exam, number)
        if number == 3:
            promoted = client.models.show(name).version
            client.models.promote(promoted, force=True)
    prune(client)
    assert client.exams.delete(exam.name) == [promoted]
    assert client.models.show(promoted).samples == stored(client, VersionSample, name) == 2


def test_a_rollback_finds_a_version_that_was_promoted_before_pruning(admin, client):
    exam = Exam(admin, hedges(4))
    name, promoted = f"job-{current(client, exam)[0].id}", []
    for number in range(2):
        marked(exam, number)
        promoted.append(client.models.show(name).version)
        client.models.promote(promoted[-1], force=True)
    prune(client)
    assert client.models.rollback(name).version == promoted[0]


def test_a_cancelled_job_keeps_no_answer_of_a_deleted_exam(admin, client):
    exam = Exam(admin, hedges(3) + hedges(3, "b"))
    first = current(client, exam)[0]
    marked(exam, 0)
    other = client.jobs.read_marks(first.exam_id, [{"answer_id": "pupil-0_b", "score": 1}], {})
    with client.connection.transaction() as session:
        marks.record(session, first.exam_id, other)
        wanted = learning.changes(session, first.exam_id)
        job = learning.catch_up(session, first.exam_id, wanted, 1, interim=True)
        lifecycle.cancel(session, job)
    marked(exam, 1)
    prune(client)
    assert client.exams.delete(exam.name) == []
    assert stored(client, VersionSample, f"job-{first.id}") == 0


def test_the_results_before_a_new_key_outlive_pruning(admin, client):
    exam = Exam(admin, hedges(3))
    marked(exam, 0)
    before = current(client, exam)[0]
    client.exams.questions(exam.name, [SUM | {"question_id": "a", "reference": "41"}])
    prune(client)
    assert before.id in [job.id for job in jobs_of(client, before)]
