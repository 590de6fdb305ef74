"""Why an active job is getting nowhere."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark_shared.store import processes, tasks
from fewmark_shared.tables import Job, Task


def find(session: Session, job: Job, queue: str) -> str | None:
    """In words that follow "is waiting for"; None if nothing holds it up."""
    alive = processes.alive(session)
    if not (able := [process for process in alive if queue in process.queues]):
        return f"a worker that serves the {queue} queue"
    if not any(process.role == "scheduler" for process in alive):
        return "a scheduler"
    busy_with = dict(session.execute(select(Task.worker, Task.job_id).where(tasks.OUT)).all())
    if own := [worker for worker in able if busy_with.get(worker.name) == job.id]:
        return next((f"the download of {w.download}" for w in own if w.download), None)
    if any(worker.name not in busy_with for worker in able):
        return None
    ahead = sorted({busy_with[worker.name] for worker in able})
    return f"a worker to be free of job {' or '.join(map(str, ahead))}"
