"""Where a job stands."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmark.jobs import audit, contradictions, reading
from fewmark.jobs.audit import AuditInfo
from fewmark.jobs.contradictions import ContradictedMark
from fewmark.results import EXPORT_SCORE
from fewmark_shared.errors import JobError, NotFoundError
from fewmark_shared.queues import Action
from fewmark_shared.store import decisions, inputs, processes, results
from fewmark_shared.tables import (
    Input,
    InputRow,
    Item,
    Job,
    JobKind,
    JobState,
    StoredResult,
    Task,
    Version,
)

MARKING_KINDS = ("grade", "classify")
"""The kinds of job that give every row a result."""


class Counts(Struct, frozen=True):
    """Rows by status."""

    human: int
    auto: int
    review: int


class JobInfo(Struct, frozen=True, kw_only=True):
    """`done` and `total` are in rows. `share` is how far the present `stage` has got."""

    id: int
    kind: JobKind
    state: JobState
    input: str
    layout: str
    done: int
    total: int
    stage: Action
    share: float
    model_version: str | None
    max_error: float
    parent: int | None
    priority: int
    created_at: datetime
    finished_at: datetime | None
    error: str | None
    waiting_for: str | None
    """What the job needs, and is not running."""
    counts: Counts | None = None
    audit: AuditInfo | None = None
    contradicted: tuple[ContradictedMark, ...] = ()

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


def find(session: Session, job_id: int) -> Job:
    if job := session.get(Job, job_id) if 0 < job_id < 2**63 else None:
        return job
    raise NotFoundError(f"there is no job {job_id}", "list_jobs")


def finished(session: Session, job_id: int, kinds: tuple[str, ...] = MARKING_KINDS) -> Job:
    job = find(session, job_id)
    if job.kind not in kinds:
        raise JobError(f"job {job_id} is a {job.kind} job: this is for {' and '.join(kinds)} jobs")
    if job.state != "done":
        remedy = "wait_for_job" if job.state in ("queued", "running") else "retry_job"
        raise JobError(f"job {job_id} is {job.state}", remedy, job=job_id)
    return job


def describe(session: Session, job: Job, *, count: bool = False) -> JobInfo:
    """`count` adds the rows by status and any audit, which take a pass over a finished job."""
    stored, version = session.get_one(Input, job.input_id), session.get_one(Version, job.version_id)
    progress = func.sum(Task.rows * func.coalesce(Task.progress, 0))
    stages = session.execute(
        select(Task.action, Task.queue, progress)
        .where(Task.job_id == job.id)
        .group_by(Task.stage, Task.action, Task.queue)
        .order_by(Task.stage)
    ).all()
    action, queue, rows = stages[job.stage]
    active = job.state in ("queued", "running")
    counted = count and job.state == "done" and job.kind in MARKING_KINDS
    return JobInfo(
        id=job.id,
        kind=job.kind,
        state=job.state,
        input=stored.name,
        layout=stored.layout,
        done=int(stages[-1][2]),
        total=stored.total,
        stage=action,
        share=rows / stored.total,
        model_version=version.label if version.number else None,
        max_error=version.options.max_error,
        parent=job.parent_id,
        priority=job.priority,
        created_at=job.created_at,
        finished_at=job.finished_at,
        error=job.error,
        waiting_for=_missing(session, queue) if active else None,
        counts=_counts(session, job, stored) if counted else None,
        audit=audit.describe(session, job) if counted else None,
        contradicted=contradictions.find(session, job) if counted else (),
    )


def _missing(session: Session, queue: str) -> str | None:
    alive = processes.alive(session)
    if not any(queue in process.queues for process in alive):
        return f"a worker that serves the {queue} queue"
    return None if any(process.role == "scheduler" for process in alive) else "a scheduler"


def _counts(session: Session, job: Job, stored: Input) -> Counts:
    doubted = results.of(job.version_id, Item.key, StoredResult.review)
    review = session.scalar(
        select(func.sum(Item.rows)).where(Item.input_id == job.input_id, doubted)
    )
    judged = decisions.positions(job.input_id)
    settled = inputs.row_at(
        job.input_id,
        judged.c.position,
        results.of(job.version_id, InputRow.key, StoredResult.review),
    )
    human, reviewed = session.execute(
        select(func.count(), func.count().filter(settled)).select_from(judged)
    ).one()
    waiting = (review or 0) - reviewed
    if EXPORT_SCORE in stored.columns:  # Otherwise spare a pass over the rows.
        raised = select(func.count()).where(
            InputRow.input_id == job.input_id,
            reading.raises_exported_zero(job),
            decisions.standing(job.input_id).is_(None),
            ~results.of(job.version_id, InputRow.key, StoredResult.review),
        )
        waiting += session.scalars(raised).one()
    return Counts(human, stored.total - human - waiting, waiting)
