"""Roll an alias back, and delete a version."""

from collections.abc import Collection

from sqlalchemy import delete, except_, func, select, update
from sqlalchemy.orm import Session

from fewmark.models import info
from fewmark_shared.errors import ModelError, NotFoundError
from fewmark_shared.store import blobs, versions
from fewmark_shared.tables import Alias, Holding, Part, Task, Version, VersionSample

_REMOVAL_LOCK = 0x6665_7772


def rollback(session: Session, name: str, alias: str) -> Version:
    history = session.scalars(versions.promotions(name, alias).with_for_update()).all()
    if len(history) < 2:
        raise NotFoundError(f"{name}@{alias} has no earlier version to go back to")
    session.delete(history[0])
    return session.get_one(Version, history[1].version_id)


def remove(session: Session, version: Version) -> None:
    if refusal := use_of(session, version):
        raise refusal
    remove_unused(session, [version.id])


def use_of(session: Session, version: Version, but: int | None = None) -> ModelError | None:
    """Why it cannot be deleted: an alias names it, or some job `but` this one needs it."""
    if named := info.aliases(session, version):
        return ModelError(f"{version.label} is {version.name}@{named[0]}: promote another")
    # A job that was built on it needs it again for any regrade.
    built_on = select(Version.id).where(Version.base_id == version.id)
    uses = (Task.version_id == version.id) | Task.version_id.in_(built_on)
    if job := session.scalar(select(Task.job_id).where(uses, Task.job_id != but).limit(1)):
        return ModelError(f"job {job} uses {version.label}: delete it first", "delete_job", job=job)
    return None


def lock_removal(session: Session) -> None:
    """One at a time, or two could deadlock, or each leave the samples they share to the other."""
    session.execute(select(func.pg_advisory_xact_lock(_REMOVAL_LOCK)))


def remove_unused(session: Session, version_ids: Collection[int]) -> None:
    """Samples go with the last part that has them, which may be a later version's."""
    lock_removal(session)
    own = Part.version_id.in_(version_ids)
    had = select(versions.SAMPLES_UNDER, Part.subject_id)
    last = except_(had.where(own), had.where(~own))
    holders = func.array(select(last.subquery().c[0]).distinct().scalar_subquery())
    loose = VersionSample.version_id == func.any(holders), versions.SAMPLE_OF.in_(last)
    session.execute(delete(VersionSample).where(*loose))
    for table in (Part, Holding, Alias):
        session.execute(delete(table).where(table.version_id.in_(version_ids)))
    gone = update(Version).where(Version.id.in_(version_ids))
    session.execute(gone.values(deleted_at=func.now()))
    blobs.sweep(session)
