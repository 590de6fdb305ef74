"""Rows that raise, crash or hang the model; and faults that are no row's doing."""

import resource
import shutil
import subprocess
import sys

import pytest
from sqlalchemy import select

from fewmark_shared.errors import JobError
from fewmark_shared.evidence.general import Unprocessable
from fewmark_shared.records import Text
from fewmark_shared.store import inputs, tasks, versions
from fewmark_shared.tables import BlobChunk, Part, Task
from tests.deployment.live import LABELS, texts
from tests.support.deployment import until

SOUND = ["snow at night", "the price of bread", "fog on the hill"]
CAUSES = {"@": "no progress for 3 s", "#": "crashed: SIGSEGV", "!": "RuntimeError"}


def unprocessable(live, job):
    outcomes = list(live.client.jobs.results(job))
    return {
        o.row.text.text: (o.status, o.explanation)
        for o in outcomes
        if any(isinstance(evidence, Unprocessable) for evidence in o.result.evidence)
    }, len(outcomes)


@pytest.fixture(scope="module")
def poisoned(live):
    """All at once, since each spends most of its time waiting."""
    return {cue: live.classify(texts(*SOUND, f"confidential {cue}")) for cue in CAUSES}


@pytest.fixture(scope="module")
def version(live):
    return live.train("sound")


@pytest.mark.parametrize("cue", CAUSES)
def test_a_poisonous_row_stops_neither_the_fit_nor_its_chunk(live, poisoned, cue):
    live.finish(poisoned[cue])
    found, rows = unprocessable(live, poisoned[cue])
    assert rows == len(texts(*SOUND)) + 1
    assert list(found) == [f"confidential {cue}"]
    status, explanation = found[f"confidential {cue}"]
    assert status == "review" and CAUSES[cue] in explanation
    (fit,) = live.tasks(Task.job_id == poisoned[cue], Task.action == "fit")
    assert fit.failures == tasks.TRIES


def test_rows_that_raise_are_found_within_one_task_of_a_stored_version(live, version):
    rows = [f"text {number}{' !' * (number % 50 == 7)}" for number in range(200)]
    job = live.finish(live.classify(texts(*rows), model=version)).id
    assert set(unprocessable(live, job)[0]) == {row for row in rows if "!" in row}
    assert [task.failures for task in live.tasks(Task.job_id == job)] == [0]


def test_a_model_that_fails_on_most_rows_fails_the_job(live, version):
    job = live.classify(texts(*(f"most {number} !" for number in range(30))), model=version)
    with pytest.raises(JobError, match="the model fails on 30 texts of"):
        live.finish(job)


def test_a_model_that_cannot_work_fails_the_job_and_blames_no_row(live, version):
    with live.cue("broken"):
        job = live.classify(texts("one more text"), model=version)
        with pytest.raises(JobError, match=r"RuntimeError in troubled_model\.py, line"):
            live.finish(job)
    assert [task.failures for task in live.tasks(Task.job_id == job)] == [tasks.TRIES]
    assert live.client.jobs.retry(job).state == "done"
    assert unprocessable(live, job) == ({}, 3)


def test_a_full_disk_fails_the_job_and_a_retry_redoes_only_what_is_missing(live, version):
    # Enough text for several chunks. They go by key, so the cue is in the last.
    straws = (Text(f"straw {number} $") for number in range(100))
    last = max(straws, key=lambda straw: inputs.key_of("", straw)).text
    rows = [last, *(f"{number} {'rain ' * 20}" for number in range(2500))]
    with live.cue("full"):
        job = live.classify(texts(*rows), model=version)
        with pytest.raises(JobError, match=r"the disk of worker-\S+ is full"):
            live.finish(job)
        until(lambda: not live.tasks(Task.job_id == job, Task.state == "running"))
    done = {t.id: t.attempt for t in live.tasks(Task.job_id == job, Task.state == "done")}
    assert done
    live.run("jobs", "retry", job)
    assert {t.id: t.attempt for t in live.tasks(Task.id.in_(done))} == done
    assert unprocessable(live, job) == ({}, len(texts(*rows)))


def test_a_file_that_does_not_fit_leaves_the_old_one_whole(live, version, tmp_path):
    job = live.finish(live.classify(texts(*(f"row {n}" for n in range(200))), model=version)).id
    out = tmp_path / "labels.csv"
    out.write_text("the old file")
    urls = {"FEWMARK_DATABASE_URL": live.database_url, "FEWMARK_BROKER_URL": live.broker_url}
    done = subprocess.run(
        [sys.executable, "-Bm", "fewmark", "jobs", "results", str(job), "-o", out, "--force"],
        env=urls,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
    )
    assert done.returncode and done.stderr.startswith(f"error: cannot write {out}")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the old file"]


def test_damaged_stored_weights_fail_the_job(live):
    label = live.client.train(
        texts("a text of its own"),
        labels=LABELS,
        name="damaged",
        **live.model,
    ).model_version
    with live.database.transaction() as session:
        blob = select(Part.artifact).where(Part.version_id == versions.find(session, label).id)
        chunk = session.scalars(select(BlobChunk).where(BlobChunk.hash.in_(blob))).one()
        chunk.data = chunk.data[:-1] + bytes([chunk.data[-1] ^ 1])
    with pytest.raises(JobError, match=r"the stored weights \w+ are damaged"):
        live.finish(live.classify(texts(*SOUND), model=label))


def test_a_model_folder_with_damaged_weights_fails_the_job(live, encoder, tmp_path):
    weights = shutil.copytree(encoder, tmp_path / "cut") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1000])
    with pytest.raises(JobError, match=r"weights are damaged|cannot load the model"):
        live.finish(live.classify(texts(*SOUND), encoder=weights.parent))
