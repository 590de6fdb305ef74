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
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.classification.concepts import Mentioned
from fewmark_worker.classification.confidence import leads
from fewmark_worker.classification.lexicon import LONGEST_TEXT, Lexicon, Worded
from fewmark_worker.classification.version import Version
from fewmark_worker.classification.views import PromptView, Seen, alphabets, see
from fewmark_worker.method import Context
from fewmark_worker.prompting.confidence import margins
from fewmark_worker.prompting.knowledge import KnowledgeBase
from fewmark_worker.prompting.legibility import illegible
from fewmark_worker.prompting.neighbours import fingerprints, neighbours
from fewmark_worker.prompting.novelty import likeness
from fewmark_worker.prompting.templates import Template, elided, written_out

_TEXTS_AT_ONCE = 4096
_LONGEST_QUICK = 400
"""In characters. A longer text might be cut, which only the full model can tell."""
_LEAST_KNOWN = 0.75
"""Of a text's words. The quick model is blind to the others, which may be all that it is about."""
_EXAMPLES_SHOWN = 2
_SHARE_WORTH_NAMING = 0.1


@dataclass(frozen=True)
class Placed:
    """Texts as the full model sees them. `names` is by view, text and label."""

    worded: Sequence[Worded]
    points: Floats
    names: Floats
    mentioned: Mentioned
    neighbours: csr_array
    cut: Flags


