"""All that is learnt of one question, and its form as an artifact."""

from msgspec import Struct

from fewmark_shared.language import Language
from fewmark_shared.records import Question
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.artifacts import Artifact, pack, unpack
from fewmark_worker.grading.gaussian.rounding import MarkDistribution
from fewmark_worker.grading.lexical.features import BatchProfile, SemanticFeatures
from fewmark_worker.grading.lexical.process import Posterior
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import PolicyInputs
from fewmark_worker.grading.samples import MarkedAnswer
from fewmark_worker.text.forms import copy_key


class WeightEvidence(Struct, frozen=True):
    """What marks say of the signals' weights, as a Gaussian's natural parameters: they add up."""

    pull: Floats
    precision: Floats


class ProcessState(Struct, frozen=True):
    """What a `Forecaster` is rebuilt from. The tuples have an item for each point."""

    profile: BatchProfile
    semantic: SemanticFeatures
    phrasing: Phrasing
    weights: tuple[Floats, ...]
    cheap: tuple[Posterior, ...]
    full: tuple[Posterior, ...]
    distributions: tuple[MarkDistribution, ...]
    cascade: bool
    weight_evidence: WeightEvidence


class GraderState(Struct, frozen=True):
    """`levels` has a row for each of the first of `marked`, those that were studied, and a column
    for each point. There is no `processes` where the rules alone will do.
    """

    question: Question
    language: Language
    marked: tuple[MarkedAnswer, ...]
    scales: tuple[Floats, ...]
    levels: Integers
    processes: ProcessState | None
    max_error: float
    argued: bool = False
    threshold: float = 1.0
    contradicted: tuple[MarkedAnswer, ...] = ()

    @property
    def studied(self) -> tuple[MarkedAnswer, ...]:
        return self.marked[: len(self.levels)]

    @property
    def every_sample(self) -> list[MarkedAnswer]:
        """One for each distinct answer that people marked, whether it was learnt from or not."""
        learnt_from = {copy_key(marked.text) for marked in self.marked}
        set_aside = {copy_key(marked.text): marked for marked in reversed(self.contradicted)}
        return [*self.marked, *(m for key, m in set_aside.items() if key not in learnt_from)]

    @property
    def policy_inputs(self) -> PolicyInputs:
        phrasing = self.processes.phrasing if self.processes else Phrasing()
        samples = self.marked, self.levels, self.contradicted
        return PolicyInputs(self.question, self.scales, *samples, phrasing, self.argued)

    @classmethod
    def of(cls, artifact: Artifact) -> "GraderState":
        return unpack("gaussian", artifact, cls)

    def artifact(self) -> Artifact:
        return pack("gaussian", self)
