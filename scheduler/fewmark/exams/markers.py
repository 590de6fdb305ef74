"""How each marker compares with colleagues, on the rows that several marked independently."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmark_shared.agreement import Agreement, measure
from fewmark_shared.records import Human, Subject
from fewmark_shared.store import inputs
from fewmark_shared.tables import Decision


class MarkerInfo(Struct, frozen=True):
    """`agreement` is None until a colleague has marked one of the same rows.

    `lean` is how far above colleagues they mark on average, as a share of the maximum.
    """

    name: str
    marked: int
    agreement: Agreement | None
    lean: float | None


class _Pair(NamedTuple):
    subject: Subject
    one: Human
    other: Human


def describe(session: Session, exam_id: int) -> tuple[list[MarkerInfo], Agreement | None]:
    """Each marker, and the agreement between people over all pairs. Unnamed marks go under ''."""
    pairs, by_marker = [], defaultdict[str, list[_Pair]](list)
    for subject, marks in _independent(session, exam_id):
        for (name, one), (colleague, other) in combinations(marks, 2):
            pairs.append(_Pair(subject, one, other))
            by_marker[name.casefold()].append(_Pair(subject, one, other))
            by_marker[colleague.casefold()].append(_Pair(subject, other, one))
    person = func.lower(Decision.marker)
    counts = select(func.min(Decision.marker), func.count(Decision.position.distinct()))
    counts = counts.where(Decision.exam_id == exam_id, Decision.given.is_not(None))
    return [
        MarkerInfo(name, marked, measure(own := by_marker[name.casefold()]), _lean(own))
        for name, marked in session.execute(counts.group_by(person).order_by(person))
    ], measure(pairs)


def _independent(
    session: Session, exam_id: int
) -> Iterator[tuple[Subject, list[tuple[str, Human]]]]:
    """Each person's last blind mark for a row, so that settling a dispute does not hide it.

    Marks are compared only if they were given out of the same maximum.
    """
    blind = (Decision.exam_id == exam_id, Decision.act == "mark")
    several = (
        select(Decision.position).where(*blind).group_by(Decision.position).having(func.count() > 1)
    )
    found = select(Decision).where(
        *blind, inputs.at_positions(session.scalars(several), Decision.position)
    )
    decided = session.scalars(found.order_by(Decision.id)).all()
    revisions = {each: inputs.subjects(session, each) for each in {d.input_id for d in decided}}
    rows: dict[tuple[int, float | None], dict[str | int, Decision]] = defaultdict(dict)
    for each in decided:
        top = revisions[each.input_id][each.subject].subject.max_score
        rows[each.position, top][each.marker.casefold() or each.id] = each
    for first, *rest in (list(marks.values()) for marks in rows.values()):
        subject = revisions[first.input_id][first.subject].subject
        yield subject, [(each.marker, each.given) for each in (first, *rest) if each.given]


def _lean(pairs: Sequence[_Pair]) -> float | None:
    gaps = [
        (float(own.value) - float(other.value)) / subject.max_score
        for subject, own, other in pairs
        if subject.max_score
    ]
    return fmean(gaps) if gaps else None
