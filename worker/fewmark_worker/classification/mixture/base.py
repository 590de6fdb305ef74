"""What applying any version of the default method takes: reading texts, and giving reasons."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from fewmark_shared.evidence import Evidence, Span
from fewmark_shared.evidence import classification as said
from fewmark_shared.evidence.general import Blank, Cut
from fewmark_shared.records import Labelling, LabelSet, Text
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.classification.core.languages import emoji_in_words
from fewmark_worker.classification.core.legibility import illegible
from fewmark_worker.classification.core.templates import elided
from fewmark_worker.classification.mixture.features import views
from fewmark_worker.classification.mixture.features.bag_of_words import LONGEST_TEXT, Segmented
from fewmark_worker.classification.mixture.features.views import Encodings
from fewmark_worker.classification.mixture.state import PoolState
from fewmark_worker.method import Context

_TEXTS_AT_ONCE = 4096
_EXAMPLES_SHOWN = 2


class PoolModel(ABC):
    def __init__(self, state: PoolState, context: Context) -> None:
        self._pool, self._context = state, context
        self._example_points = state.index.points[len(state.index.points) - len(state.examples) :]

    def apply(self, subject: LabelSet, texts: Sequence[Text]) -> list[Labelling]:
        state, blank = self._pool, Labelling(self._pool.catch_all, 0.0, True, (Blank(),))
        written = [text for text in dict.fromkeys(texts) if text.text.strip()]
        found: dict[Text, Labelling] = {}
        for start in range(0, len(written), _TEXTS_AT_ONCE):
            segmented = {t: Segmented.of(t.text) for t in written[start : start + _TEXTS_AT_ONCE]}
            found |= self._label_quickly(segmented)
            if rest := [text for text in segmented if text not in found]:
                language, models = state.emoji_in, self._context.models
                read = [emoji_in_words(t.text, language) if language else t.text for t in rest]
                encodings = views.encode_views(models, state.views, state.label_vectors, read)
                found |= self.label_in_full(rest, [segmented[text] for text in rest], encodings)
        return [found.get(text, blank) for text in texts]

    @abstractmethod
    def label_in_full(
        self, texts: Sequence[Text], segmented: Sequence[Segmented], encodings: Encodings
    ) -> dict[Text, Labelling]: ...

    def _label_quickly(self, segmented: dict[Text, Segmented]) -> dict[Text, Labelling]:
        return {}

    def _illegible(self, segmented: Iterable[Segmented]) -> list[Evidence | None]:
        known = views.alphabets(self._context.models, self._pool.views)
        emoji, english = bool(self._pool.emoji_in), views.know_only_english(self._pool.views)
        return [
            illegible(text.text, text.spans, known, reads_emoji=emoji, only_english=english)
            for text in segmented
        ]

    def _unread(self, segmented: Sequence[Segmented], cut: Flags) -> list[Evidence | None]:
        """Why the models have not read each text whole, if so."""
        return [
            Cut() if is_cut or len(text.text) > LONGEST_TEXT else doubt
            for text, is_cut, doubt in zip(segmented, cut, self._illegible(segmented), strict=True)
        ]

    def _of_examples(self, text: Text, point: Floats, among: Flags) -> list[Evidence]:
        """Those of these examples that lie nearest, and on the text's side of the space."""
        cosines = (self._example_points @ point) * among
        nearest = [i for i in np.argsort(-cosines)[: _EXAMPLES_SHOWN + 1] if cosines[i] > 0]
        examples = [e for i in nearest if (e := self._pool.examples[i]).text != text]
        shown = examples[:_EXAMPLES_SHOWN]
        texts = tuple(elided(example.text.text) for example in shown)
        return [said.NearestExamples(tuple(e.id for e in shown), texts)] if shown else []

    def _of_no_label(self, point: Floats, nearest: int) -> list[Evidence]:
        group = self._pool.groups.place(point) if self._pool.groups else []
        return [said.FitsNoLabel(self._pool.labels[nearest]), *group]


def telling_words(label: str, text: Text, spans: Sequence[Span]) -> list[Evidence]:
    words = tuple(text.text[start:end] for start, end in spans)
    return [said.TellingWords(label, words, spans=tuple(spans))] if spans else []
