"""Parse each text once: its words, what the checks make of it, and its encoding."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fewmark_shared.language import Language
from fewmark_shared.options import Pretrained
from fewmark_worker.arithmetic import values
from fewmark_worker.arrays import Floats
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.keys import AnswerKey
from fewmark_worker.runtime.encoder import Encoder
from fewmark_worker.runtime.models import Models
from fewmark_worker.text.forms import MAX_CHARACTERS, fold, words_of


class ParsedAnswer:
    """`values` are the numbers that it states."""

    def __init__(self, text: str, key: AnswerKey) -> None:
        self.text, self.folded, self._key = text, fold(text), key
        self.words, self.values = words_of(self.folded), values(text)

    @cached_property
    def checks(self) -> tuple[CheckResult, ...]:
        """A result for each point."""
        return self._key.judge(self.text)

    @cached_property
    def pieces(self) -> list[str]:
        """For each point, the text of its part, or else all of it."""
        return self._key.pieces(self.text)


class AnswerParser:
    """It caches all that it has parsed, so it lives for one fit or one call of `apply`."""

    def __init__(self, key: AnswerKey, language: Language, models: Models) -> None:
        self.key, self.language, self.models = key, language, models
        self._parsed: dict[str, ParsedAnswer] = {}
        self._vectors: dict[str, Floats] = {}
        self._cut: set[str] = set()

    def parse(self, text: str) -> ParsedAnswer:
        if text not in self._parsed:
            self._parsed[text] = ParsedAnswer(text, self.key)
        return self._parsed[text]

    def check(self, texts: Sequence[str]) -> list[ParsedAnswer]:
        """The arithmetic rules keep only their latest parses, so each text is checked at once."""
        return [parsed for parsed in map(self.parse, texts) if parsed.checks]

    def judge(self, text: str) -> tuple[CheckResult, ...]:
        return self.parse(text).checks

    def vectors(self, texts: Sequence[str], encoder: Pretrained) -> Floats:
        """A row for each of at least one text, in the half precision that artifacts keep."""
        if new := [(self, text) for text in dict.fromkeys(texts) if text not in self._vectors]:
            self.encode(new, encoder)
        return np.stack([self._vectors[text] for text in texts])

    @staticmethod
    def encode(requests: Sequence[tuple["AnswerParser", str]], encoder: Pretrained) -> None:
        """At least one text, each for a parser to keep, in one call of the encoder."""
        prose = [parser._prose(text) for parser, text in requests]
        encoded = Encoder.warm(requests[0][0].models, encoder).encode(prose)
        vectors = encoded.vectors.astype(np.float16)
        for (parser, text), vector, cut in zip(requests, vectors, encoded.cut, strict=True):
            parser._vectors[text] = vector
            if cut:
                parser._cut.add(text)

    def _prose(self, text: str) -> str:
        """Less the parts that checks settle."""
        if self.key.has_parts:
            pairs = zip(self.parse(text).pieces, self.key.prose, strict=True)
            text = "\n".join(dict.fromkeys(piece for piece, prose in pairs if prose)) or text
        return text[:MAX_CHARACTERS]

    def was_cut(self, text: str) -> bool:
        return text in self._cut
