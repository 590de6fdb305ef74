"""Read a finished job's rows back, with their results."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import (
    ColumnElement,
    Float,
    FromClause,
    Select,
    Text,
    case,
    cast,
    func,
    literal,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import Session

from fewmark.results import RowOutcome, Status
from fewmark_shared.errors import NotFoundError
from fewmark_shared.language import Language
from fewmark_shared.records import Act, Human, Result, Row, Subject
from fewmark_shared.store import decisions, inputs, results
from fewmark_shared.tables import Flag, Input, InputRow, Job, Part, Pick, StoredResult, Version

_ROWS_AT_A_TIME = 2000


class Change(NamedTuple):
    """A row that no person has judged, whose mark or label a regrade changed."""

    before: RowOutcome
    after: RowOutcome


class TrailEntry(Struct, frozen=True):
    """A result of the machine's, by a model version, or a person's decision, from a file."""

    at: datetime
    source: str
    given: Result | Human | None
    """None for a withdrawal."""
    act: Act | None = None
    marker: str = ""
    stands: Human | None = None
    """The mark that a person's decision left standing."""


class Trail(Struct, frozen=True):
    """All that an appeal needs: one row's outcome in a job, and its steps, oldest first."""

    job_id: int
    model_version: str
    subject: Subject
    outcome: RowOutcome
    steps: tuple[TrailEntry, ...]


def subjects(session: Session, job: Job) -> dict[str, Subject]:
    return {each.subject.id: each.subject for each in inputs.subjects(session, job.input_id)}


def language(session: Session, job: Job) -> Language:
    """That of most of its rows."""
    rows: Counter[Language] = Counter()
    for subject in inputs.subjects(session, job.input_id):
        rows[subject.language] += subject.rows
    return rows.most_common(1)[0][0]


def outcomes(
    session: Session,
    job: Job,
    *only: ColumnElement[bool],
    version_id: int | None = None,
) -> Iterator[RowOutcome]:
    """In input order, under the job's own version unless another is given."""
    stored = session.get_one(Input, job.input_id)
    version_id = version_id or job.version_id
    sources = results.sources(session, version_id, stored.id)
    holder = results.stored_under(session, version_id, stored.id, InputRow.subject)
    decided = decisions.of_row(stored)
    found = (
        select(InputRow.row, InputRow.subject, results.of(holder, InputRow.key), *decided.c)
        .add_columns(is_flagged(job))
        .outerjoin(decided, true())
        .where(InputRow.exam_id == job.exam_id, InputRow.position < stored.total, *only)
        .order_by(InputRow.position)
        .execution_options(yield_per=_ROWS_AT_A_TIME)
    )
    width = len(stored.columns)
    with session.connection().execute(found) as cursor:
        for row, subject, given, human, awaits, number, flagged in cursor:
            if number or len(row.cells) < width:  # Late scripts may have brought more columns.
                row = replace(row, human=human, cells=row.cells + ("",) * (width - len(row.cells)))
            yield RowOutcome(row, given, sources[subject].language, awaits, number or 0, flagged)


def with_status(
    session: Session, job: Job, status: Status, *columns: Any
) -> Select[*tuple[Any, ...]]:
    """These columns of the job's rows that have this status."""
    stored = session.get_one(Input, job.input_id)
    holder = results.stored_under(session, job.version_id, stored.id, InputRow.subject)
    decided = decisions.of_row(stored)
    review = results.of(holder, InputRow.key, StoredResult.review) | raises_exported_zero(holder)
    found = select(*columns).select_from(InputRow).outerjoin(decided, true())
    own = (InputRow.exam_id == job.exam_id, InputRow.position < stored.total)
    return found.where(*own, status_of(decided, review | is_flagged(job)) == status)


def status_of(decided: FromClause, review: ColumnElement[bool]) -> ColumnElement[str]:
    """`RowOutcome.status` in SQL, from a row's latest decision and its result's `review`."""
    return case(
        (decided.c.awaits.is_not(None), "review"),
        (decided.c.human.is_not(None), "human"),
        (review, "review"),
        else_="auto",
    )


