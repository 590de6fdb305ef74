"""Apply a version of the default method: the quick model where it is sure, else the full one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from fewmark_shared.evidence import Evidence, Span
from fewmark_shared.evidence import classification as said
from fewmark_shared.evidence.general import Blank, Cut
from fewmark_shared.records import Labelling, LabelSet, Text
from fewmark_worker.arrays import Floats
from fewmark_worker.classification.core.knowledge import KnowledgeBase
from fewmark_worker.classification.core.legibility import illegible
from fewmark_worker.classification.core.neighbours import fingerprints
from fewmark_worker.classification.core.scores import margins
from fewmark_worker.classification.core.templates import PromptTemplate, elided, written_out
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.bag_of_words import LONGEST_TEXT, Segmented
from fewmark_worker.classification.mixture.concepts import ConceptMentions
from fewmark_worker.classification.mixture.confidence import log_odds
from fewmark_worker.classification.mixture.state import MixtureState
from fewmark_worker.classification.mixture.views import (
    Encodings,
    PromptView,
    alphabets,
    encode_views,
)
from fewmark_worker.method import Context

_TEXTS_AT_ONCE = 4096
_LONGEST_QUICK = 400
"""In characters. A longer text might be cut, which only the full model can tell."""
_EXAMPLES_SHOWN = 2
_SHARE_WORTH_NAMING = 0.1


@dataclass(frozen=True)
class TextFeatures:
    """What the full model goes by, for some texts. `names` is by view, text and label."""

    segmented: Sequence[Segmented]
    points: Floats
    names: Floats
    mentions: ConceptMentions
    neighbours: csr_array


class MixtureModel:
    def __init__(self, state: MixtureState, context: Context) -> None:
        self._state, self._tf_idf, self._context = state, state.tf_idf, context
        self._word_weights = state.space.word_axes @ state.mixture.weights
        self._example_points = state.index.points[len(state.index.points) - len(state.examples) :]
        self._example_labels = np.array([example.human.label for example in state.examples], str)

    def apply(self, subject: LabelSet, texts: Sequence[Text]) -> list[Labelling]:
        labels, chances = self._state.labels, self._state.mixture.chances
        blank = Labelling(labels[chances.mean(0).argmax()], 1 / len(labels), True, (Blank(),))
        written = [text for text in dict.fromkeys(texts) if text.text.strip()]
        models, views, vectors = self._context.models, self._state.views, self._state.label_vectors
        found: dict[Text, Labelling] = {}
        for start in range(0, len(written), _TEXTS_AT_ONCE):
            segmented = {t: Segmented.of(t.text) for t in written[start : start + _TEXTS_AT_ONCE]}
            found |= self._label_quickly(segmented)
            if rest := [text for text in segmented if text not in found]:
                encodings = encode_views(models, views, vectors, [text.text for text in rest])
                found |= self.label_in_full(rest, [segmented[text] for text in rest], encodings)
        return [found.get(text, blank) for text in texts]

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
        listed, doubts = np.ones(len(texts), np.float32), self._illegible(segmented)
        if state.novelty:
            listed, novel = state.novelty.judge(nearest, state.index.similarity(places, nearest))
            doubts = [a or b for a, b in zip(doubts, novel, strict=True)]
        for row in np.flatnonzero(encodings.cut | [len(t.text) > LONGEST_TEXT for t in texts]):
            doubts[row] = Cut()
        confidences = (self._state.curve(log_odds(chances)) * listed).tolist()
        return {
            text: self._labelling(text, features, row, chances[row], confidences[row], doubts[row])
            for row, text in enumerate(texts)
        }

    def _illegible(self, segmented: Iterable[Segmented]) -> list[Evidence | None]:
        known = alphabets(self._context.models, self._state.views)
        return [illegible(text.text, text.spans, known) for text in segmented]

    def _label_quickly(self, segmented: dict[Text, Segmented]) -> dict[Text, Labelling]:
        """The pool's texts are left to the full model, as are those with an entity or a concept
        of their own: the first have been paid for, and the quick model cannot read the second."""
        if (quick := self._state.quick) is None:
            return {}
        weights, found = quick.weights, {}
        scores = self._tf_idf.bags(list(segmented.values())) @ weights[:-1] + weights[-1]
        learnt = np.isin(fingerprints(list(segmented)), self._state.index.fingerprints)
        clear = (margins(scores) >= quick.margin) & ~learnt
        clear &= [doubt is None for doubt in self._illegible(segmented.values())]
        clear &= [
            self._tf_idf.known_share(text) >= constants.LEAST_KNOWN for text in segmented.values()
        ]
        confidences = quick.curve(margins(scores))
        for row, text in enumerate(segmented):
            if clear[row] and len(text.text) <= _LONGEST_QUICK and text == Text(text.text):
                best, second = _best_two(scores[row])
                label, confidence = self._state.labels[best], float(confidences[row])
                if spans := self._tf_idf.top_words(segmented[text], weights[:-1], best, second):
                    evidence = _top_words(label, text, spans), said.QuickModel()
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
        words = features.segmented[row]
        if spans := self._tf_idf.top_words(words, self._word_weights, best, second):
            evidence.append(_top_words(label, text, spans))
        examples = self._of_examples(text, features.points[row], label)
        evidence += examples or self._of_neighbours(features.neighbours, row, best)
        if isinstance(doubt, said.Unreadable | said.NoContent):
            confidence /= len(chances)  # No better than a guess.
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

    def _of_examples(self, text: Text, point: Floats, label: str) -> list[Evidence]:
        """The label's examples that lie on the text's side of the space."""
        own = self._example_labels == label
        cosines = (self._example_points @ point) * own
        nearest = [i for i in np.argsort(-cosines)[: _EXAMPLES_SHOWN + 1] if cosines[i] > 0]
        examples = [e for i in nearest if (e := self._state.examples[i]).text != text]
        shown = examples[:_EXAMPLES_SHOWN]
        texts = tuple(elided(example.text.text) for example in shown)
        return [said.NearestExamples(tuple(e.id for e in shown), texts)] if shown else []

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


def _top_words(label: str, text: Text, spans: Sequence[Span]) -> Evidence:
    words = tuple(text.text[start:end] for start, end in spans)
    return said.TellingWords(label, words, spans=tuple(spans))
