"""All that is learnt of one question, and its form as an artifact."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from fewmark_shared.language import Language
from fewmark_shared.records import Question
from fewmark_worker.arrays import Floats
from fewmark_worker.artifacts import Artifact, pack, unpack
from fewmark_worker.grading.gaussian.calibration import Calibration, Outcomes
from fewmark_worker.grading.gaussian.judging.vocabulary import Vocabulary
from fewmark_worker.grading.gaussian.meaning.semantic import SemanticFeatures
from fewmark_worker.grading.gaussian.rounding import MarkDistribution
from fewmark_worker.grading.lexical.features import BatchProfile
from fewmark_worker.grading.lexical.process import Posterior
from fewmark_worker.grading.policy import PendingMark, PolicyInputs
from fewmark_worker.grading.policy.suspected import CommonResult
from fewmark_worker.grading.samples import MarkedAnswer
from fewmark_worker.grading.sentences import SentenceMatching
from fewmark_worker.text.forms import copy_key


class WeightEvidence(Struct, frozen=True):
    """What marks say of the signals' weights, as a Gaussian's natural parameters: they add up."""

    pull: Floats
    precision: Floats


class PointState(Struct, frozen=True):
    """One point's two processes: the `cheap` one is lexical, and the `full` one semantic too."""

    weights: Floats
    cheap: Posterior
    full: Posterior
    distribution: MarkDistribution


class ProcessState(Struct, frozen=True):
    """What a `Forecaster` is built from. Without `semantic`, a point's two processes are one."""

    profile: BatchProfile
    semantic: SemanticFeatures | None
    points: tuple[PointState, ...]
    cascade: bool
    weight_evidence: WeightEvidence


class JudgeState(Struct, frozen=True):
    """What the trust in a judge rests on: a `prior`, and its `marks` for the first samples."""

    prior: Floats
    other_samples: int
    """On the exam's other questions, which the prior is from."""
    marks: Floats
    overlap: float
    """From 0 to 1: how much to allow for its errors being the grader's too."""
    vocabulary: Vocabulary
    outcomes: Outcomes | None = None
    calibration: Calibration | None = None
    threshold: float = 1.0
    """These three are of the marks that it has a part in. The grader's own are as without it."""


class GraderState(PolicyInputs, frozen=True):
    """There are no `processes` where the rules alone will do."""

    language: Language
    processes: ProcessState | None
    max_error: float
    threshold: float = 1.0
    printed: Question | None = None
    """As the user gave it, if its key was divided into the points of `question`."""
    by_part: bool = False
    """It learnt each point from that point's part of an answer, and not from the whole."""
    shared: bool = False
    """Those points' marks were not printed."""
    suspected: tuple[CommonResult, ...] = ()
    """What most of the class gives and the key calls wrong, with no person's mark to say so."""
    judge: JudgeState | None = None
    sentences: SentenceMatching | None = None
    outcomes: Outcomes | None = None
    calibration: Calibration | None = None
    peer_marks: int = 0
    """How many outcomes of the exam's other questions the calibration rests on too."""

    @property
    def given(self) -> Question:
        return self.printed or self.question

    @property
    def every_sample(self) -> list[MarkedAnswer]:
        """One for each distinct answer that people marked, whether it was learnt from or not."""
        learnt_from = {copy_key(marked.text) for marked in self.marked}
        set_aside = {copy_key(marked.text): marked for marked in reversed(self.contradicted)}
        return [*self.marked, *(m for key, m in set_aside.items() if key not in learnt_from)]

    @property
    def final_threshold(self) -> float:
        return (self.judge or self).threshold

    def measured(self, **fields: Outcomes | Calibration | float) -> "GraderState":
        """With these outcomes, calibration or threshold: the judge's, if it has one."""
        if self.judge:
            return replace(self, judge=replace(self.judge, **fields))
        return replace(self, **fields)

    def calibrated(self, marks: Sequence[PendingMark]) -> Sequence[PendingMark]:
        def by(calibration: Calibration | None) -> Sequence[PendingMark]:
            return calibration(marks, self.question.max_score) if calibration else marks

        if not self.judge or not any(pending.is_judged for pending in marks):
            return by(self.calibration)
        pairs = zip(by(self.judge.calibration), by(self.calibration), strict=True)
        return [judged if judged.is_judged else alone for judged, alone in pairs]

    @classmethod
    def of(cls, artifact: Artifact) -> "GraderState":
        return unpack("gaussian", artifact, cls)

    def artifact(self) -> Artifact:
        return pack("gaussian", self)
