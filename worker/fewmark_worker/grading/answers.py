"""Parse each text once: its words, what the checks make of it, and its encoding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewmark_shared.language import Language
from fewmark_shared.options import Pretrained
from fewmark_worker.arithmetic import Rules, values
from fewmark_worker.arrays import Floats
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.runtime.encoder import Encoder
from fewmark_worker.runtime.models import Models
from fewmark_worker.text.forms import MAX_CHARACTERS, fold, words_of


@dataclass(frozen=True, slots=True)
class ParsedAnswer:
    """`values` are the numbers that it states, and `checks` has a result for each point."""

    text: str
    folded: str
    words: Sequence[str]
    values: frozenset[str]
    checks: tuple[CheckResult, ...]


class AnswerParser:
    """It caches all that it has parsed, so it lives for one fit or one call of `apply`."""

    def __init__(self, rules: Rules, language: Language, models: Models) -> None:
        self.rules, self.language, self.models = rules, language, models
        self._parsed: dict[str, ParsedAnswer] = {}
        self._vectors: dict[str, Floats] = {}
        self._cut: set[str] = set()

    def parse(self, text: str) -> ParsedAnswer:
        if text not in self._parsed:
            folded = fold(text)
            # The engine keeps its latest parses, so asking for both at once parses once.
            numbers, checks = values(text), self.rules.judge(text)
            self._parsed[text] = ParsedAnswer(text, folded, words_of(folded), numbers, checks)
        return self._parsed[text]

    def judge(self, text: str) -> tuple[CheckResult, ...]:
        return self.parse(text).checks

    def vectors(self, texts: Sequence[str], encoder: Pretrained) -> Floats:
        """A row for each of at least one text, in the half precision that artifacts keep."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            encoded = Encoder.warm(self.models, encoder).encode([t[:MAX_CHARACTERS] for t in new])
            self._vectors.update(zip(new, encoded.vectors.astype(np.float16), strict=True))
            self._cut.update(text for text, cut in zip(new, encoded.cut, strict=True) if cut)
        return np.stack([self._vectors[text] for text in texts])

    def was_cut(self, text: str) -> bool:
        return text in self._cut
