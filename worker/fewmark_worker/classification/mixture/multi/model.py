"""Give a text each label that fits it."""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import normalize

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import classification as said
from fewmark_shared.records import Labelling, LabelSet, Text
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.classification.mixture.base import PoolModel, telling_words
from fewmark_worker.classification.mixture.features.bag_of_words import Segmented
from fewmark_worker.classification.mixture.features.views import Encodings
from fewmark_worker.classification.mixture.multi import one_vs_rest
from fewmark_worker.classification.mixture.state import MultiLabelState, PoolState
from fewmark_worker.method import Context

_LABELS_SHOWN = 3


def joined(state: PoolState, given: Flags) -> str:
    return LabelSet.join(state.labels[label] for label in np.flatnonzero(given)) or state.catch_all


class MultiLabelModel(PoolModel):
    def __init__(self, state: MultiLabelState, context: Context) -> None:
        super().__init__(state, context)
        self._state, head = state, state.head
        self._example_labels = np.array([example.human.label for example in state.examples], str)
        # A last column of zeros stands for "not this label".
        self._word_weights = np.pad(head.word_weights, ((0, 0), (0, 1)))

    def label_in_full(
        self, texts: Sequence[Text], segmented: Sequence[Segmented], encodings: Encodings
    ) -> dict[Text, Labelling]:
        state, bags = self._state, self._state.tf_idf.bags(segmented)
        points = normalize(state.space.place(encodings.blocks, bags))
        chances = state.head.chances_of(points, bags, state.names.each(encodings.fits).sum(0))
        given, odds = one_vs_rest.chosen(chances)
        confidences, found = state.curve(odds).tolist(), {}
        for row, doubt in enumerate(self._unread(segmented, encodings.cut)):
            text, label, confidence = texts[row], joined(state, given[row]), confidences[row]
            if given[row].any():
                evidence = self._of_labels(text, segmented[row], given[row])
                evidence += self._of_examples(text, points[row], self._example_labels == label)
            else:
                evidence = self._of_no_label(points[row], int(chances[row].argmax()))
            if isinstance(doubt, said.Unreadable | said.NoContent):
                confidence /= 2
            if review := doubt is not None or confidence < state.threshold:
                evidence.append(doubt or self._least_sure(chances[row]))
            found[text] = Labelling(label, confidence, review, tuple(evidence))
        return found

    def _of_labels(self, text: Text, words: Segmented, given: Flags) -> list[Evidence]:
        """For each label, the words that the examples tie to it, or else its name's fit."""
        evidence: list[Evidence] = []
        for label in np.flatnonzero(given).tolist():
            name = self._state.labels[label]
            spans = self._state.tf_idf.top_words(words, self._word_weights, label, -1)
            evidence += telling_words(name, text, spans) or [said.FitsLabel(name)]
        return evidence

    def _least_sure(self, chances: Floats) -> Evidence:
        doubts = np.minimum(chances, 1 - chances)
        most = np.argsort(-doubts, kind="stable")[:_LABELS_SHOWN]
        near = (self._state.labels[label] for label in most if doubts[label] >= doubts.max() / 3)
        return said.UnsureLabels(tuple(near))
