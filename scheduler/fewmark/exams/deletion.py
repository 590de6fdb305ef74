"""Delete an exam: its rows, marks, jobs and results, and the versions that only it needed."""

from collections.abc import Collection

from sqlalchemy import delete, except_, func, select
from sqlalchemy.orm import Session

from fewmark.exams import marks
from fewmark.models import lifecycle
from fewmark_shared.errors import JobError
from fewmark_shared.store import inputs, results, tasks, versions
from fewmark_shared.tables import Item, Job, Part, StoredResult, Task, Version


def remove_by_job(session: Session, job: Job) -> list[str]:
    if job.parent_id is not None:
        first = session.scalar(select(func.min(Job.id)).where(Job.exam_id == job.exam_id))
        raise JobError(
            f"job {job.id} is a regrade, and shares its rows and human marks with job {first}",
            "delete_job",
            job=first,
        )
    return remove(session, job.exam_id)


def remove(session: Session, exam_id: int) -> list[str]:
    """Returns the versions that still hold words from its rows.

    Those are the ones that were trained under a name, promoted or used by another job, and
    whatever was built on them. Any version holds words, even one that had no samples.
    """
    marks.lock(session, exam_id)
    if busy := session.scalar(select(Job.id).where(Job.exam_id == exam_id, tasks.ACTIVE)):
        raise JobError(f"job {busy} is still at work on these rows: cancel it, or wait for it")
    lifecycle.lock_removal(session)
    uses = select(Task.version_id).join(Job).where(Job.exam_id == exam_id).distinct()
    used = set(session.scalars(uses))
    learnt = set(session.scalars(uses.where(Task.action == "fit")))
    named = set(session.scalars(uses.where(Job.kind == "train")))
    kept = select(Part.kept_from).where(Part.version_id.in_(used), Part.kept_from.is_not(None))
    for version_id in used | set(filter(None, session.scalars(kept))):
        _delete_results(session, version_id, exam_id)
    inputs.delete_exam(session, exam_id)
    unfinished = Version.id.in_(used), Version.number.is_(None)
    made = session.scalars(versions.usable().where(Version.id.in_(learnt - named))).all()
    unused = [version.id for version in made if not lifecycle.use_of(session, version)]
    # An unfinished version may be the last to have an earlier one's samples.
    lifecycle.remove_unused(
        session, [*unused, *session.scalars(select(Version.id).where(*unfinished))]
    )
    session.execute(delete(Version).where(*unfinished))
    return [version.label for version in _holders(session, learnt)]


def _delete_results(session: Session, version_id: int, exam_id: int) -> None:
    """Those that another exam shows too are that exam's to keep."""
    heirs = select(Part.version_id).where(Part.kept_from == version_id)
    shows = (Task.version_id == version_id) | Task.version_id.in_(heirs)
    others = select(Job.input_id).join(Task).where(shows, Job.exam_id != exam_id)
    if session.scalar(others.limit(1)) is None:
        session.execute(delete(StoredResult).where(StoredResult.version_id == version_id))
        return
    shared = select(Item.key).where(Item.input_id.in_(others))
    all_own = select(Item.key).where(Item.input_id == inputs.latest(session, exam_id).id)
    results.remove(session, version_id, select(except_(all_own, shared).subquery().c.key))


def _holders(session: Session, learnt: Collection[int]) -> list[Version]:
    line = select(Version.id).where(Version.id.in_(learnt)).cte(recursive=True)
    line = line.union(select(Version.id).join(line, Version.base_id == line.c.id))
    found = versions.usable().where(Version.id.in_(select(line.c.id)))
    return list(session.scalars(found.order_by(Version.id)))
