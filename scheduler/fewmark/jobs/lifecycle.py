"""Cancel, retry and delete jobs."""

from sqlalchemy import delete, except_, func, select, update
from sqlalchemy.orm import Session

from fewmark_shared.errors import JobError
from fewmark_shared.store import blobs, inputs, tasks, versions
from fewmark_shared.tables import Input, Item, Job, StoredResult, Task, Version, VersionSample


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


def remove(session: Session, job: Job) -> list[str]:
    """Delete the job with all that share its rows. Returns the versions that keep samples of it."""
    family = Job.input_id == job.input_id
    if job.parent_id is not None:
        first = session.scalar(select(func.min(Job.id)).where(family))
        raise JobError(
            f"job {job.id} is a regrade, and shares its rows and human marks with job {first}",
            "delete_job",
            job=first,
        )
    if busy := session.scalar(select(Job.id).where(family, tasks.ACTIVE)):
        raise JobError(f"job {busy} is still at work on these rows: cancel it, or wait for it")
    digest = session.get_one(Input, job.input_id).digest
    used = set(session.scalars(select(Task.version_id).join(Job).where(family).distinct()))
    for version_id in used:
        _delete_results(session, version_id, job.input_id)
    inputs.delete_input(session, job.input_id)
    session.execute(delete(Version).where(Version.id.in_(used), Version.number.is_(None)))
    blobs.sweep(session)
    return [version.label for version in _holders(session, digest)]


def _delete_results(session: Session, version_id: int, input_id: int) -> None:
    """Those that another job shows too are that job's to keep."""
    others = select(Job.input_id).join(Task).where(Task.version_id == version_id)
    shared = select(Item.key).where(Item.input_id.in_(others.where(Job.input_id != input_id)))
    own = except_(select(Item.key).where(Item.input_id == input_id), shared).subquery()
    # As an array, so that each is found by its key whatever the planner believes of the table.
    keys = func.array(select(own.c.key).scalar_subquery())
    doomed = (StoredResult.version_id == version_id, StoredResult.key == func.any(keys))
    session.execute(delete(StoredResult).where(*doomed))


def _holders(session: Session, digest: str) -> list[Version]:
    """Versions that learnt from those rows, and whatever was built on them."""
    sampled = (
        select(VersionSample.version_id).where(VersionSample.version_id == Version.id).exists()
    )
    line = select(Version.id).where(Version.data_digest == digest, sampled).cte(recursive=True)
    line = line.union(select(Version.id).join(line, Version.base_id == line.c.id))
    found = versions.usable().where(Version.id.in_(select(line.c.id)))
    return list(session.scalars(found.order_by(Version.id)))
