"""What a version holds: one artifact for all of its questions."""

from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fewmark_shared.evidence.demonstrations import Uncalibrated
from fewmark_shared.options import Pretrained
from fewmark_shared.records import Question
from fewmark_worker.artifacts import Artifact, pack, unpack
from fewmark_worker.grading.demonstrations.augmentation import Example, marks_by_point
from fewmark_worker.grading.demonstrations.calibration import Calibration
from fewmark_worker.grading.demonstrations.labels import Scale
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import PolicyInputs, Prediction
from fewmark_worker.grading.samples import MAX_STUDIED, MarkedAnswer
from fewmark_worker.grading.scale import level_below

# The names in `DemonstrationState.arrays`.
NETWORK = "network."
"""The prefix of the language model's trained weights."""
MARKUP = "markup"
"""The embeddings of the markup tokens."""
POOL = "pool"
"""The vectors of the high-quality samples."""
SEEN = "seen"
"""Digests of the answers that this version, or an ancestor, learnt from."""


class QuestionState(Struct, frozen=True):
    """How one question is marked. With no calibration, each of its marks goes to review."""

    scales: tuple[Scale, ...]
    marked: tuple[MarkedAnswer, ...] = ()
    calibration: Calibration | None = None
    threshold: float = 0.0
    contradicted: tuple[MarkedAnswer, ...] = ()
    phrasing: Phrasing = msgspec.field(default_factory=Phrasing)
    argued: bool = False

    def policy_inputs(self, question: Question) -> PolicyInputs:
        scales = tuple(np.array(scale.marks) for scale in self.scales)
        given = [[m for m, _ in marks_by_point(question, s)] for s in self.marked[:MAX_STUDIED]]
        columns = np.reshape(given, (-1, len(scales))).T
        levels = np.column_stack([*map(level_below, scales, columns)])
        samples = self.marked, levels, self.contradicted
        return PolicyInputs(question, scales, *samples, self.phrasing, self.argued)

    def calibrated(self, prediction: Prediction) -> Prediction:
        confidence = (self.calibration or Calibration()).confidence(prediction.confidence)
        doubts = [] if self.calibration else [Uncalibrated()]
        return prediction._replace(confidence=confidence, doubts=doubts)


class DemonstrationState(Struct, frozen=True):
    lm: Pretrained
    encoder: Pretrained
    lora_rank: int
    markup: bool
    pool: tuple[Example, ...] = ()
    questions: dict[str, QuestionState] = {}
    arrays: dict[str, NDArray[Any]] = {}

    @classmethod
    def of(cls, artifact: Artifact) -> "DemonstrationState":
        return unpack("demonstrations", artifact, cls)

    def artifact(self) -> Artifact:
        return pack("demonstrations", self)
