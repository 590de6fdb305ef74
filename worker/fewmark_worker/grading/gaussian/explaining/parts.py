"""Say what each point earned and which are in doubt, so that a person reads only those."""

from collections.abc import Sequence

from msgspec.structs import replace

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.keys import MarksShared, PointMark, PointsInDoubt
from fewmark_shared.records import Mark
from fewmark_worker.arrays import Floats
from fewmark_worker.grading import constants
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.overrides import RuleMark


def points_in_doubt(
    state: GraderState,
    marks: Sequence[float],
    chances: Sequence[Floats],
    rule_marks: Sequence[RuleMark],
) -> list[Evidence]:
    """Nothing unless some of several are."""
    if len(marks) < 2:
        return []
    untaught = len(state.marked) < constants.FEWEST_SAMPLES
    columns = zip(state.question.points, state.scales, marks, chances, rule_marks, strict=True)
    names = tuple(
        point.name
        for point, scale, mark, own, ruled in columns
        if ruled.doubt
        or (
            ruled.confidence is None
            and (untaught or own[scale == mark].sum() < 1 - state.max_error)
        )
    )
    return [PointsInDoubt(names)] if 0 < len(names) < len(marks) else []


def finished(mark: Mark, state: GraderState) -> Mark:
    """A key that was divided has no columns for its points, so their marks go in the evidence."""
    if state.printed and mark.points and 0 < mark.score < state.question.max_score and state.shared:
        # Marks that could not be shared equally are a guess until people have marked some.
        unequal = len({point.max_score for point in state.question.points}) > 1
        review = mark.review or (unequal and len(state.marked) < constants.FEWEST_SAMPLES)
        mark = replace(mark, review=review, evidence=(*mark.evidence, MarksShared()))
    if len(mark.points) < 2:
        return mark
    evidence = [
        fact for fact in mark.evidence if mark.review or not isinstance(fact, PointsInDoubt)
    ]
    if not state.printed:
        return replace(mark, evidence=tuple(evidence))
    by_point: list[Evidence] = []
    if any(fact.point for fact in evidence):
        for point, score in zip(state.question.points, mark.points, strict=True):
            by_point.append(PointMark(score, point.max_score, point=point.name))
            by_point += [fact for fact in evidence if fact.point == point.name]
    whole = [fact for fact in evidence if not fact.point]
    whole.sort(key=lambda fact: not isinstance(fact, PointsInDoubt))
    return replace(mark, points=(), evidence=(*whole, *by_point))
