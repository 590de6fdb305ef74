"""People's marks and labels. They are only ever added to, and the latest for a row holds."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import FromClause, Subquery, func, select, true
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import Session

from fewmark_shared.records import Row
from fewmark_shared.store.inputs import row_at
from fewmark_shared.tables import Decision, Input, InputRow

_EVER = 2**63 - 1


def of_row(stored: Input) -> FromClause:
    """The `human`, `awaits` and `number` of the latest decision for an `InputRow`, to join."""
    found = select(Decision.human, Decision.awaits, Decision.number).where(
        Decision.exam_id == stored.exam_id,
        Decision.position == InputRow.position,
        Decision.id <= _until(stored),
    )
    return found.order_by(Decision.id.desc()).limit(1).lateral()


def of_rows(stored: Input, until: int | None = None, *, subject: int | None = None) -> Subquery:
    """The latest decision, as of `until`, for each of a revision's rows that has one."""
    return (
        select(Decision)
        .where(Decision.exam_id == stored.exam_id, Decision.position < stored.total)
        .where(Decision.id <= (_until(stored) if until is None else until))
        .where(true() if subject is None else Decision.subject == subject)
        .ext(distinct_on(Decision.position))
        .order_by(Decision.position, Decision.id.desc())
        .subquery()
    )


def latest_id(session: Session, exam_id: int) -> int:
    return session.scalar(select(func.max(Decision.id)).where(Decision.exam_id == exam_id)) or 0


def judged_rows(session: Session, exam_id: int, subjects: range, until: int) -> list[Row]:
    """The rows of these subjects on which a person's mark stood at `until`, each with it."""
    found = (
        select(Decision.human, row_at(exam_id, Decision.position))
        .where(Decision.exam_id == exam_id, Decision.id <= until)
        .where(Decision.subject.between(subjects.start, subjects.stop - 1))
        .ext(distinct_on(Decision.position))
        .order_by(Decision.position, Decision.id.desc())
    )
    return [replace(row, human=human) for human, row in session.execute(found) if human]


def history(session: Session, exam_id: int, position: int) -> Sequence[Decision]:
    found = select(Decision).where(Decision.exam_id == exam_id, Decision.position == position)
    return session.scalars(found.order_by(Decision.id)).all()


def _until(stored: Input) -> int:
    return _EVER if stored.last_decision is None else stored.last_decision
