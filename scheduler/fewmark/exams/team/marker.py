"""Who is marking, and what they may mark."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark.exams import learning
from fewmark_shared.errors import NotFoundError
from fewmark_shared.records import Subject
from fewmark_shared.store import inputs
from fewmark_shared.tables import Exam, InputRow, Job


class Marker(NamedTuple):
    exam: Exam
    name: str
    leads: bool
    subjects: tuple[str, ...] | None = None
    """The ids of the questions that they may mark; None is all."""
    seed_every: int = 0

    def may_mark(self, subject_id: str) -> bool:
        return self.subjects is None or subject_id in self.subjects

    def question(self, session: Session, position: int) -> Subject:
        """As it now stands. Another marker's question does not exist for them."""
        stored = inputs.latest(session, self.exam.id)
        found = inputs.subjects(session, stored.id, range(position, position + 1))
        if not found or not self.may_mark(found[0].subject.id):
            raise NotFoundError(f"you have no question {position} to mark", code="not_yours")
        return found[0].subject

    def row(self, session: Session, position: int) -> InputRow:
        return self.rows(session, [position])[0]

    def rows(self, session: Session, positions: Collection[int]) -> list[InputRow]:
        """In the order given."""
        among = (InputRow.exam_id == self.exam.id, inputs.at_positions(positions))
        found = session.scalars(select(InputRow).where(*among))
        theirs = {row.position: row for row in found if self.may_mark(row.row.subject_id)}
        if others := set(positions) - set(theirs):
            raise NotFoundError(f"you have no answer {min(others)} to mark", code="not_yours")
        return [theirs[position] for position in positions]

    def job(self, session: Session) -> Job:
        return learning.with_results(session, self.exam)
