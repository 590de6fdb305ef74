"""What the policy is given, and what it gives back."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.grading import SameAsSample, Unsure
from fewmark_shared.records import Mark, Question
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.grading import constants
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.samples import MarkedAnswer
from fewmark_worker.threshold import lowest_trusted


class PolicyInputs(Struct, frozen=True):
    """A question, with what its markers and its class have shown.

    `levels` has a row for each of the first of `marked`, and a column for each point.
    """

    question: Question
    scales: tuple[Floats, ...]
    marked: tuple[MarkedAnswer, ...]
    levels: Integers
    contradicted: tuple[MarkedAnswer, ...]
    phrasing: Phrasing
    argued: bool
    """The class gives reasons, so it is likely that the reasoning is marked."""

    @property
    def studied(self) -> tuple[MarkedAnswer, ...]:
        return self.marked[: len(self.levels)]


class Prediction(NamedTuple):
    """A scorer's view of one answer. `marks` and `chances` have an item for each point."""

    marks: Sequence[float]
    chances: Sequence[Floats]
    confidence: float
    evidence: Sequence[Evidence]
    unread: Sequence[Evidence] = ()
    """What was too long for the scorer to read whole."""
    doubts: Sequence[Evidence] = ()
    """Any other reason why the scorer wants review."""
    vouched: bool = False
    """A trusted judge gives these marks too, so no sample need bear out the answer's wording."""


class PendingMark(NamedTuple):
    """A mark that, if it is `provisional`, is automatic only from the version's threshold up.

    A `caveat` is a doubt about its wording. It is for review, unless the confidence `is_measured`
    on marks with such doubts.
    """

    mark: Mark
    provisional: bool = False
    caveat: Evidence | None = None
    is_measured: bool = False
    is_judged: bool = False
    """Its confidence rests on a judge's mark too."""

    @classmethod
    def of(
        cls,
        marks: Sequence[float],
        confidence: float,
        evidence: Sequence[Evidence],
        *,
        review: bool = False,
        provisional: bool = False,
        caveat: Evidence | None = None,
    ) -> "PendingMark":
        points = tuple(marks) if len(marks) > 1 else ()
        mark = Mark(round(sum(marks), 9), confidence, review, tuple(evidence), points)
        if caveat and review:
            return cls(mark).doubted(caveat, constants.SUSPECT)
        return cls(mark, provisional and not review, caveat)

    @property
    def is_held(self) -> bool:
        return bool(self.caveat) and not self.is_measured

    def doubted(self, cause: Evidence, confidence: float = 1.0) -> "PendingMark":
        """For review, with at most this confidence."""
        lower, evidence = min(self.mark.confidence, confidence), (*self.mark.evidence, cause)
        return PendingMark(replace(self.mark, confidence=lower, review=True, evidence=evidence))

    def settle(self, threshold: float) -> Mark:
        if self.caveat and self.is_held:
            return self.doubted(self.caveat, constants.SUSPECT).mark
        if self.provisional and self.mark.confidence < threshold:
            doubted = self.doubted(self.caveat) if self.caveat else self
            return doubted.doubted(Unsure()).mark
        return self.mark


def threshold_of(decisions: Sequence[tuple[PendingMark, float]], max_error: float) -> float:
    """For a batch's decisions, each with its number of rows.

    It counts what is learnt from samples: the scorer's guesses, and the samples' copies. Blank
    answers and the like are always right, but buy no trust for those.
    """
    guesses = [(p.mark, rows) for p, rows in decisions if _is_learnt(p)]
    confidences = [mark.confidence for mark, _ in guesses]
    return lowest_trusted(confidences, [rows for _, rows in guesses], max_error, constants.WORST)


def _is_learnt(pending: PendingMark) -> bool:
    if pending.provisional:
        return not pending.is_held
    return not pending.mark.review and SameAsSample in map(type, pending.mark.evidence)
