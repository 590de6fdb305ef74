"""Where a job stands."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import ColumnElement, func, select, true
from sqlalchemy.orm import Session

from fewmark.jobs import audit, contradictions, key_doubts, obstacles, reading, trust
from fewmark.jobs.audit import AuditInfo
from fewmark.jobs.contradictions import ContradictedMark
from fewmark.jobs.key_doubts import KeyDoubt
from fewmark.jobs.trust import Trust
from fewmark.judges import notices
from fewmark.judges.notices import JudgeReport
from fewmark.results import EXPORT_SCORE
from fewmark_shared.errors import JobError, NotFoundError
from fewmark_shared.queues import Action
from fewmark_shared.store import decisions, inputs, results
from fewmark_shared.tables import (
    Exam,
    Flag,
    Input,
    InputRow,
    InputSubject,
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
    exam: str | None = None
    """The exam whose results it makes, if it grades or classifies."""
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
    """What holds the job up, in words that follow "is waiting for"."""
    counts: Counts | None = None
    trust: Trust | None = None
    audit: AuditInfo | None = None
    contradicted: tuple[ContradictedMark, ...] = ()
    key_doubts: tuple[KeyDoubt, ...] = ()
    judge: JudgeReport | None = None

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


def newest(
    session: Session, limit: int, *only: ColumnElement[bool], offset: int = 0
) -> list[JobInfo]:
    found = select(Job).where(*only).order_by(Job.id.desc()).limit(limit).offset(offset)
    return [describe(session, job) for job in session.scalars(found).all()]


def describe(session: Session, job: Job, *, count: bool = False) -> JobInfo:
    """`count` adds the rows by status and any audit, which take a pass over a finished job."""
    stored, version = session.get_one(Input, job.input_id), session.get_one(Version, job.version_id)
    progress = func.sum(Task.rows * func.coalesce(Task.progress, 0))
    stages = session.execute(
        select(Task.action, Task.queue, progress, func.sum(Task.rows))
        .where(Task.job_id == job.id)
        .group_by(Task.stage, Task.action, Task.queue)
        .order_by(Task.stage)
    ).all()
    action, queue, rows, of_stage = stages[job.stage]
    _, _, finished_rows, of_last_stage = stages[-1]
    active = job.state in ("queued", "running")
    counted = count and job.state == "done" and job.kind in MARKING_KINDS
    counts = counts_by_subject(session, job) if counted else {}
    automatic = {name: each.auto for name, each in counts.items()}
    return JobInfo(
        id=job.id,
        kind=job.kind,
        state=job.state,
        exam=session.get_one(Exam, job.exam_id).name if job.kind in MARKING_KINDS else None,
        input=stored.name,
        layout=stored.layout,
        done=int(stored.total - of_last_stage + finished_rows),
        total=stored.total,
        stage=action,
        share=rows / (of_stage or 1),
        model_version=version.label if version.number else None,
        max_error=version.options.max_error,
        parent=job.parent_id,
        priority=job.priority,
        created_at=job.created_at,
        finished_at=job.finished_at,
        error=job.error,
        waiting_for=obstacles.find(session, job, queue) if active else None,
        counts=total_of(counts.values()) if counted else None,
        trust=trust.describe(session, job, automatic) if counted else None,
        judge=notices.after(session, job.id),
        audit=audit.describe(session, job) if counted else None,
        contradicted=contradictions.find(session, job) if counted else (),
        key_doubts=key_doubts.find(session, job) if counted and job.kind == "grade" else (),
    )


def counts_by_subject(session: Session, job: Job, only: int | None = None) -> dict[str, Counts]:
    """With `only`, of the subject at that position, and with no pass over the others."""
    stored = session.get_one(Input, job.input_id)
    subjects = inputs.subjects(session, stored.id, None if only is None else range(only, only + 1))
    # Only a pass over the rows can tell which of them raise an export's 0.
    count = _tally_rows if EXPORT_SCORE in stored.columns else _tally_texts
    tally = count(session, job, None if only is None else subjects[0])
    counts = {}
    for subject in subjects:
        human, waiting = tally[subject.position, "human"], tally[subject.position, "review"]
        counts[subject.subject.id] = Counts(human, subject.rows - human - waiting, waiting)
    return counts


def total_of(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*map(astuple, counts), strict=True)))


def _tally_rows(session: Session, job: Job, only: InputSubject | None) -> Counter[tuple[int, str]]:
    tally = Counter[tuple[int, str]]()
    for status in ("human", "review"):
        found = reading.with_status(session, job, status, InputRow.subject, func.count())
        found = found.where(InputRow.subject == only.position) if only else found
        for subject, rows in session.execute(found.group_by(InputRow.subject)):
            tally[subject, status] = rows
    return tally


def _tally_texts(session: Session, job: Job, only: InputSubject | None) -> Counter[tuple[int, str]]:
    """By the machine's result for each distinct text, put right for decisions and flags."""
    stored, tally = session.get_one(Input, job.input_id), Counter[tuple[int, str]]()
    holder = results.stored_under(session, job.version_id, stored.id, Item.subject)
    doubted = results.of(holder, Item.key, StoredResult.review)
    items = inputs.items_of(only) if only else Item.input_id == stored.id
    by_machine = select(Item.subject, func.sum(Item.rows)).where(items, doubted)
    for subject, rows in session.execute(by_machine.group_by(Item.subject)):
        tally[subject, "review"] = rows
    decided = decisions.of_rows(stored, subject=only.position if only else None)
    holder = results.stored_under(session, job.version_id, stored.id, InputRow.subject)
    of_row = results.of(holder, InputRow.key, StoredResult.review)
    review = inputs.row_at(job.exam_id, decided.c.position, of_row)
    status = reading.status_of(decided, review)
    each = select(decided.c.subject, review.label("review"), status.label("status")).subquery()
    counted = select(each.c.subject, each.c.review, each.c.status, func.count()).group_by(*each.c)
    for subject, was_doubted, now, rows in session.execute(counted):
        tally[subject, "review"] -= rows * was_doubted
        tally[subject, now] += rows
    tally.update((subject, "review") for subject in _flagged_sure_rows(session, job, stored))
    return tally


def _flagged_sure_rows(session: Session, job: Job, stored: Input) -> Iterable[int]:
    """The subject of each row that only a flag keeps in review."""
    flags = select(Flag.position).where(Flag.exam_id == job.exam_id, Flag.position < stored.total)
    if not (positions := session.scalars(flags).all()):
        return ()
    holder = results.stored_under(session, job.version_id, stored.id, InputRow.subject)
    decided = decisions.of_row(stored)
    status = reading.status_of(decided, results.of(holder, InputRow.key, StoredResult.review))
    own = InputRow.exam_id == job.exam_id, inputs.at_positions(positions)
    found = select(InputRow.subject).outerjoin(decided, true())
    return session.scalars(found.where(*own, status == "auto"))
