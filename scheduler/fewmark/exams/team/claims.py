"""A row that is handed to a marker is theirs for a while, so that no two are given the same one."""

from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from fewmark_shared.store import inputs
from fewmark_shared.tables import Claim, Flag, Purpose

_LIFETIME = timedelta(minutes=5)
"""A screen that is in use renews its claims, so this is how long an abandoned one holds rows."""


class Claims:
    """One marker's claims on one question. Others wait until its transaction ends."""

    def __init__(self, session: Session, exam_id: int, subject: int, marker: str) -> None:
        self._session, self._exam_id, self._subject = session, exam_id, subject
        self._marker = marker.casefold()
        self._of_question = (Claim.exam_id == exam_id) & (Claim.subject == subject)
        self._own = self._of_question & (Claim.marker == self._marker)
        session.execute(select(func.pg_advisory_xact_lock(exam_id % 2**31, subject)))
        self.held: list[Claim] = []
        self.skipped: set[int] = set()
        self.of_others: set[int] = set()
        self._read()
        flagged = select(Flag.position).where(Flag.exam_id == exam_id, Flag.subject == subject)
        self.flagged = set(session.scalars(flagged))

    @property
    def unavailable(self) -> set[int]:
        return (
            {claim.position for claim in self.held} | self.skipped | self.of_others | self.flagged
        )

    def take(
        self,
        rows: Iterable[tuple[int, Purpose]],
        *,
        first: bool = False,
    ) -> None:
        """After those that are held, or before them."""
        turns = [claim.turn for claim in self.held] or [0]
        common = {"exam_id": self._exam_id, "marker": self._marker, "subject": self._subject}
        common |= {"expires_at": func.now() + _LIFETIME, "skipped": False}
        new = [
            common
            | {"position": position, "purpose": why}
            | {"turn": min(turns) - i if first else max(turns) + i}
            for i, (position, why) in enumerate(rows, 1)
        ]
        if new:
            taken = insert(Claim).values(new).on_conflict_do_nothing().returning(Claim)
            self.held = sorted([*self.held, *self._session.scalars(taken)], key=lambda c: c.turn)

    def renew(self) -> None:
        self._update(self._own, expires_at=func.now() + _LIFETIME)

    def skip(self, position: int) -> None:
        """Anyone else may have it."""
        self._update(self._own & (Claim.position == position), skipped=True)

    def forget_skipped(self) -> None:
        self._session.execute(delete(Claim).where(self._own, Claim.skipped))

    def release(self, positions: Collection[int]) -> None:
        if positions:
            among = inputs.at_positions(positions, Claim.position)
            self._session.execute(delete(Claim).where(self._own, among))
            self.held = [claim for claim in self.held if claim.position not in positions]

    def held_for(self, purpose: Purpose) -> Sequence[int]:
        return [claim.position for claim in self.held if claim.purpose == purpose]

    def _read(self) -> None:
        """A marker keeps an expired claim until someone else looks, and a seed takes no row."""
        blocks = ~Claim.skipped & (Claim.purpose != "seed") & (Claim.marker != self._marker)
        expired = delete(Claim).where(self._of_question, blocks, Claim.expires_at < func.now())
        self._session.execute(expired.execution_options(synchronize_session=False))
        found = select(Claim).where(self._of_question, blocks | self._own).order_by(Claim.turn)
        for claim in self._session.scalars(found.execution_options(populate_existing=True)):
            if claim.marker != self._marker:
                self.of_others.add(claim.position)
            elif claim.skipped:
                self.skipped.add(claim.position)
            else:
                self.held.append(claim)

    def _update(self, which: ColumnElement[bool], **values: object) -> None:
        changed = update(Claim).where(which).values(values)
        self._session.execute(changed.execution_options(synchronize_session=False))
