"""The life of a task: claimed, renewed, then finished, failed or released.

Whoever locks both a task and its job locks the task first. Times are by the database's clock.
"""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

from sqlalchemy import ColumnElement, delete, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from fewmark_shared.store import blobs, results, versions
from fewmark_shared.tables import Item, Job, Process, Task, Version

CHANNEL = "fewmark_tasks"
ACTIVE = Job.state.in_(("queued", "running"))
OUT = Task.deadline.is_not(None)
"""Queued or running, in the form that has an index."""
READY = (Task.stage == Job.stage) & (Task.state == "pending") & (Task.not_before <= func.now())

TRIES = 2
"""After so many failures, a task that cannot be split gets a last try, without the suspect rows."""
_PIECES = 8


class SupersededError(Exception):
    """The task is no longer this attempt's: its lease ran out, or its job has been stopped."""

    outcome = "superseded"


class GaveWayError(SupersededError):
    """The attempt has saved its work and put the task back, to let another job have its worker."""

    outcome = "gave way"


def wake_schedulers(session: Session) -> None:
    session.execute(select(func.pg_notify(CHANNEL, "")))


def claim(session: Session, task_id: int, worker: str, lease: timedelta) -> Task | None:
    """None means that the message is stale or a duplicate, and should be dropped."""
    task = session.scalar(
        update(Task)
        .where(Task.id == task_id, Task.state == "queued")
        .where(exists().where(Job.id == Task.job_id, ACTIVE))
        .values(state="running", attempt=Task.attempt + 1, worker=worker, progress=None)
        .values(deadline=func.now() + lease)
        .returning(Task)
    )
    if task:
        starting = update(Job).where(Job.id == task.job_id, Job.state == "queued")
        session.execute(starting.values(state="running"))
    return task


def held_by(worker: str) -> ColumnElement[bool]:
    return OUT & (Task.worker == worker) & (Task.state == "running")


def renew(session: Session, task_id: int, worker: str, lease: timedelta) -> None:
    """From the moment that it gets the lock, which a long checkpoint may have held."""
    renewal = update(Task).values(deadline=func.clock_timestamp() + lease)
    session.execute(renewal.where(Task.id == task_id, held_by(worker)))


def fence(session: Session, claimed: Task) -> Task:
    """Lock the task for the rest of the transaction, provided that it is still this attempt's."""
    task = session.scalar(
        select(Task)
        .where(Task.id == claimed.id, Task.attempt == claimed.attempt, Task.state == "running")
        .where(exists().where(Job.id == Task.job_id, ACTIVE))
        .with_for_update()
    )
    if task is None:
        raise SupersededError
    return task


def holds_up_another(session: Session, task: Task, job: Job) -> bool:
    """Whether a job of no lower priority has no worker, and could use this task's for a moment.

    Not while a training waits too, which might be given the worker, and would keep it.
    """
    worker, out = session.get(Process, task.worker), aliased(Task)
    wanted = session.scalars(
        select(Task.queue)
        .distinct()
        .join(Job)
        .where(ACTIVE, READY, Job.priority >= job.priority)
        .where(Task.queue.in_(worker.queues if worker else ()))
        .where(~exists().where(out.job_id == Job.id, out.deadline.is_not(None)))
    ).all()
    return bool(wanted) and "training" not in wanted


def finish(session: Session, task: Task) -> None:
    """Record a fenced task as done. The last of a stage opens the next, or ends the job."""
    resumable = task.checkpoint is not None
    task.state, task.progress, task.deadline, task.checkpoint = "done", 1, None, None
    task.finished_at = func.now()
    job = _lock_job(session, task)
    if job.state != "running":
        raise SupersededError
    left = select(func.min(Task.stage)).where(Task.job_id == job.id, Task.state != "done")
    if task.action == "fit" and session.scalar(left) != job.stage:
        versions.seal(session, session.get_one(Version, task.version_id))
        _skip_needless(session, job, task.version_id)
    if (stage := session.scalar(left)) is None:
        last = select(func.max(Task.stage)).where(Task.job_id == job.id)
        job.state, job.stage, job.finished_at = "done", session.scalars(last).one(), func.now()
    else:
        job.stage = stage
    if resumable:
        blobs.sweep(session)
    wake_schedulers(session)


def release(session: Session, which: ColumnElement[bool]) -> Sequence[Task]:
    """Put tasks back in line at no cost to their tries: it was the machine that went."""
    free = select(Task.id).where(which).with_for_update(skip_locked=True)
    reset = update(Task).where(Task.id.in_(free)).values(state="pending", deadline=None)
    return session.scalars(reset.returning(Task)).all()


def interrupt(session: Session, task: Task, cause: str, every: int) -> None:
    """End an attempt for a cause that may not be the task's: one in `every` counts against it."""
    if task.attempt % every == 0:
        fail(session, task, cause)
    else:
        release(session, Task.id == task.id)
        wake_schedulers(session)


def fail(session: Session, task: Task, cause: str, *, hopeless: bool = False) -> None:
    """Count a failure of a locked, running task; then try again, split it, or fail the job."""
    job = _lock_job(session, task)
    task.state, task.deadline = "pending", None
    task.failures, task.cause = task.failures + 1, cause
    # A task whose model never got as far as working has no row to blame.
    worked = task.progress is not None
    if hopeless or task.failures >= TRIES + worked:
        task.state = "failed"
        if job.state == "running":
            job.state, job.error, job.finished_at = "failed", cause, func.now()
    elif worked and task.stop - task.start > 1 and not _learns_jointly(session, task):
        _split(session, task, job.input_id)
    else:
        task.not_before = func.now() + timedelta(seconds=task.failures)
    wake_schedulers(session)


def _skip_needless(session: Session, job: Job, version_id: int) -> None:
    """A fit stores the results of the texts that it read, which are often all there are."""
    own = Item.number.between(Task.start, Task.stop - 1)
    # Not EXISTS, which the planner may turn into a join that reads the input for each task.
    first = select(Item.number).where(own, results.missing(session, version_id, job.input_id))
    applies = update(Task).where(
        Task.job_id == job.id,
        Task.action == "apply",
        Task.version_id == version_id,
        first.limit(1).correlate(Task).scalar_subquery().is_(None),
    )
    done = applies.values(state="done", progress=1, finished_at=func.now())
    session.execute(done.execution_options(synchronize_session=False))


def _lock_job(session: Session, task: Task) -> Job:
    locked = select(Job).where(Job.id == task.job_id).with_for_update(key_share=True)
    return session.scalars(locked.execution_options(populate_existing=True)).one()


def _learns_jointly(session: Session, task: Task) -> bool:
    return task.action == "fit" and session.get_one(Version, task.version_id).method.joint


def _split(session: Session, task: Task, input_id: int) -> None:
    """A piece that fails is split in turn. So a poisonous row is cornered, and fails alone."""
    width = -(-(task.stop - task.start) // _PIECES)
    numbered = Item.number if task.action == "apply" else Item.subject
    for start, stop in pairwise([*range(task.start, task.stop, width), task.stop]):
        within = (Item.input_id == input_id) & numbered.between(start, stop - 1)
        rows = session.scalar(select(func.sum(Item.rows)).where(within)) or 0
        same = ("job_id", "stage", "action", "queue", "version_id")
        piece = Task(**{name: getattr(task, name) for name in same})
        piece.start, piece.stop, piece.rows, piece.failures = start, stop, rows, 1
        session.add(piece)
    session.execute(delete(Task).where(Task.id == task.id))
