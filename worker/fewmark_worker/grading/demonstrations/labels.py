"""From marks to the label tokens that the model is trained on, and back.

The paper has two labels, and so has a point that is all or nothing. Any other point has a third,
"partly", for half marks, and a mark between two labels is a mixture of them. Every question thus
uses the same tokens, and what was learnt on one scale carries over to another.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.special import log_softmax, softmax, xlogy

from fewmark_shared.records import Question
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.demonstrations import constants
from fewmark_worker.grading.samples import MarkedAnswer
from fewmark_worker.grading.scale import confidences, scales_of


class LabelToken(IntEnum):
    NO = 0
    PARTLY = 1
    YES = 2


@dataclass(frozen=True)
class Scale:
    """The marks that a point allows, from 0 up to its maximum."""

    marks: tuple[float, ...]
    weights: tuple[float, ...] = (1.0,) * len(LabelToken)
    """How much each label counts in the loss."""

    @property
    def labels(self) -> tuple[LabelToken, ...]:
        return tuple(LabelToken) if len(self.marks) > 2 else (LabelToken.NO, LabelToken.YES)

    def label(self, mark: float) -> LabelToken:
        return (
            LabelToken.YES
            if mark >= self.marks[-1]
            else LabelToken.PARTLY
            if mark
            else LabelToken.NO
        )

    def target(self, mark: float) -> tuple[float, ...]:
        """The probability of each label that stands for a mark: y in the paper's equation 1."""
        anchors = np.array(self.labels) / LabelToken.YES * self.marks[-1]
        return tuple(
            float(np.interp(mark, anchors, np.equal(self.labels, one))) for one in LabelToken
        )

    def weight(self, mark: float) -> float:
        return float(np.dot(self.target(mark), self.weights))

    def balanced(self, given: Sequence[float]) -> "Scale":
        """With weights that make the labels about equally common among the marks `given`.

        Else a short training learns little but which mark is commonest for each reference.
        """
        counts = sum(
            map(np.array, map(self.target, given)),
            np.full(len(LabelToken), constants.LABEL_SMOOTHING),
        )
        return Scale(self.marks, tuple((counts[list(self.labels)].mean() / counts).tolist()))

    def chances(self, logits: Floats) -> Floats:
        """For each row of label logits, a probability for each mark.

        It falls with the divergence of the mark's target from the model's output, which is the
        softmax of the logits wherever each mark has a label of its own.
        """
        labels = list(self.labels)
        targets = np.array([self.target(mark) for mark in self.marks])[:, labels]
        fit = log_softmax(logits[:, labels], axis=1) @ targets.T - xlogy(targets, targets).sum(1)
        return np.asarray(softmax(fit, axis=1))


def scales_for(question: Question, marked: Sequence[MarkedAnswer]) -> tuple[Scale, ...]:
    return tuple(Scale(tuple(marks.tolist())) for marks in scales_of(question, marked))


def best_marks(scales: Sequence[Scale], logits: Floats) -> tuple[Floats, Floats]:
    """Each point's likeliest mark, and the chance that their sum is right, for each answer.

    `logits` is shaped (answer, point, label). The chance undoes the weights of training, since a
    rare mark is less often right than a model that saw it as common supposes.
    """
    allowed, best, chances = [np.array(scale.marks) for scale in scales], [], []
    for point, scale in enumerate(scales):
        state = scale.chances(logits[:, point])
        natural = state / [scale.weight(mark) for mark in scale.marks]
        best.append(allowed[point][state.argmax(1)])
        chances.append(natural / natural.sum(1, keepdims=True))
    return np.stack(best, axis=1), confidences(allowed, chances, np.sum(best, axis=0))
