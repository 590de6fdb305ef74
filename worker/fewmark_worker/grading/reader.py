"""Read each text once: its words, what the rules make of it, and its encoding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewmark_shared.language import Language
from fewmark_shared.options import Pretrained
from fewmark_worker.arithmetic import Rules, values
from fewmark_worker.arrays import Floats
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.grading.terms import Terms, terms_of
from fewmark_worker.runtime.encoder import Encoder
from fewmark_worker.runtime.models import Models
from fewmark_worker.text.forms import MAX_CHARACTERS, fold, words_of


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    folded: str
    words: Sequence[str]
    values: frozenset[str]
    checks: tuple[CheckResult, ...]


class Reader:
    """It remembers all that it has read, so it lives for one fit or one call of `apply`."""

    def __init__(self, rules: Rules, language: Language, models: Models) -> None:
        self.rules, self.language, self.models = rules, language, models
        self._readings: dict[str, Reading] = {}
        self._vectors: dict[str, Floats] = {}
        self._cut: set[str] = set()

    def read(self, text: str) -> Reading:
        if text not in self._readings:
            folded = fold(text)
            # The engine keeps its latest parses, so asking for both at once parses once.
            numbers, checks = values(text), self.rules.judge(text)
            self._readings[text] = Reading(text, folded, words_of(folded), numbers, checks)
        return self._readings[text]

    def judge(self, text: str) -> tuple[CheckResult, ...]:
        return self.read(text).checks

    def terms(self, texts: Sequence[str]) -> Terms:
        read = [self.read(text) for text in texts]
        folded, words = [r.folded for r in read], [r.words for r in read]
        return terms_of(folded, words, [r.values for r in read], self.language)

    def vectors(self, texts: Sequence[str], encoder: Pretrained) -> Floats:
        """A row for each of at least one text, in the half precision that artifacts keep."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            encoded = Encoder.warm(self.models, encoder).encode([t[:MAX_CHARACTERS] for t in new])
            self._vectors.update(zip(new, encoded.vectors.astype(np.float16), strict=True))
            self._cut.update(text for text, cut in zip(new, encoded.cut, strict=True) if cut)
        return np.stack([self._vectors[text] for text in texts])

    def was_cut(self, text: str) -> bool:
        return text in self._cut
