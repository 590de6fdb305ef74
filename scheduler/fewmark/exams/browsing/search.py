"""Find an exam's rows by their words, question, status, and mark or label.

A row is stored as JSON, and parsing it costs far more than reading it. So each word is first looked
for in the JSON's own text, and only the rows that have it are parsed.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import (
    ColumnElement,
    FromClause,
    Numeric,
    Text,
    any_,
    case,
    cast,
    func,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import array
from sqlalchemy.orm import Session

from fewmark.exams.browsing.identity import Identity, field, identity_of, personal_places
from fewmark.jobs import reading
from fewmark.results import EXPORT_SCORE, RowOutcome, Status
from fewmark_shared.records import BETWEEN_LABELS, NO_LABEL, LabelSet, Subject
from fewmark_shared.store import decisions, inputs, results
from fewmark_shared.tables import Input, InputRow, Job, StoredResult

Credit = Literal["full", "partial", "zero"]


class Search(Struct, frozen=True):
    """Each word of `text` must be in the row's text or id, or in its student's id, name or class.

    `question` is a position. `credit` is for marks, and `label` for texts.
    """

    text: str = ""
    question: int | None = None
    status: Status | None = None
    credit: Credit | None = None
    label: str | None = None


class FoundAnswer(Struct, frozen=True):
    """`number` is its position in the exam, and `value` the mark or label that stands."""

    number: int
    id: str
    question_id: str
    student: Identity | None
    text: str
    value: float | str
    points: tuple[float | None, ...]
    max_score: float | None
    status: Status
    comment: str
    this_student_only: bool

    @staticmethod
    def of(number: int, outcome: RowOutcome, subject: Subject, stored: Input) -> "FoundAnswer":
        row, standing = outcome.row, outcome.row.human or outcome.result
        return FoundAnswer(
            number,
            row.id,
            row.subject_id,
            identity_of(row, stored.columns),
            row.text.text,
            standing.value,
            standing.points,
            subject.max_score,
            outcome.status,
            outcome.comment,
            row.human is not None and row.human.this_student_only,
        )


def positions(session: Session, job: Job, search: Search, limit: int, offset: int) -> Sequence[int]:
    """Of the rows that match, in input order."""
    stored = session.get_one(Input, job.input_id)
    found = select(InputRow.position).where(
        InputRow.exam_id == job.exam_id, InputRow.position < stored.total
    )
    if search.question is not None:
        found = found.where(InputRow.subject == search.question)
    found = found.where(*has_words(search.text, stored, field(InputRow.row, "text", "text")))
    if search.status or search.credit or search.label is not None:
        decided = decisions.of_row(stored)
        found = found.outerjoin(decided, true()).where(*_standing(session, job, decided, search))
    return session.scalars(found.order_by(InputRow.position).limit(limit).offset(offset)).all()


def answers_at(session: Session, job: Job, numbers: Sequence[int]) -> list[FoundAnswer]:
    """`numbers` are in rising order."""
    stored, subjects = session.get_one(Input, job.input_id), reading.subjects(session, job)
    outcomes = reading.outcomes(session, job, inputs.at_positions(numbers))
    return [
        FoundAnswer.of(number, outcome, subjects[outcome.row.subject_id], stored)
        for number, outcome in zip(numbers, outcomes, strict=True)
    ]


def has_words(text: str, stored: Input, *further: Any) -> Iterator[ColumnElement[bool]]:
    """Conditions on an `InputRow`: each word is in its ids, its student's cells or `further`."""
    cells = [field(InputRow.row, "cells", str(i)) for i in personal_places(stored.columns)]
    places = [*further, InputRow.id, field(InputRow.row, "student_id"), *cells]
    for word in text.split():
        as_stored = msgspec.json.encode(word).decode()[1:-1]
        might = _holds(cast(InputRow.row, Text), as_stored)
        yield case((~might, False), *((_holds(place, word), True) for place in places), else_=False)


def _holds(text: Any, word: str) -> ColumnElement[bool]:
    return func.strpos(func.lower(text), func.lower(word)) > 0


def _standing(
    session: Session, job: Job, decided: FromClause, search: Search
) -> Iterator[ColumnElement[bool]]:
    holder = results.stored_under(session, job.version_id, job.input_id, InputRow.subject)
    subjects = list(reading.subjects(session, job).values())

    def value(name: str) -> ColumnElement[str]:
        machine = results.of(holder, InputRow.key, field(StoredResult.result, name))
        return func.coalesce(field(decided.c.human, name), machine)

    if search.status:
        review: ColumnElement[bool] = results.of(holder, InputRow.key, StoredResult.review)
        if EXPORT_SCORE in session.get_one(Input, job.input_id).columns:
            review |= reading.raises_exported_zero(holder)
        yield reading.status_of(decided, review | reading.is_flagged(job)) == search.status
    if search.credit:
        maxima = array([float(each.max_score or 0) for each in subjects])
        score, top = cast(value("score"), Numeric), cast(maxima[InputRow.subject + 1], Numeric)
        # As a range, since two comparisons would each look the mark up.
        is_partial = func.numrange(0, top, "()").bool_op("@>")(score)
        yield {"full": score >= top, "partial": is_partial, "zero": score == 0}[search.credit]
    if search.label in ("", NO_LABEL):
        yield value("label") == ""
    elif search.label and isinstance(subjects[0], LabelSet) and subjects[0].multi_label:
        yield any_(func.string_to_array(value("label"), BETWEEN_LABELS)) == search.label
    elif search.label:
        yield value("label") == search.label
