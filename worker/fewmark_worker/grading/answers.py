"""Parse each text once: its words, what the checks make of it, and its encoding."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from functools import cached_property, wraps
from sys import getsizeof
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from fewmark_shared.language import Language
from fewmark_shared.options import Pretrained
from fewmark_worker.arithmetic import values
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.grading.sentences import Passage, SentenceMatching, passages, sentences_of
from fewmark_worker.keys import AnswerKey
from fewmark_worker.runtime.encoder import Encoder
from fewmark_worker.runtime.models import Models
from fewmark_worker.text.forms import MAX_CHARACTERS, copy_key, fold, negations, words_of

T = TypeVar("T")
P = ParamSpec("P")

_BYTES_OF_A_PARSE, _BYTES_OF_A_POINT, _BYTES_OF_A_PASSAGE = 2500, 600, 2200
_BYTES_OF_A_CHARACTER = {"en": 30, "zh": 80}
"""Measured, with all that a fit adds to a parse."""


class ParsedAnswer:
    """`values` are the numbers that it states. For a rubric, `check` finds its `passages`.

    A worker keeps it between fits, so it holds nothing that depends on a sample or another answer.
    """

    def __init__(self, text: str, key: AnswerKey) -> None:
        self.text, self.folded, self._key = text, fold(text), key
        self.words, self.values = words_of(self.folded), values(text)
        self.passages: Sequence[Passage] = ()
        self.has_cut_sentence = False
        self.terms: Integers | None = None
        """Its hashed terms, once the lexical model has asked for them."""
        self.derived: dict[Hashable, Any] = {}

    @property
    def squeezed(self) -> str:
        """The same for two answers that differ only in case, spacing or punctuation."""
        return self.folded.replace(" ", "")

    @cached_property
    def copy_key(self) -> str:
        return copy_key(self.text)

    @cached_property
    def word_set(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def negations(self) -> int:
        return negations(self.folded)

    @cached_property
    def checks(self) -> tuple[CheckResult, ...]:
        """A result for each point."""
        return self._key.judge(self.text)

    @cached_property
    def pieces(self) -> list[str]:
        """For each point, the text of its part, or else all of it."""
        return self._key.pieces(self.text)


def once_per_answer(
    derive: Callable[Concatenate[ParsedAnswer, P], T],
) -> Callable[Concatenate[ParsedAnswer, P], T]:
    """Keep a function's result with the answer. Its other arguments must follow from the key."""

    @wraps(derive)
    def kept(parsed: ParsedAnswer, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if derive not in parsed.derived:
            parsed.derived[derive] = derive(parsed, *args, **kwargs)
        found: T = parsed.derived[derive]
        return found

    return kept


class AnswerParser:
    """It holds all that it has met, so it lives for one fit or one call of `apply`.

    The next finds the parses in `Models.parses`, as far as they fit there.
    """

    def __init__(
        self,
        key: AnswerKey,
        language: Language,
        models: Models,
        sentences: SentenceMatching | None = None,
    ) -> None:
        self.key, self.language, self.models, self.sentences = key, language, models, sentences
        self._word_vectors: dict[str, Floats] = {}
        self._parsed: dict[str, ParsedAnswer] = {}
        self._vectors: dict[str, Floats] = {}
        self._cut: set[str] = set()

    @property
    def by_sentence(self) -> bool:
        return bool(self.sentences and self.sentences.learnt_from)

    def matching(self, sentences: SentenceMatching) -> "AnswerParser":
        """It shares this one's vectors, and its parses if they have the same passages."""
        other = copy(self)
        other.sentences = sentences
        if other._scope != self._scope:
            other._parsed = {}
        return other

    def parse(self, text: str) -> ParsedAnswer:
        if (parsed := self._parsed.get(text)) is None:
            name = self._scope, text
            if (parsed := self.models.parses.get(name)) is None:
                parsed = ParsedAnswer(text, self.key)
                self.models.parses.add(name, parsed, self._bytes_of(text))
            self._parsed[text] = parsed
        return parsed

    @property
    def _scope(self) -> Hashable:
        """All that a parse depends on, besides its text."""
        encoder = self.sentences and (self.sentences.encoder, self.models.int8)
        return self.key.question, self.key.has_parts, self.language, encoder

    def _bytes_of(self, text: str) -> int:
        by_point = _BYTES_OF_A_POINT + _BYTES_OF_A_PASSAGE * bool(self.sentences)
        by_text = min(len(text), MAX_CHARACTERS) * _BYTES_OF_A_CHARACTER[self.language]
        return _BYTES_OF_A_PARSE + 2 * getsizeof(text) + by_text + by_point * len(self.key.prose)

    def check(self, texts: Sequence[str]) -> list[ParsedAnswer]:
        """The arithmetic rules keep only their latest parses, so each text is checked at once."""
        answers = [parsed for parsed in map(self.parse, texts) if parsed.checks]
        if self.sentences and (new := [parsed for parsed in answers if not parsed.passages]):
            self._find_passages(new, self.sentences.encoder)
        return answers

    def by_point(self, texts: Sequence[str]) -> list[Sequence[str]]:
        """For each point, what it is marked by in each text: its part, its sentences, or all."""
        points = range(len(self.key.prose))
        if self.by_sentence:
            answers = self.check(texts)
            return [[parsed.passages[point].text for parsed in answers] for point in points]
        if self.key.has_parts:
            return [[self.parse(text).pieces[point] for text in texts] for point in points]
        return [texts] * len(points)

    def judge(self, text: str) -> tuple[CheckResult, ...]:
        return self.parse(text).checks

    def vectors(self, texts: Sequence[str], encoder: Pretrained) -> Floats:
        """A row for each of at least one text, in the half precision that artifacts keep."""
        if new := [(self, text) for text in dict.fromkeys(texts) if text not in self._vectors]:
            self.encode(new, encoder)
        return np.array([self._vectors[text] for text in texts])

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

    def word_vectors(self, words: Sequence[str], encoder: Pretrained) -> Floats:
        """A row for each of at least one word, read by itself."""
        if new := [word for word in words if word not in self._word_vectors]:
            encoded = Encoder.warm(self.models, encoder).encode(new)
            self._word_vectors.update(zip(new, encoded.vectors, strict=True))
        return np.array([self._word_vectors[word] for word in words])

    def _find_passages(self, answers: Sequence[ParsedAnswer], encoder: Pretrained) -> None:
        spans = [sentences_of(parsed.text) for parsed in answers]
        said = [[a.text[slice(*s)] for s in own] for a, own in zip(answers, spans, strict=True)]
        points = zip(self.key.question.points, self.key.prose, strict=True)
        groups = [*said, *(point.references if prose else () for point, prose in points)]
        vectors = self.vectors([text for group in groups for text in group], encoder)
        found = np.split(vectors.astype(np.float32), np.cumsum([*map(len, groups)])[:-1])
        for parsed, own, texts, rows in zip(answers, spans, said, found, strict=False):
            parsed.passages = passages(parsed.text, own, rows, found[len(answers) :])
            parsed.has_cut_sentence = not self._cut.isdisjoint(texts)

    def _prose(self, text: str) -> str:
        """Less the parts that checks settle."""
        if self.key.has_parts:
            pairs = zip(self.parse(text).pieces, self.key.prose, strict=True)
            text = "\n".join(dict.fromkeys(piece for piece, prose in pairs if prose)) or text
        return text[:MAX_CHARACTERS]

    def was_cut(self, text: str) -> bool:
        return text in self._cut or self.parse(text).has_cut_sentence
