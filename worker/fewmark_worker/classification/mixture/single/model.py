"""Give a text one label or none: by the quick model where it is sure, else by the full one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import classification as said
from fewmark_shared.records import Labelling, Text
from fewmark_worker.arrays import Floats
from fewmark_worker.classification.core.knowledge import KnowledgeBase
from fewmark_worker.classification.core.neighbours import fingerprints
from fewmark_worker.classification.core.novelty import Listed
from fewmark_worker.classification.core.scores import margins
from fewmark_worker.classification.core.templates import PromptTemplate, written_out
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.base import PoolModel, telling_words
from fewmark_worker.classification.mixture.features.bag_of_words import Segmented
from fewmark_worker.classification.mixture.features.concepts import ConceptMentions
from fewmark_worker.classification.mixture.features.views import Encodings, PromptView
from fewmark_worker.classification.mixture.single.confidence import log_odds, overall
from fewmark_worker.classification.mixture.state import MixtureState
from fewmark_worker.method import Context

_LONGEST_QUICK = 400
"""In characters. A longer text might be cut, which only the full model can tell."""
_SHARE_WORTH_NAMING = 0.1


@dataclass(frozen=True)
class TextFeatures:
    """What the full model goes by, for some texts. `names` is by view, text and label."""

    segmented: Sequence[Segmented]
    points: Floats
    names: Floats
    mentions: ConceptMentions
    neighbours: csr_array


class MixtureModel(PoolModel):
    def __init__(self, state: MixtureState, context: Context) -> None:
        super().__init__(state, context)
        self._state, self._tf_idf = state, state.tf_idf
        self._word_weights = state.space.word_axes @ state.mixture.weights
        self._example_labels = np.array([example.human.label for example in state.examples], str)

    def label_in_full(
        self, texts: Sequence[Text], segmented: Sequence[Segmented], encodings: Encodings
    ) -> dict[Text, Labelling]:
        state, base = self._state, KnowledgeBase.warm(self._context, self._state.knowledge)
        places = state.space.place(encodings.blocks, self._tf_idf.bags(segmented))
        points = normalize(places)
        names = state.names.each(encodings.fits)
        mentions = ConceptMentions([base.mentions(text) for text in texts], state.concepts)
        nearest = state.index.nearest(points, fingerprints(texts))
        features = TextFeatures(segmented, points, names, mentions, nearest)
        chances = state.mixture.chances_of(points, names.sum(0), mentions, nearest)
        listed = Listed(np.ones(len(texts)), np.ones(len(texts)), [None] * len(texts))
        if state.novelty:
            listed = state.novelty.judge(nearest, state.index.similarity(places, nearest))
        confidences, found = overall(state.curve(log_odds(chances)), listed).tolist(), {}
        for row, doubt in enumerate(self._unread(segmented, encodings.cut)):
            text, confidence = texts[row], confidences[row]
            if isinstance(doubt, said.Unreadable | said.NoContent):
                confidence /= len(state.labels)  # No better than a guess.
            # A greeting or a "yes" keeps its label where the batch has a place for such texts.
            is_stray = isinstance(doubt, said.NoContent) and listed.doubts[row] is not None
            if is_stray or listed.chance[row] < constants.LEAST_LISTED:
                evidence = self._of_no_label(points[row], int(chances[row].argmax()))
                evidence += filter(None, [doubt or listed.doubts[row]])
                review = doubt is not None or confidence < state.threshold
                found[text] = Labelling(state.catch_all, confidence, review, tuple(evidence))
            else:
                doubt = doubt or listed.doubts[row]
                found[text] = self._labelling(text, features, row, chances[row], confidence, doubt)
        return found

    def _label_quickly(self, segmented: dict[Text, Segmented]) -> dict[Text, Labelling]:
        """The pool's texts are left to the full model, as are those with an entity or a concept
        of their own: the first have been paid for, and the quick model cannot read the second."""
        if (quick := self._state.quick) is None:
            return {}
        weights, tf_idf, found = quick.weights, quick.tf_idf or self._tf_idf, {}
        texts, labels = list(segmented), self._state.labels
        scores = tf_idf.bags(list(segmented.values())) @ weights[:-1] + weights[-1]
        learnt = np.isin(fingerprints(texts), self._state.index.fingerprints)
        clear = (margins(scores) >= quick.margin) & (scores.argmax(1) < len(labels)) & ~learnt
        clear &= [doubt is None for doubt in self._illegible(segmented.values())]
        clear &= [tf_idf.known_share(text) >= constants.LEAST_KNOWN for text in segmented.values()]
        confidences = quick.curve(margins(scores))
        for row, text in enumerate(texts):
            if clear[row] and len(text.text) <= _LONGEST_QUICK and text == Text(text.text):
                best, second = _best_two(scores[row, : len(labels)])
                label, confidence = labels[best], float(confidences[row])
                if spans := tf_idf.top_words(segmented[text], weights[:-1], best, second):
                    evidence = *telling_words(label, text, spans), said.QuickModel()
                    review = confidence < self._state.threshold
                    found[text] = Labelling(label, confidence, review, evidence)
        return found

    def _labelling(
        self,
        text: Text,
        features: TextFeatures,
        row: int,
        chances: Floats,
        confidence: float,
        doubt: Evidence | None,
    ) -> Labelling:
        best, second = _best_two(chances)
        label = self._state.labels[best]
        facts = features.mentions.facts(row, self._state.mixture.ratios, best)
        evidence = [fact.evidence for fact in facts]
        evidence += self._of_names(text, features.names[:, row], best)
        spans = self._tf_idf.top_words(features.segmented[row], self._word_weights, best, second)
        evidence += telling_words(label, text, spans)
        examples = self._of_examples(text, features.points[row], self._example_labels == label)
        evidence += examples or self._of_neighbours(features.neighbours, row, best)
        if review := doubt is not None or confidence < self._state.threshold:
            evidence.append(doubt or said.RunnerUp(self._state.labels[second]))
        entity, concept = (facts[0].mention.entity, facts[0].concept) if facts else ("", "")
        return Labelling(label, confidence, review, tuple(evidence), entity, concept)

    def _of_names(self, text: Text, names: Floats, best: int) -> list[Evidence]:
        """What the labels' names said, if they were listened to and chose this label."""
        label, first = self._state.labels[best], self._state.views[0]
        if not names.any():
            return []
        if isinstance(first, PromptView) and names[0].argmax() == best:
            prompt = PromptTemplate.parse(first.template).fill(text.text)
            return [said.FilledPrompt(written_out(prompt, label))]
        return [said.LikeLabel(label)] if names.sum(0).argmax() == best else []

    def _of_neighbours(self, weights: csr_array, row: int, best: int) -> list[Evidence]:
        mixture = self._state.mixture
        nearest = weights.indices[weights.indptr[row] : weights.indptr[row + 1]]
        agreeing = int((mixture.chances[nearest].argmax(1) == best).sum())
        if not (agreeing and mixture.neighbours_share[0] > _SHARE_WORTH_NAMING):
            return []
        return [said.LikeOtherTexts(self._state.labels[best], agreeing, len(nearest))]


def _best_two(scores: Floats) -> tuple[int, int]:
    best, second = np.argsort(-scores, kind="stable")[:2]
    return int(best), int(second)
