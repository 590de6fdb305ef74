"""Roll an alias back, and delete a version."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from fewmark.models import info
from fewmark_shared.errors import ModelError, NotFoundError
from fewmark_shared.store import blobs, versions
from fewmark_shared.tables import Alias, Holding, Part, Task, Version, VersionSample


def rollback(session: Session, name: str, alias: str) -> Version:
    history = session.scalars(versions.promotions(name, alias).with_for_update()).all()
    if len(history) < 2:
        raise NotFoundError(f"{name}@{alias} has no earlier version to go back to")
    session.delete(history[0])
    return session.get_one(Version, history[1].version_id)


def remove(session: Session, version: Version) -> None:
    if named := info.aliases(session, version):
        raise ModelError(f"{version.label} is {version.name}@{named[0]}: promote another")
    # A job that was built on it needs it again for any regrade.
    built_on = select(Version.id).where(Version.base_id == version.id)
    uses = (Task.version_id == version.id) | Task.version_id.in_(built_on)
    if job := session.scalar(select(Task.job_id).where(uses).limit(1)):
        raise ModelError(f"job {job} uses {version.label}: delete it first", "delete_job", job=job)
    for table in (Part, VersionSample, Holding, Alias):
        session.execute(delete(table).where(table.version_id == version.id))
    version.deleted_at = func.now()
    blobs.sweep(session)
