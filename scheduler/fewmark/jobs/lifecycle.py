"""Cancel and retry jobs."""

from sqlalchemy import func, update
from sqlalchemy.orm import Session

from fewmark_shared.errors import JobError
from fewmark_shared.store import tasks
from fewmark_shared.tables import Job, Task


def cancel(session: Session, job: Job) -> None:
    """Running tasks notice at their next report of progress, and record nothing."""
    session.refresh(job, with_for_update={"key_share": True})
    if job.state in ("done", "failed"):
        raise JobError(f"job {job.id} has already ended: it is {job.state}")
    job.state, job.finished_at = "cancelled", func.now()
    tasks.wake_schedulers(session)


def retry(session: Session, job: Job) -> None:
    """Finished tasks stay finished; the others start again with all their tries."""
    if job.state not in ("failed", "cancelled"):
        raise JobError(f"job {job.id} is {job.state}: only a failed or cancelled job is retried")
    unfinished = update(Task).where(Task.job_id == job.id, Task.state != "done")
    session.execute(
        unfinished.values(state="pending", deadline=None, failures=0, not_before=func.now())
    )
    job.state, job.error, job.finished_at = "queued", None, None
    tasks.wake_schedulers(session)
