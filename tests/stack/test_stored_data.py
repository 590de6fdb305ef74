"""Deleting, backing up and restoring, and opening what earlier releases stored."""

from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from fewmark import Client, InputError, ModelError, NotFoundError
from fewmark.local.stack import Stack
from fewmark_shared.store.database import Database
from fewmark_shared.tables import Job
from tests.support.csv_files import read

RELEASES = Path(__file__).with_name("releases")


@pytest.fixture(scope="module")
def spare(tmp_path_factory):
    with Client(home=tmp_path_factory.mktemp("spare")) as client:
        yield client


def is_stored(client, text, folder):
    client.backup(folder / "all.zip", force=True)
    with ZipFile(folder / "all.zip") as backup:
        tables = [backup.read(name) for name in backup.namelist()]
    # A model's weights are bytes, which a backup holds in hexadecimal.
    return any(form.encode() in table for table in tables for form in (text, text.encode().hex()))


def test_deleting_a_job_leaves_none_of_its_words_but_in_a_model_that_it_names(
    run, client, english, tmp_path
):
    rows = [
        {"question_id": "seasons", "answer": "The axis tilts, says the quagga", "score": 1},
        {"question_id": "seasons", "answer": "The okapi says that the Sun is near", "score": ""},
    ]
    job = client.grade(english.questions, rows)
    client.jobs.correct(job.id, [rows[1] | {"answer_id": "a2", "score": 0}])
    trained = client.train(english.questions, rows[:1], name="striped")
    assert is_stored(client, "okapi", tmp_path)
    with pytest.raises(ModelError, match=f"job {job.id} uses"):
        client.models.delete(job.model_version)

    assert client.jobs.delete(job.id) == []
    with pytest.raises(NotFoundError):
        client.jobs.show(job.id)
    assert not is_stored(client, "okapi", tmp_path)
    assert "striped:1" in run("jobs", "delete", trained.id).stdout
    assert is_stored(client, "quagga", tmp_path)
    run("models", "delete", "striped")
    assert not is_stored(client, "quagga", tmp_path)


def test_deleting_a_job_keeps_the_results_that_another_shares(client, sums):
    first = client.grade(sums.questions, read(sums.answers)[:9])
    second = client.grade(sums.questions, read(sums.answers)[:5], model=first.model_version)
    before = list(client.jobs.results(second.id))
    assert client.jobs.delete(first.id) == [first.model_version]
    assert list(client.jobs.results(second.id)) == before


def test_a_backup_restores_whole_and_over_nothing(run, client, spare, sums, tmp_path):
    job = client.grade(sums.questions, sums.answers)
    run("backup", tmp_path / "backup.zip")
    assert "only copy" in run("backup", tmp_path / "backup.zip", fails=True).stderr
    spare.restore(tmp_path / "backup.zip", force=True)
    assert spare.models.list() == client.models.list()
    assert list(spare.jobs.results(job.id)) == list(client.jobs.results(job.id))
    with pytest.raises(InputError, match="would all be lost"):
        spare.restore(tmp_path / "backup.zip")

    with ZipFile(tmp_path / "backup.zip") as good, ZipFile(tmp_path / "cut.zip", "w") as cut:
        for name in good.namelist():
            cut.writestr(name, b"rubbish" if name == "results" else good.read(name))
    with pytest.raises(InputError, match="damaged"):
        spare.restore(tmp_path / "cut.zip", force=True)
    assert spare.jobs.show(job.id).counts == job.counts
    assert spare.grade(sums.questions, sums.answers).id == job.id + 1


@pytest.mark.parametrize("release", sorted(RELEASES.glob("*/")), ids=lambda folder: folder.name)
def test_what_a_release_stored_opens_and_applies(spare, release, tmp_path):
    """`marks.csv` is job 1's result, and `applied.csv` what its version gave other answers."""
    spare.restore(release / "backup.zip", force=True)
    spare.jobs.write(1, tmp_path / "marks.csv")
    spare.grade(
        release / "questions.csv", release / "applied.csv", tmp_path / "applied.csv", model="job-1"
    )
    for name in ("marks.csv", "applied.csv"):
        for now, then in zip(read(tmp_path / name), read(release / name), strict=True):
            same = "answer", "score", "model_version"
            assert [now[k] for k in same] == [then[k] for k in same]
            # Part credit for a journal entry goes to review, though the version is older than that.
            if (name, now["answer_id"]) == ("applied.csv", "a4"):
                assert now["status"] == "review"
                continue
            assert now["status"] == then["status"]
            assert float(now["confidence"]) == pytest.approx(float(then["confidence"]), abs=0.02)
    assert spare.models.show("job-1@production").samples == 8
    assert spare.exams.show("job-1").counts.human == 8
    spare.exams.add("job-1", [{"question_id": "seasons", "answer": "It is the tilt.", "score": 2}])
    assert spare.exams.show("job-1").counts.human == 9
    labelled = spare.classify([{"text": "My card was billed twice"}], model="tickets")
    assert [outcome.label for outcome in spare.jobs.results(labelled.id)] == ["billing"]


@pytest.mark.parametrize(
    "export",
    sorted(RELEASES.glob("*/models/*.zip")),
    ids=lambda path: f"{path.parents[1].name}-{path.stem}",
)
def test_a_model_that_a_release_exported_gives_what_it_gave(client, export, tmp_path):
    then, out = read(export.with_suffix(".csv")), tmp_path / "now.csv"
    name = f"released-{export.parents[1].name}-{export.stem}"
    client.models.import_(export, name=name)
    if "answer" in then[0]:
        asked = {row["question_id"] for row in then}
        questions = [
            q for q in read(export.with_name("questions.csv")) if q["question_id"] in asked
        ]
        answers = [{"question_id": row["question_id"], "answer": row["answer"]} for row in then]
        client.grade(questions, answers, out, model=name)
    else:
        client.classify([{"text": row["text"]} for row in then], out=out, model=name)
    for now, row in zip(read(out), then, strict=True):
        confidence = float(row.pop("confidence"))
        # A guard that is newer than the version may send a row to review, with a confidence of 0.5.
        guarded = confidence > 0.5 and (now["status"], now["confidence"]) == ("review", "0.5")
        assert guarded or float(now["confidence"]) == pytest.approx(confidence, abs=0.02)
        assert {column: now[column] for column in row} == row


def test_a_request_has_the_fingerprint_that_the_first_release_stored(client, home):
    """Or a job that it submitted under a key would be refused when submitted again."""
    question = {"question_id": "q", "question": "What is 6 × 7?", "reference": "42", "max_score": 2}
    answers = [
        {"answer_id": name, "question_id": "q", "answer": text, "score": score, "marker": marker}
        for name, text, score, marker in (("a", 42, 2, "Ann"), ("b", 41, "", ""), ("c", 40, "", ""))
    ]
    marks = [{"answer_id": "b", "question_id": "q", "answer": 41, "score": 1}]
    job = client.grade([question], answers, marks=marks)
    with closing(Database(Stack(home).database_url)) as database, database.transaction() as session:
        fingerprint = session.get_one(Job, job.id).fingerprint
    assert fingerprint == "be99b690b8a2597e3cdfb21afe1b9a9fbb68c9cd6886611afb1f0e24df512a8f"
