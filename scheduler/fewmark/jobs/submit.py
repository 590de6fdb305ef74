"""Queue a job on a revision of an exam."""

from collections.abc import Sequence
from uuid import uuid4

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmark.jobs.chunking import Stage, add_tasks
from fewmark.jobs.judging import with_judge
from fewmark_shared.store import blobs, decisions, tasks, versions
from fewmark_shared.tables import Exam, Input, Job, JudgeUse


def new_exam(session: Session, threshold: float = 0, double_marking: float = 0) -> Exam:
    """Under a name that no other can have, until its own is known."""
    exam = Exam(name=str(uuid4()), threshold=threshold, double_marking=double_marking)
    session.add(exam)
    session.flush()
    return exam


def queue(
    session: Session,
    job: Job,
    stored: Input,
    stages: Sequence[Stage],
    chunk_scale: float,
    judge: JudgeUse | None = None,
) -> None:
    """Add a job, and its last stage's version if that is new."""
    version = stages[-1].version
    job.id = session.scalars(select(func.nextval("jobs_id_seq"))).one()
    if version not in session:
        version.name = version.name or f"job-{job.id}"
        version.data_name, version.data_digest = stored.name, stored.digest
        session.add(version)
        session.flush()
        blobs.hold(session, version.id, versions.blobs_named(version.options))
    job.exam_id, job.input_id, job.version_id = stored.exam_id, stored.id, version.id
    job.last_decision = decisions.latest_id(session, stored.exam_id)
    session.add(job)
    session.flush()
    add_tasks(session, job, with_judge(session, job, stages, judge), chunk_scale)
    tasks.wake_schedulers(session)
