"""Read a finished job's rows back, with their results."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Float, Text, case, cast, literal, select
from sqlalchemy.orm import Session

from fewmark.results import RowOutcome
from fewmark_shared.errors import NotFoundError
from fewmark_shared.records import Human, Result, Row, Subject
from fewmark_shared.store import decisions, inputs, results
from fewmark_shared.tables import InputRow, Job, Pick, StoredResult, Version

_ROWS_AT_A_TIME = 2000


class Change(NamedTuple):
    """A row that no person has judged, whose mark or label a regrade changed."""

    before: RowOutcome
    after: RowOutcome


class TrailEntry(Struct, frozen=True):
    """A result of the machine's, by a model version, or a person's decision, from a file."""

    at: datetime
    source: str
    given: Result | Human


class Trail(Struct, frozen=True):
    """All that an appeal needs: one row's outcome in a job, and its steps, oldest first."""

    job_id: int
    model_version: str
    subject: Subject
    outcome: RowOutcome
    steps: tuple[TrailEntry, ...]


def subjects(session: Session, job: Job) -> dict[str, Subject]:
    return {each.subject.id: each.subject for each in inputs.subjects(session, job.input_id)}


def outcomes(
    session: Session, job: Job, *only: ColumnElement[bool], version_id: int | None = None
) -> Iterator[RowOutcome]:
    """In input order, under the job's own version unless another is given."""
    languages = [each.language for each in inputs.subjects(session, job.input_id)]
    result = results.of(version_id or job.version_id, InputRow.key)
    found = (
        select(InputRow.row, InputRow.subject, decisions.standing(job.input_id), result)
        .where(InputRow.input_id == job.input_id, *only)
        .order_by(InputRow.position)
        .execution_options(yield_per=_ROWS_AT_A_TIME)
    )
    with session.connection().execute(found) as cursor:
        for row, subject, human, given in cursor:
            yield RowOutcome(replace(row, human=human) if human else row, given, languages[subject])


def raises_exported_zero(job: Job) -> ColumnElement[bool]:
    """Whether the outer query's `InputRow` is one that `RowOutcome` sends to review."""

    def field(record: Any, name: str) -> Any:
        return record.op("->>", return_type=Text)(literal(name, literal_execute=True))

    score = results.of(job.version_id, InputRow.key, field(StoredResult.result, "score"))
    return case(
        (field(InputRow.row, "exported_zero") == "true", cast(score, Float) > 0), else_=False
    )


def changes(session: Session, job: Job, parent: Job) -> Iterator[Change]:
    for before, after in zip(outcomes(session, parent), outcomes(session, job), strict=True):
        if after.row.human is None and before.machine_value != after.machine_value:
            yield Change(before, after)


def picks(session: Session, job: Job) -> Sequence[Row]:
    """A `suggest` job's rows, question by question, the most useful first."""
    subject = inputs.row_at(job.input_id, Pick.position, InputRow.subject)
    found = select(inputs.row_at(job.input_id, Pick.position)).where(Pick.job_id == job.id)
    return session.scalars(found.order_by(subject, Pick.rank)).all()


def trail(session: Session, job: Job, row_id: str) -> Trail:
    """Its steps take in every regrade of the job's input, and every correction."""
    where = (InputRow.input_id == job.input_id, InputRow.id == row_id)
    if (position := session.scalar(select(InputRow.position).where(*where))) is None:
        raise NotFoundError(f"job {job.id} has no row with id {row_id!r}")
    this_row = InputRow.position == position
    steps = [
        TrailEntry(decision.created_at, decision.source, decision.human)
        for decision in decisions.history(session, job.input_id, position)
    ]
    family = select(Job, Version).join(Version, Version.id == Job.version_id)
    for each, version in session.execute(
        family.where(Job.input_id == job.input_id, Job.state == "done")
    ):
        (then,) = outcomes(session, each, this_row)
        steps.append(TrailEntry(each.finished_at or each.created_at, version.label, then.result))
    (outcome,) = outcomes(session, job, this_row)
    return Trail(
        job.id,
        session.get_one(Version, job.version_id).label,
        subjects(session, job)[outcome.row.subject_id],
        outcome,
        tuple(sorted(steps, key=lambda step: step.at)),
    )
