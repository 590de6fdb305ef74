"""Correct the model's confidence by how it fared on marks that it had not seen.

One question seldom has marks enough to show that, so all of an exam's questions share a
correction, from which each may depart as far as its own marks demand.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy.special import expit, logit

from fewmark_shared.records import Question, agrees
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.artifacts import unpack
from fewmark_worker.calibration import fit_logistic
from fewmark_worker.grading import constants
from fewmark_worker.grading.policy import PendingMark
from fewmark_worker.method import Context

_MIDDLE = 1.5
"""Log odds are counted from here, near most samples', so that a slope is not also a shift."""
_LIMITS = 0.02, 0.9999


class Outcomes(Struct, frozen=True):
    """The model's marks for a question's samples, each as if it were not one, before correction."""

    traits: Floats
    right: Flags

    @classmethod
    def of(cls, question: Question, held_out: Iterable[tuple[PendingMark, float]]) -> "Outcomes":
        """Each comes with the person's mark. Only those that could have been automatic count."""
        top, pairs = question.max_score, [pair for pair in held_out if pair[0].provisional]
        right = [agrees(pending.mark.score, given, top) for pending, given in pairs]
        traits = _traits([pending for pending, _ in pairs], top)
        return cls(traits.astype(np.float32), np.array(right, np.bool_))


class Calibration(Struct, frozen=True):
    """`weights` give a mark's log odds from its traits. `caveats` is how many outcomes had one."""

    weights: Floats
    caveats: int

    @classmethod
    def fit(cls, own: Outcomes, others: Sequence[Outcomes]) -> "Calibration":
        traits = np.vstack([own.traits, *(each.traits for each in others)], dtype=np.float64)
        right = np.concatenate([own.right, *(each.right for each in others)])
        is_own = np.arange(len(right))[:, None] < len(own.right)
        usual, by_exam, by_question = np.array([*constants.CALIBRATION.values()]).T
        prior, spread = np.append(usual, 0 * usual), np.append(by_exam, by_question)
        weights, _ = fit_logistic(np.hstack([traits, traits * is_own]), right, prior, spread)
        return cls(weights.reshape(2, -1).sum(0), int(traits[:, -1].sum()))

    def __call__(self, marks: Sequence[PendingMark], max_score: float) -> list[PendingMark]:
        """A caveat that enough marks have put to the test only lowers the confidence."""
        corrected = expit(_traits(marks, max_score) @ self.weights).clip(*_LIMITS).round(4).tolist()
        is_measured = self.caveats >= constants.MEASURES_CAVEATS
        return [
            PendingMark(replace(pending.mark, confidence=sure), True, pending.caveat, is_measured)
            if pending.provisional
            else pending
            for pending, sure in zip(marks, corrected, strict=True)
        ]


class _Peer(Struct):
    """The parts of a `GraderState`, and of its judge's, that other questions read."""

    outcomes: Outcomes | None = None
    judge: "_Peer | None" = None


class ExamOutcomes:
    """Those of the exam's questions, as they were last learnt. They are read when first needed."""

    def __init__(self, context: Context) -> None:
        self._peers = context.peers

    def besides(self, question: Question, *, judged: bool = False) -> list[Outcomes]:
        others = (each for name, each in self._by_question.items() if name != question.id)
        peers = (each.judge if judged else each for each in others)
        return [each.outcomes for each in peers if each and each.outcomes]

    @cached_property
    def _by_question(self) -> Mapping[str, _Peer]:
        found = self._peers(constants.PEERS).items()
        return {name: unpack("gaussian", artifact, _Peer) for name, artifact in found}


def _traits(marks: Sequence[PendingMark], max_score: float) -> Floats:
    """A column for each of `constants.CALIBRATION`."""
    scores = np.array([pending.mark.score for pending in marks])
    odds = logit(np.clip([pending.mark.confidence for pending in marks], *_LIMITS))
    none, full = scores == 0, scores == max_score
    caveats = [pending.caveat is not None for pending in marks]
    return np.column_stack(
        [np.ones(len(marks)), odds - _MIDDLE, none, full, ~(none | full), caveats]
    )