def is_flagged(job: Job) -> ColumnElement[bool]:
    """Whether a marker has passed the outer query's `InputRow` to the lead."""
    return InputRow.position.in_(select(Flag.position).where(Flag.exam_id == job.exam_id))


def raises_exported_zero(stored_under: int | ColumnElement[int]) -> ColumnElement[bool]:
    """Whether the outer query's `InputRow` is one that `RowOutcome` sends to review."""
    score = results.of(stored_under, InputRow.key, field(StoredResult.result, "score"))
    return case(
        (field(InputRow.row, "exported_zero") == "true", cast(score, Float) > 0), else_=False
    )


def field(record: Any, name: str) -> Any:
    """Of a record in a JSON column, as text."""
    return record.op("->>", return_type=Text)(literal(name, literal_execute=True))


def changes(session: Session, job: Job, parent: Job) -> Iterator[Change]:
    """Among the rows that both have: late scripts come after them."""
    for before, after in zip(outcomes(session, parent), outcomes(session, job), strict=False):
        if after.row.human is None and before.machine_value != after.machine_value:
            yield Change(before, after)


def picks(session: Session, job: Job) -> Sequence[Row]:
    """A `suggest` job's rows, question by question, the most useful first."""
    subject = inputs.row_at(job.exam_id, Pick.position, InputRow.subject)
    found = select(inputs.row_at(job.exam_id, Pick.position)).where(Pick.job_id == job.id)
    return session.scalars(found.order_by(subject, Pick.rank)).all()


def trail(session: Session, job: Job, row_id: str) -> Trail:
    """Its steps take in every regrade of the job's exam, and every correction."""
    total = session.get_one(Input, job.input_id).total
    where = (InputRow.exam_id == job.exam_id, InputRow.id == row_id, InputRow.position < total)
    if (position := session.scalar(select(InputRow.position).where(*where))) is None:
        raise NotFoundError(f"job {job.id} has no row with id {row_id!r}")
    (outcome,) = outcomes(session, job, InputRow.position == position)
    return trails(session, job, {position: outcome})[position]


def trails(session: Session, job: Job, rows: Mapping[int, RowOutcome]) -> dict[int, Trail]:
    """For rows of the job, by position."""
    label, known = session.get_one(Version, job.version_id).label, subjects(session, job)
    found = {}
    for position, outcome in rows.items():
        steps = [
            TrailEntry(each.created_at, each.source, each.given, each.act, each.marker, each.human)
            for each in decisions.history(session, job.exam_id, position)
        ]
        steps += _regrades(session, job, position, outcome.row)
        steps.sort(key=lambda step: step.at)
        found[position] = Trail(job.id, label, known[outcome.row.subject_id], outcome, tuple(steps))
    return found


def _regrades(session: Session, job: Job, position: int, row: Row) -> Iterator[TrailEntry]:
    """The row's result under each version that learnt its subject anew, the job's, and the last.

    The app makes a version for every few marks, and most of them keep this subject as it was.
    """
    own_part = (Part.version_id == Job.version_id) & (Part.subject_id == row.subject_id)
    family = (
        select(
            func.coalesce(Job.finished_at, Job.created_at).label("at"),
            Job.version_id,
            func.coalesce(Part.kept_from, Job.version_id).label("holder"),
        )
        .join(Input, Input.id == Job.input_id)
        .outerjoin(Part, own_part)
        .where(Job.exam_id == job.exam_id, Job.kind == job.kind, Job.state == "done")
        .where(Input.total > position)
        .ext(distinct_on(Job.version_id))  # A job for late scripts may repeat its parent's.
        .order_by(Job.version_id, Job.id)
        .subquery()
    )
    holder, version_id = family.c.holder, family.c.version_id
    is_told = (holder.is_distinct_from(func.lag(holder).over(order_by=version_id))) | (
        version_id.in_([job.version_id, func.max(version_id).over()])
    )
    told = select(family, is_told.label("is_told")).subquery()
    result = results.of(told.c.holder, literal(inputs.key_of(row.subject_id, row.text)))
    found = select(told.c.at, Version, result).join(Version, Version.id == told.c.version_id)
    for at, version, given in session.execute(found.where(told.c.is_told)):
        yield TrailEntry(at, version.label, given)