class Classifier:
    def __init__(self, version: Version, context: Context) -> None:
        self._version, self._settings, self._context = version, version.settings, context
        self._lexicon = Lexicon(self._settings.terms, version.memory.rarity)
        self._word_weights = version.space.word_axes @ version.mixture.weights
        examples = self._settings.examples
        self._example_points = version.memory.points[len(version.memory.points) - len(examples) :]
        self._example_labels = np.array([example.human.label for example in examples], str)

    def apply(self, subject: LabelSet, texts: Sequence[Text]) -> list[Labelling]:
        labels, chances = self._settings.labels, self._version.mixture.chances
        blank = Labelling(labels[chances.mean(0).argmax()], 1 / len(labels), True, (Blank(),))
        written = [text for text in dict.fromkeys(texts) if text.text.strip()]
        found: dict[Text, Labelling] = {}
        for start in range(0, len(written), _TEXTS_AT_ONCE):
            worded = {t: Worded.of(t.text) for t in written[start : start + _TEXTS_AT_ONCE]}
            found |= self._quickly(worded)
            if rest := [text for text in worded if text not in found]:
                views, vectors = self._settings.views, self._version.names.by_view
                seen = see(self._context.models, views, vectors, [text.text for text in rest])
                found |= self.in_full(rest, [worded[text] for text in rest], seen)
        return [found.get(text, blank) for text in texts]

    def in_full(
        self, texts: Sequence[Text], worded: Sequence[Worded], seen: Seen
    ) -> dict[Text, Labelling]:
        version, base = self._version, KnowledgeBase.warm(self._context, self._settings.knowledge)
        places = version.space.place(seen.blocks, self._lexicon.bags(worded))
        points = normalize(places)
        placed = Placed(
            worded,
            points,
            version.names.each(seen.fits),
            Mentioned([base.mentions(text) for text in texts], self._settings.concepts),
            neighbours(points, fingerprints(texts), version.memory.points, version.memory.prints),
            seen.cut | [len(text.text) > LONGEST_TEXT for text in texts],
        )
        names = placed.names.sum(0)
        chances = version.mixture.chances_of(points, names, placed.mentioned, placed.neighbours)
        listed, doubts = self._doubts(placed, places)
        confidences = (self._settings.curve(leads(chances)) * listed).tolist()
        return {
            text: self._labelling(text, placed, row, chances[row], confidences[row], doubts[row])
            for row, text in enumerate(texts)
        }

    def _doubts(self, placed: Placed, places: Floats) -> tuple[Floats, list[Evidence | None]]:
        """Each text's chance of being of a listed kind, and what bars an automatic label."""
        unread = self._illegible(placed.worded)
        if (novelty := self._version.novelty) is None:
            return np.ones(len(unread), np.float32), unread
        alike = likeness(places, placed.neighbours, self._version.memory.points)
        listed = novelty.listed(placed.neighbours, alike)
        return listed, [a or b for a, b in zip(unread, novelty.doubts(listed, alike), strict=True)]

    def _illegible(self, worded: Iterable[Worded]) -> list[Evidence | None]:
        known = alphabets(self._context.models, self._settings.views)
        return [illegible(text.text, text.spans, known) for text in worded]

    def _quickly(self, worded: dict[Text, Worded]) -> dict[Text, Labelling]:
        """The pool's texts are left to the full model, as are those with an entity or a concept
        of their own: the first have been paid for, and the quick model cannot read the second."""
        if (gate := self._settings.gate) is None:
            return {}
        weights, found = self._version.memory.quick, {}
        scores = self._lexicon.bags(list(worded.values())) @ weights[:-1] + weights[-1]
        learnt = np.isin(fingerprints(list(worded)), self._version.memory.prints)
        clear = (margins(scores) >= gate.margin) & ~learnt
        clear &= [doubt is None for doubt in self._illegible(worded.values())]
        clear &= [self._lexicon.known_share(text) >= _LEAST_KNOWN for text in worded.values()]
        confidences = gate.curve(margins(scores))
        for row, text in enumerate(worded):
            if clear[row] and len(text.text) <= _LONGEST_QUICK and text == Text(text.text):
                best, second = _best_two(scores[row])
                label, confidence = self._settings.labels[best], float(confidences[row])
                if spans := self._lexicon.telling(worded[text], weights[:-1], best, second):
                    evidence = _telling(label, text, spans), said.QuickModel()
                    review = confidence < self._settings.threshold
                    found[text] = Labelling(label, confidence, review, evidence)
        return found

    def _labelling(
        self,
        text: Text,
        placed: Placed,
        row: int,
        chances: Floats,
        confidence: float,
        doubt: Evidence | None,
    ) -> Labelling:
        best, second = _best_two(chances)
        label = self._settings.labels[best]
        facts = placed.mentioned.facts(row, self._version.mixture.lifts, best)
        evidence = [fact.evidence for fact in facts]
        evidence += self._of_names(text, placed.names[:, row], best)
        if spans := self._lexicon.telling(placed.worded[row], self._word_weights, best, second):
            evidence.append(_telling(label, text, spans))
        evidence += self._of_examples(text, placed.points[row], label) or self._of_neighbours(
            placed.neighbours, row, best
        )
        doubt = Cut() if placed.cut[row] else doubt
        if isinstance(doubt, said.Unreadable | said.NoContent):
            confidence /= len(chances)  # No better than a guess.
        if review := doubt is not None or confidence < self._settings.threshold:
            evidence.append(doubt or said.RunnerUp(self._settings.labels[second]))
        entity, concept = (facts[0].mention.entity, facts[0].concept) if facts else ("", "")
        return Labelling(label, confidence, review, tuple(evidence), entity, concept)

    def _of_names(self, text: Text, names: Floats, best: int) -> list[Evidence]:
        """What the labels' names said, if they were listened to and chose this label."""
        label, first = self._settings.labels[best], self._settings.views[0]
        if not names.any():
            return []
        if isinstance(first, PromptView) and names[0].argmax() == best:
            prompt = Template.parse(first.template).fill(text.text)
            return [said.FilledPrompt(written_out(prompt, label))]
        return [said.LikeLabel(label)] if names.sum(0).argmax() == best else []

    def _of_examples(self, text: Text, point: Floats, label: str) -> list[Evidence]:
        """The label's examples that lie on the text's side of the space."""
        own = self._example_labels == label
        alike = (self._example_points @ point) * own
        nearest = [i for i in np.argsort(-alike)[: _EXAMPLES_SHOWN + 1] if alike[i] > 0]
        examples = [e for i in nearest if (e := self._settings.examples[i]).text != text]
        shown = examples[:_EXAMPLES_SHOWN]
        texts = tuple(elided(example.text.text) for example in shown)
        return [said.NearestExamples(tuple(e.id for e in shown), texts)] if shown else []

    def _of_neighbours(self, weights: csr_array, row: int, best: int) -> list[Evidence]:
        mixture = self._version.mixture
        nearest = weights.indices[weights.indptr[row] : weights.indptr[row + 1]]
        agreeing = int((mixture.chances[nearest].argmax(1) == best).sum())
        if not (agreeing and mixture.neighbours_share[0] > _SHARE_WORTH_NAMING):
            return []
        return [said.LikeOtherTexts(self._settings.labels[best], agreeing, len(nearest))]


def _best_two(scores: Floats) -> tuple[int, int]:
    best, second = np.argsort(-scores, kind="stable")[:2]
    return int(best), int(second)


def _telling(label: str, text: Text, spans: Sequence[Span]) -> Evidence:
    words = tuple(text.text[start:end] for start, end in spans)
    return said.TellingWords(label, words, spans=tuple(spans))
