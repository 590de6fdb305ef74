"""Seeds: rows that a lead has marked, slipped among a marker's own to see whether they agree."""

import random
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session

from fewmark.exams.settling import agree
from fewmark_shared.records import Human
from fewmark_shared.store import decisions, inputs
from fewmark_shared.tables import Decision, Exam, Member, SeedMark, User


class Tally(NamedTuple):
    marked: int
    agreed: int


def draw(
    session: Session, exam: Exam, subject: int, marker: str, every: int, but: Collection[int]
) -> int | None:
    """One time in `every`, by chance so that it cannot be foreseen: a row that is new to them."""
    if not every or random.randrange(every):
        return None
    latest = decisions.of_rows(inputs.latest(session, exam.id))
    leads = exists().where(
        Member.exam_id == exam.id, Member.user_id == User.id, Member.role == "lead"
    )
    names = select(User.name).where((User.role == "admin") | leads)
    marked = select(Decision.position).where(
        Decision.exam_id == exam.id, func.lower(Decision.marker) == func.lower(marker)
    )
    met = select(SeedMark.position).where(SeedMark.exam_id == exam.id, SeedMark.marker == marker)
    found = select(latest.c.position, latest.c.human).where(
        latest.c.subject == subject,
        latest.c.given.is_not(None),
        latest.c.awaits.is_(None),
        (latest.c.act == "decide") | latest.c.marker.in_(names),
        latest.c.position.not_in(marked.union(met)),
    )
    usable = [
        position
        for position, human in session.execute(found)
        if position not in but and not human.this_student_only
    ]
    return random.choice(usable) if usable else None


def among(
    session: Session, exam_id: int, marker: str, positions: Collection[int], held: Collection[int]
) -> set[int]:
    """Those that the marker holds or has met as seeds.

    One whose mark no longer stands, or is disputed, is a real row again, and a seed no more.
    """
    own = (SeedMark.exam_id == exam_id, SeedMark.marker == marker)
    met = select(SeedMark.position).where(*own, inputs.at_positions(positions, SeedMark.position))
    found = {*session.scalars(met), *set(held).intersection(positions)}
    for position in [*found]:
        latest = decisions.history(session, exam_id, position)[-1]
        if latest.awaits or not latest.human:
            found.remove(position)
            session.execute(delete(SeedMark).where(*own, SeedMark.position == position))
    return found


def record(
    session: Session,
    exam: Exam,
    place: tuple[int, int],
    subject_id: str,
    marker: str,
    given: Human | None,
) -> None:
    """`place` is the row's position and its subject's. None takes the marker's mark back."""
    position, subject = place
    own = {"exam_id": exam.id, "marker": marker, "position": position}
    session.execute(delete(SeedMark).filter_by(**own))
    if given and (stands := decisions.history(session, exam.id, position)[-1].human):
        agrees = agree(given, stands, exam.threshold_for(subject_id))
        session.add(SeedMark(**own, subject=subject, given=given, agrees=agrees))


def tallies(session: Session, exam_id: int) -> dict[str, Tally]:
    found = select(SeedMark.marker, func.count(), func.count().filter(SeedMark.agrees))
    counted = session.execute(found.where(SeedMark.exam_id == exam_id).group_by(SeedMark.marker))
    return {marker: Tally(marked, agreed) for marker, marked, agreed in counted}
