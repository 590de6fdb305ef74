"""What a version holds: one artifact for all of its questions."""

import msgspec
import numpy as np
from msgspec import Struct

from fewmark_shared.errors import ModelError
from fewmark_shared.evidence.demonstrations import Uncalibrated
from fewmark_shared.options import Pretrained
from fewmark_shared.records import Question
from fewmark_worker.artifacts import Artifact
from fewmark_worker.demonstrations.augmentation import Example, marks_by_point
from fewmark_worker.demonstrations.calibration import Calibration
from fewmark_worker.demonstrations.labels import Scale
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import Precedents, Prediction
from fewmark_worker.grading.samples import MAX_STUDIED, Marked
from fewmark_worker.grading.scale import level_below

# The artifact's arrays.
NETWORK = "network."
"""The prefix of the language model's trained weights."""
MARKUP = "markup"
"""The embeddings of the markup tokens."""
POOL = "pool"
"""The vectors of the high-quality samples."""
SEEN = "seen"
"""Digests of the answers that this version, or an ancestor, learnt from."""


class Terms(Struct, frozen=True):
    """How one question is marked. With no calibration, each of its marks goes to review."""

    scales: tuple[Scale, ...]
    marked: tuple[Marked, ...] = ()
    calibration: Calibration | None = None
    threshold: float = 0.0
    contradicted: tuple[Marked, ...] = ()
    phrasing: Phrasing = msgspec.field(default_factory=Phrasing)
    argued: bool = False

    def precedents(self, question: Question) -> Precedents:
        scales = [np.array(scale.marks) for scale in self.scales]
        given = [[m for m, _ in marks_by_point(question, s)] for s in self.marked[:MAX_STUDIED]]
        columns = np.reshape(given, (-1, len(scales))).T
        levels = np.column_stack([*map(level_below, scales, columns)])
        samples = self.marked, levels, self.contradicted
        return Precedents(question, scales, *samples, self.phrasing, self.argued)

    def calibrated(self, prediction: Prediction) -> Prediction:
        confidence = (self.calibration or Calibration()).confidence(prediction.confidence)
        doubts = [] if self.calibration else [Uncalibrated()]
        return prediction._replace(confidence=confidence, doubts=doubts)


class Learnt(Struct, frozen=True):
    lm: Pretrained
    encoder: Pretrained
    lora_rank: int
    markup: bool
    pool: tuple[Example, ...] = ()
    questions: dict[str, Terms] = {}

    @classmethod
    def of(cls, artifact: Artifact) -> "Learnt":
        try:
            return msgspec.json.decode(artifact.meta, type=cls)
        except msgspec.DecodeError:
            raise ModelError("that version was not made by --method demonstrations") from None
