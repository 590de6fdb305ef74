"""An exam's students, each with the rows that are theirs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import msgspec
from msgspec import Struct
from sqlalchemy import Select, Text, and_, cast, func, select
from sqlalchemy.orm import Session

from fewmark.exams.browsing.identity import Identity, field, identity_of
from fewmark.exams.browsing.search import has_words
from fewmark.jobs import reading
from fewmark.results import RowOutcome
from fewmark_shared.errors import InputError, NotFoundError
from fewmark_shared.records import Subject
from fewmark_shared.store import inputs
from fewmark_shared.tables import Input, InputRow, Job

_STUDENTS_AT_A_TIME = 200
_MOST_ROWS_A_STUDENT = 2000
_STUDENT_ID = field(InputRow.row, "student_id")

Rows = Mapping[int, RowOutcome]
"""One student's, by position."""


class Total(Struct, frozen=True):
    """Of one attempt. The `unreviewed` answers count with the machine's guess."""

    attempt: str
    score: float
    max_score: float
    unreviewed: int


class Student(Struct, frozen=True):
    """`number` is the position of their first answer."""

    number: int
    identity: Identity
    totals: tuple[Total, ...]


def find(session: Session, job: Job, text: str, limit: int, offset: int) -> list[Student]:
    """In input order, those who have each word of `text` in their id, name or class."""
    stored, subjects = session.get_one(Input, job.input_id), reading.subjects(session, job)
    wanted = _by_student(stored)
    if words := list(has_words(text, stored)):
        own = wanted.add_columns(func.min(InputRow.position).label("first")).subquery()
        # Only a student's first row is read for their name.
        is_named = inputs.row_at(job.exam_id, own.c.first, and_(*words))
        wanted = select(own.c.positions).where(is_named).order_by(own.c.first)
    found = session.scalars(wanted.limit(limit).offset(offset)).all()
    return [
        Student(min(rows), identity, totals(rows, subjects))
        for rows in _read(session, job, found)
        if (identity := identity_of(rows[min(rows)].row, stored.columns))
    ]


def every(session: Session, job: Job) -> Iterator[Rows]:
    found = session.scalars(_by_student(session.get_one(Input, job.input_id))).all()
    for start in range(0, len(found), _STUDENTS_AT_A_TIME):
        yield from _read(session, job, found[start : start + _STUDENTS_AT_A_TIME])


def with_answer(session: Session, job: Job, position: int) -> Rows:
    """All the rows of the student who wrote this one. A row that names no student stands alone."""
    own = (InputRow.exam_id == job.exam_id, InputRow.position < _total(session, job))
    row = session.scalar(select(InputRow.row).where(*own, InputRow.position == position))
    if row is None:
        raise NotFoundError(f"the exam has no answer {position}", code="no_answer")
    found: Sequence[int] = [position]
    if row.student_id:
        # No text can pass for this, since its quotes are escaped; and no row has to be parsed.
        as_stored = f'"student_id":{msgspec.json.encode(row.student_id).decode()}'
        theirs = func.strpos(cast(InputRow.row, Text), as_stored) > 0
        found = session.scalars(select(InputRow.position).where(*own, theirs)).all()
    if len(found) > _MOST_ROWS_A_STUDENT:
        cause = f"{len(found):,} rows have this student's id, and a script can hold"
        raise InputError(f"{cause} {_MOST_ROWS_A_STUDENT:,}: is it the right column?")
    return next(_read(session, job, [found]))


def totals(rows: Rows, subjects: Mapping[str, Subject]) -> tuple[Total, ...]:
    """Texts have none."""
    attempts: dict[str, list[tuple[float, float, bool]]] = defaultdict(list)
    for each in rows.values():
        if (top := subjects[each.row.subject_id].max_score) is not None:
            attempts[each.row.attempt].append((each.score, top, each.status == "review"))
    return tuple(
        Total(attempt, *(round(sum(column), 9) for column in zip(*marks, strict=True)))
        for attempt, marks in attempts.items()
    )


def _total(session: Session, job: Job) -> int:
    return session.get_one(Input, job.input_id).total


def _by_student(stored: Input) -> Select[Sequence[int]]:
    """The positions of each student's rows."""
    found = select(func.array_agg(InputRow.position).label("positions"))
    found = found.where(InputRow.exam_id == stored.exam_id, InputRow.position < stored.total)
    found = found.group_by(_STUDENT_ID).having(_STUDENT_ID != "")
    return found.order_by(func.min(InputRow.position))


def _read(session: Session, job: Job, students: Sequence[Sequence[int]]) -> Iterator[Rows]:
    wanted = sorted(position for own in students for position in own)
    outcomes = reading.outcomes(session, job, inputs.at_positions(wanted))
    read = dict(zip(wanted, outcomes, strict=True))
    return ({position: read[position] for position in sorted(own)} for own in students)
