"""People's marks and labels. They are only ever added to, and the latest for a row stands."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import ScalarSelect, Subquery, func, select
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import Session

from fewmark_shared.records import Row
from fewmark_shared.store.inputs import row_at
from fewmark_shared.tables import Decision, InputRow


def standing(input_id: int, until: int | None = None) -> ScalarSelect[Any]:
    """The decision that stands, or stood, for the outer query's `InputRow`; or null."""
    found = select(Decision.human).where(
        Decision.input_id == input_id, Decision.position == InputRow.position
    )
    if until is not None:
        found = found.where(Decision.id <= until)
    return found.order_by(Decision.id.desc()).limit(1).scalar_subquery()


def positions(input_id: int) -> Subquery:
    """The `position` of each row that has a decision."""
    return select(Decision.position).where(Decision.input_id == input_id).distinct().subquery()


def latest_id(session: Session, input_id: int) -> int:
    return session.scalar(select(func.max(Decision.id)).where(Decision.input_id == input_id)) or 0


def judged_rows(session: Session, input_id: int, subjects: range, until: int) -> list[Row]:
    """The rows of these subjects that had a decision by `until`, each with the one that stood."""
    found = (
        select(Decision.human, row_at(input_id, Decision.position))
        .where(Decision.input_id == input_id, Decision.id <= until)
        .where(Decision.subject.between(subjects.start, subjects.stop - 1))
        .ext(distinct_on(Decision.position))
        .order_by(Decision.position, Decision.id.desc())
    )
    return [replace(row, human=human) for human, row in session.execute(found)]


def history(session: Session, input_id: int, position: int) -> Sequence[Decision]:
    found = select(Decision).where(Decision.input_id == input_id, Decision.position == position)
    return session.scalars(found.order_by(Decision.id)).all()
