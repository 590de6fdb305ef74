"""Workers that die, leave, or should not start."""

import os
import random
import signal
import time
from functools import partial

import pytest
from sqlalchemy import text

from fewmark_shared.store import versions
from fewmark_shared.tables import Task
from tests.deployment.live import LABELS, texts
from tests.support import hub
from tests.support.deployment import family, until
from tests.support.faults import workload


def test_a_training_resumes_from_its_checkpoint_and_makes_one_version(live, lm, tmp_path):
    exam, steps = workload.exam(tmp_path, random.Random(0), [20]), live.trouble / "steps"

    def train(name):
        steps.unlink(missing_ok=True)
        settings = {"method": "demonstrations", "lm": lm, "epochs": 7} | live.model
        return live.client.train(*exam, name=name, detach=True, **settings).id

    def learnt(name):
        with live.database.transaction() as session:
            version = versions.find(session, name)
            parts = versions.parts(session, version.id).values()
            return version.number, [part.artifact for part in parts]

    live.finish(train("calm"))
    needed = len(steps.read_text())
    with live.cue("hold"):
        job = train("struck")
        task, worker = live.held(job)
        assert task.checkpoint
        worker.kill()
    live.finish(job)
    worker.start()
    # Only the step in which it died is taken twice, and several checkpoints follow that.
    assert len(steps.read_text()) == needed + 1 >= 12
    assert learnt("struck") == learnt("calm") and learnt("struck")[0] == 1
    (task,) = live.tasks(Task.job_id == job)
    assert (task.failures, task.checkpoint) == (0, None) and task.attempt > 1


def test_sigterm_lets_the_running_task_finish(live):
    with live.cue("hold"):
        job = live.classify(texts("slow to leave ^"))
        task, worker = live.held(job)
        worker.process.send_signal(signal.SIGTERM)
        until(lambda: [w for w in live.client.status().workers if not w.queues])
        assert worker.running
    assert worker.finish() == 0
    (after,) = live.tasks(Task.id == task.id)
    assert (after.state, after.attempt) == ("done", task.attempt)
    assert task.worker not in [w.name for w in live.client.status().workers]
    live.finish(job)
    worker.start()


def test_a_cancelled_task_stores_nothing_and_frees_its_worker(live):
    with live.cue("hold"):
        job = live.classify(texts("slow to cancel ^"))
        task, worker = live.held(job)
        live.client.jobs.cancel(job)
    until(lambda: live.tasks(Task.id == task.id, Task.state == "pending"))
    assert live.client.jobs.show(job).model_version is None
    assert '"task superseded"' in worker.log.read_text()


def set_schema(deployment, revision):
    with deployment.database.transaction() as session:
        session.execute(text(f"UPDATE alembic_version SET version_num = '{revision}'"))


@pytest.mark.parametrize(("revision", "remedy"), [("0000", "fewmark migrate"), ("9999", "upgrade")])
def test_a_worker_refuses_a_foreign_schema(empty, revision, remedy):
    set_schema(empty, revision)
    worker = empty.start("worker")
    assert worker.finish() == 1
    assert worker.log.read_text().startswith("error:") and remedy in worker.log.read_text()


def test_parts_stop_when_the_schema_changes_under_them(empty):
    parts = [empty.start("worker"), empty.start("scheduler")]
    until(lambda: (now := empty.client.status()).workers and now.schedulers)
    set_schema(empty, "9999")
    for part in parts:
        assert part.finish() == 1
        assert part.log.read_text().endswith("upgrade fewmark\n")


def test_a_worker_that_is_stopped_as_it_starts_leaves_in_good_order(empty):
    worker = empty.start("worker")
    while worker.running and "worker started" not in worker.log.read_text():
        time.sleep(0.002)  # `until` is too slow to come before Celery's own handler.
    worker.process.terminate()
    assert worker.finish() == 0
    assert not empty.client.status().workers


def test_a_waiting_command_says_that_no_worker_serves_its_queue(empty):
    job = empty.client.classify(texts("nobody reads this"), LABELS, detach=True).id
    waiting = empty.start("jobs", "wait", job)
    until(lambda: "a worker that serves the classification queue" in waiting.log.read_text())
    assert waiting.running


def test_a_spawned_child_as_on_macos_shows_its_download_and_does_the_job(empty, encoder, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import billiard.context as c\nc._default_context._default_context = c.SpawnContext()\n"
    )
    path = os.pathsep.join([str(tmp_path), *os.environ.get("PYTHONPATH", "").split(os.pathsep)])
    with hub.serving(encoder, "halfway") as mirror:
        empty.start("scheduler")
        worker = empty.start("worker", PYTHONPATH=path, HF_ENDPOINT=mirror.url, HF_HUB_OFFLINE="0")
        exam = workload.exam(tmp_path, random.Random(0), [24])
        job = empty.client.grade(*exam, encoder=hub.NAME, detach=True).id
        until(lambda: f"download of {hub.NAME}" in (empty.client.jobs.show(job).waiting_for or ""))
        time.sleep(4)  # Past a lease, which the parent renews only if it sees the heartbeat.
    assert empty.client.jobs.wait(job, timeout=240).state == "done"
    assert [task.attempt for task in empty.tasks(Task.action == "fit")] == [1]
    assert any("billiard.spawn" in " ".join(p.cmdline()) for p in family(worker.process.pid))


def test_a_long_fit_gives_way_to_a_small_job_and_goes_on_from_where_it_was(live):
    rows = texts(*(f"text {number} of {number * 7}" for number in range(900)))
    labels = [{"label": "weather", "description": "^"}, {"label": "money"}]
    submit = partial(live.client.classify, rows, labels, **live.model)
    with live.cue("hold"):
        long = [submit(detach=True).id for _ in live.workers]
        until(lambda: len(live.tasks(Task.job_id.in_(long), Task.state == "running")) == len(long))
        small = live.classify(texts("a storm"))
        time.sleep(4)
    for job in (small, *long):
        live.finish(job)
    fits = live.tasks(Task.job_id.in_(long), Task.action == "fit")
    assert max(task.attempt for task in fits) > 1
    assert not any(task.failures or task.checkpoint for task in fits)
    undisturbed = submit().id  # Last, or a worker would keep the cue's vector and not be held.
    for job in long:
        assert list(live.client.jobs.results(job)) == list(live.client.jobs.results(undisturbed))
