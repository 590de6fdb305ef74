"""Delete the interim jobs that later ones have replaced, or each mark would cost a megabyte.

A job stays for good once someone has taken its results, so the version that a file names is there.
"""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, except_, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from fewmark.models import lifecycle
from fewmark_shared.store import inputs, results, versions
from fewmark_shared.tables import Alias, Item, Job, Part, Version

_STILL_READ = timedelta(minutes=1)
"""For so long after a job is replaced, a page that began before may be reading it."""
_JOBS_AT_A_TIME = 100


def keep(session: Session, job_id: int) -> None:
    session.execute(update(Job).where(Job.id == job_id, Job.interim).values(interim=False))


def prune(session: Session, grace: timedelta = _STILL_READ) -> int:
    """Some of one exam's jobs. Returns how many it dealt with: call it again until that is none."""
    lifecycle.lock_removal(session)
    later = aliased(Job)
    children = exists().where(later.parent_id == Job.id)
    succeeded = later.state == "done", later.kind == Job.kind
    replaced = select(Job).where(
        Job.interim,
        Job.state == "done",
        children.where(*succeeded, later.finished_at <= func.now() - grace),
        ~children.where(later.state.in_(("queued", "running"))),
    )
    exam_id = session.scalar(replaced.with_only_columns(Job.exam_id).limit(1))
    oldest = replaced.where(Job.exam_id == exam_id).order_by(Job.id).limit(_JOBS_AT_A_TIME)
    jobs = session.scalars(oldest.with_for_update(skip_locked=True)).all()
    for job in jobs:
        version = session.get_one(Version, job.version_id)
        # A rollback may return to any version that was once promoted.
        was_promoted = session.scalar(select(exists().where(Alias.version_id == version.id)))
        job.interim = not (was_promoted or lifecycle.use_of(session, version, but=job.id))
    if unused := [job for job in jobs if job.interim]:
        _delete(session, unused)
    return len(jobs)


def _delete(session: Session, jobs: Sequence[Job]) -> None:
    """The oldest first. Each one's regrades become those of its parent."""
    doomed = [job.version_id for job in jobs]
    _delete_results(session, jobs[0].exam_id, doomed)
    for job in jobs:
        version, children = session.get_one(Version, job.version_id), Job.parent_id == job.id
        heirs = (
            Version.id.in_(select(Job.version_id).where(children)),
            Version.parent == version.label,
        )
        session.execute(update(Version).where(*heirs).values(parent=version.parent))
        session.execute(update(Job).where(children).values(parent_id=job.parent_id))
        session.execute(delete(Job).where(Job.id == job.id))
    lifecycle.remove_unused(session, doomed)


def _delete_results(session: Session, exam_id: int, version_ids: Sequence[int]) -> None:
    """Those of the parts that no other version has kept."""
    own = Part.version_id.in_(version_ids)
    shown = select(versions.RESULTS_UNDER, Part.subject_id)
    subjects = inputs.subjects(session, inputs.latest(session, exam_id).id)
    by_id = {each.subject.id: each for each in subjects}
    for holder, name in session.execute(except_(shown.where(own), shown.where(~own))).all():
        results.remove(session, holder, select(Item.key).where(inputs.items_of(by_id[name])))
