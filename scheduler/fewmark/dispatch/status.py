"""How the queues and workers are doing, for `fewmark status` and for Prometheus."""

from datetime import timedelta

from msgspec import Struct
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmark_shared.queues import QUEUES, Queue
from fewmark_shared.store import processes, tasks
from fewmark_shared.tables import Job, Task

_WINDOW_SECONDS = 60


class QueueStatus(Struct, frozen=True):
    """`depth` counts the tasks of active jobs that no worker has started."""

    name: Queue
    depth: int
    oldest_wait_seconds: float
    rows_per_second: float
    """Applied in the last minute."""


class WorkerStatus(Struct, frozen=True):
    name: str
    queues: tuple[Queue, ...]
    device: str
    warm: tuple[str, ...]
    job: int | None


class SystemStatus(Struct, frozen=True):
    """`local` holds the private stack's parts with their pids, and is empty for a deployment."""

    schedulers: tuple[str, ...] = ()
    workers: tuple[WorkerStatus, ...] = ()
    queues: tuple[QueueStatus, ...] = ()
    local: dict[str, int | None] = {}


def read(session: Session) -> SystemStatus:
    alive = processes.alive(session)
    running = select(Task.worker, Task.job_id).where(tasks.OUT, Task.state == "running")
    jobs = {worker: job for worker, job in session.execute(running)}  # noqa: C416
    return SystemStatus(
        tuple(p.name for p in alive if p.role == "scheduler"),
        tuple(
            WorkerStatus(p.name, p.queues, p.device, p.warm, jobs.get(p.name))
            for p in alive
            if p.role == "worker"
        ),
        tuple(_queue(session, name) for name in QUEUES),
    )


def _queue(session: Session, name: Queue) -> QueueStatus:
    waiting = select(func.count(), func.min(Task.not_before), func.now()).join_from(Task, Job)
    depth, since, now = session.execute(
        waiting.where(tasks.ACTIVE, Task.queue == name, Task.state.in_(("pending", "queued")))
    ).one()
    lately = Task.finished_at > func.now() - timedelta(seconds=_WINDOW_SECONDS)
    applied = select(func.sum(Task.rows)).where(lately, Task.queue == name, Task.action == "apply")
    seconds = max(0.0, (now - since).total_seconds()) if depth else 0.0
    return QueueStatus(name, depth, seconds, (session.scalar(applied) or 0) / _WINDOW_SECONDS)
