"""The scheduler's choices and a task's life, on the real database with workers only announced."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
import torch
from sqlalchemy import func, text, update
from threadpoolctl import threadpool_limits

from fewmark import Client
from fewmark.dispatch.dispatcher import dispatch
from fewmark.dispatch.reaper import reap
from fewmark_shared.errors import ServerError
from fewmark_shared.options import Pretrained
from fewmark_shared.queues import QUEUES, own_queue
from fewmark_shared.store import processes, tasks
from fewmark_shared.store.database import UnreachableError
from fewmark_shared.tables import Job, Task, Version
from fewmark_worker.service.cores import Cores

HOUR = timedelta(hours=1)


class Desk:
    def __init__(self, deployment, client):
        self.transaction, self.tasks = deployment.database.transaction, deployment.tasks
        self.client, self.urls = client, (deployment.database_url, deployment.broker_url)

    def submit(self, size=1, name=None, **settings):
        """A job with `size` tasks in each stage; a training, if it has a name."""
        ids = [f"q{number}" for number in range(size)]
        questions = [{"question_id": q, "reference": "42", "max_score": 1} for q in ids]
        answers = [{"question_id": q, "answer": "41"} for q in ids]
        if name:
            return self.client.train(questions, answers, name=name, detach=True).id
        return self.client.grade(questions, answers, detach=True, **settings).id

    def worker(self, name, queues=QUEUES, warm=(), seconds=3600):
        with self.transaction() as session:
            processes.announce(session, name, seconds, role="worker", queues=queues, warm=warm)

    def round(self):
        with self.transaction() as session:
            reap(session)
            return dispatch(session, HOUR)

    def claim(self, message, worker="a"):
        with self.transaction() as session:
            return tasks.claim(session, message.task, worker, HOUR)

    def finish(self, task):
        with self.transaction() as session:
            tasks.finish(session, tasks.fence(session, task))

    def expire(self):
        with self.transaction() as session:
            session.execute(update(Task).where(tasks.OUT).values(deadline=func.now() - HOUR))

    def order_of_work(self):
        order = []
        while messages := self.round():
            (message,) = messages
            self.finish(self.claim(message))
            order.append(message.job)
        return order


@pytest.fixture
def desk(empty, monkeypatch):
    monkeypatch.setenv("FEWMARK_CHUNK_SCALE", "0.00001")
    with Client(database_url=empty.database_url, broker_url=empty.broker_url) as client:
        yield Desk(empty, client)


def test_a_small_job_behind_a_huge_one_finishes_first(desk):
    huge, small = desk.submit(10), desk.submit(1)
    desk.worker("a")
    assert desk.order_of_work() == [huge, small, huge, small, *[huge] * 18]


def test_a_question_is_refitted_by_its_own_worker_until_one_has_none_left(desk):
    job = desk.submit(8)
    with desk.transaction() as session:
        session.get(Job, job).parent_id = job
    desk.worker("a")
    desk.worker("b")

    def next_fits():
        sent = {message.queue: message for message in desk.round()}
        return {w: desk.claim(sent[own_queue(w)], w) for w in "ab" if own_queue(w) in sent}

    fits = next_fits()
    assert fits["a"].start == 0
    order = []
    for _ in range(6):
        order.append(fits["b"].start)
        desk.finish(fits["b"])
        fits = next_fits()
    assert order == [1, 3, 5, 7, 6, 4]


@pytest.mark.parametrize(
    ("other", "queues", "held_up"),
    [
        ({}, QUEUES, True),
        ({"priority": -1}, QUEUES, False),
        ({"name": "long"}, QUEUES, False),
        ({}, ["training"], False),
    ],
)
def test_a_fit_gives_way_only_to_a_job_that_has_no_worker_and_could_use_its(
    desk, other, queues, held_up
):
    def holds_up():
        with desk.transaction() as session:
            return tasks.holds_up_another(session, task, session.get_one(Job, task.job_id))

    desk.submit(2, name="own")
    desk.worker("a", queues)
    task = desk.claim(*desk.round())
    assert not holds_up()
    desk.submit(2, **other)
    assert holds_up() == held_up
    training = desk.submit(name="longer")
    assert not holds_up()
    desk.client.jobs.cancel(training)
    desk.worker("b", ["grading"])
    desk.round()
    assert not holds_up()


def test_the_last_tasks_shrink_and_all_cover_each_row_once(desk, monkeypatch):
    monkeypatch.setenv("FEWMARK_CHUNK_SCALE", "0.01")
    questions = [{"question_id": "q", "reference": "42", "max_score": 1}]
    with Client(database_url=desk.urls[0], broker_url=desk.urls[1]) as client:
        answers = [{"question_id": "q", "answer": 1000 + n} for n in range(1000)]
        client.grade(questions, answers, detach=True)
    chunks = sorted(desk.tasks(Task.action == "apply"), key=lambda task: task.id)
    assert [n for task in chunks for n in range(task.start, task.stop)] == list(range(1000))
    assert all(task.rows == task.stop - task.start for task in chunks)
    assert chunks[0].rows > 4 * max(task.rows for task in chunks[-2:])


def test_a_job_says_whose_work_it_waits_behind(desk):
    desk.worker("a")
    with desk.transaction() as session:
        processes.announce(session, "s", 3600, role="scheduler")
    training = desk.submit(name="slow")
    desk.claim(*desk.round())
    small = desk.submit()
    assert desk.client.jobs.show(training).waiting_for is None
    assert desk.client.jobs.show(small).waiting_for == f"a worker to be free of job {training}"
    desk.worker("b", ("grading",))
    assert desk.client.jobs.show(small).waiting_for is None


def test_busy_workers_of_one_machine_share_its_cores(desk, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    threads = [8]
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads[-1])
    monkeypatch.setattr(torch, "set_num_threads", threads.append)
    cores = Cores("a@here")

    def share(task):
        with desk.transaction() as session, threadpool_limits(user_api="blas"):
            cores.take_share(session, task)
        return threads[-1]

    for name in ("a@here", "b@here", "c@elsewhere"):
        desk.worker(name)
    desk.submit(3)
    desk.round()
    own, beside, _ = sorted(desk.tasks(tasks.OUT), key=lambda task: task.worker)
    assert share(own) == 4
    assert share(Task(queue="training")) == 8
    desk.finish(desk.claim(SimpleNamespace(task=beside.id), "b@here"))
    assert share(own) == 8


def test_a_higher_priority_goes_first(desk):
    low, usual, high = desk.submit(priority=-1), desk.submit(2), desk.submit(2, priority=5)
    desk.worker("a")
    assert desk.order_of_work() == [high] * 4 + [usual] * 4 + [low] * 2


@pytest.mark.parametrize(
    ("workers", "trainers"),
    [
        ({"a": QUEUES}, ["a"]),
        ({"a": QUEUES, "b": QUEUES}, ["a"]),
        ({"a": QUEUES, "b": QUEUES, "c": QUEUES}, ["a", "b"]),
        ({"a": QUEUES, "b": ["training"]}, ["b"]),
        ({"a": QUEUES, "b": ["grading"]}, ["a"]),
        ({"a": ["training"], "b": ["training"]}, ["a", "b"]),
    ],
)
def test_training_takes_the_last_worker_only_if_it_has_no_other(desk, workers, trainers):
    desk.submit(5, name="long")
    for name, queues in workers.items():
        desk.worker(name, queues)
    messages = desk.round() + desk.round()
    assert [task.worker for task in desk.tasks(Task.state == "queued")] == trainers
    if trainers == ["b"]:
        assert [message.queue for message in messages] == [own_queue("b")]
    grading = desk.submit()
    can_grade = any("grading" in workers[name] for name in workers.keys() - trainers)
    assert [message.job for message in desk.round()] == [grading] * can_grade


@pytest.mark.parametrize("silence", ["dies", "ignores its queue"])
def test_a_warm_worker_is_preferred_and_strands_no_task(desk, silence):
    desk.submit()
    with desk.transaction() as session:
        session.execute(update(Version).values(pretrained=(Pretrained("encoder"),)))
    desk.worker("a")
    desk.worker("b", warm=["encoder"])
    (first,) = desk.round()
    assert first.queue == own_queue("b") and not desk.round()
    desk.worker("b", seconds=-1) if silence == "dies" else desk.expire()
    (second,) = desk.round()
    assert (second.task, second.queue) == (first.task, "grading")
    assert desk.claim(second) and not desk.claim(first, "b")


def test_a_lost_machine_uses_up_no_tries_and_cannot_commit_late(desk):
    desk.submit()
    desk.worker("a")
    attempts = []
    for _ in range(3 * tasks.TRIES):
        desk.expire()
        attempts.append(desk.claim(*desk.round()))
    with pytest.raises(tasks.SupersededError):
        desk.finish(attempts[0])
    desk.finish(attempts[-1])
    (task,) = desk.tasks(Task.state == "done")
    assert (task.attempt, task.failures) == (len(attempts), 0)


def test_a_task_that_brings_down_every_machine_fails_its_job_in_the_end(desk):
    job = desk.submit()
    desk.worker("a")
    for _ in range(30):
        desk.expire()
        for message in desk.round():
            desk.claim(message)
        with desk.transaction() as session:
            session.execute(update(Task).values(not_before=func.now()))
    assert desk.client.jobs.show(job).error.endswith("lost during this task, at its try number 20")


@pytest.mark.parametrize(
    ("code", "passing", "words"),
    [
        ("disk_full", False, "the database's disk is full"),
        ("program_limit_exceeded", False, "refused"),
        ("deadlock_detected", True, "cannot reach"),
        ("admin_shutdown", True, "cannot reach"),
    ],
)
def test_only_a_passing_fault_of_postgres_is_waited_out(empty, code, passing, words):
    with pytest.raises(ServerError, match=words) as fault, empty.database.transaction() as session:
        session.execute(text(f"DO $$ BEGIN RAISE {code}; END $$"))
    assert isinstance(fault.value, UnreachableError) == passing
