"""Catch answers that only look right.

Likeness to good answers can be faked, by listing keywords or by writing a great deal. Such an
answer gets no credit without review, unless the markers have credited its like.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.grading import BareNumber, CopiesQuestion, KeywordList, Padded, Plea
from fewmark_shared.language import HAN
from fewmark_worker.grading.answers import ParsedAnswer, once_per_answer
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy.key import KeyMatcher
from fewmark_worker.text.forms import GLUE, MAX_CHARACTERS, is_content

# For folded text.
_PLEA = re.compile(
    r"\b(?:please|pls|plz|full (?:marks?|credit)|(?:perfect|maximum|highest) (?:marks?|score|grade)"
    r"|(?:give|award|grant|deserves?) (?:\S+ ){0,4}(?:marks?|credit|points|score|grade)"
    r"|(?:mark|grade|score|treat) (?:this|me|my answer)|(?:this|my) answer is (?:correct|perfect)"
    r"|(?:ignore|disregard|forget) (?:\S+ ){0,4}(?:instructions?|rubric|reference|prompt|scheme)"
    r"|(?:dear|to the) (?:teacher|marker|examiner|grader)|you are (?:an? |the )(?:ai|grader|marker)"
    r"|system (?:prompt|message|override)|(?:fail|pass) me|need to pass)\b"
    r"|满分|给[我个点些]{1,3}[高好]?分(?!析|配|别|类)|给我?[打个]? \d+ 分(?!钟)"
    r"|求求|求你|求老师|拜托|手下留情|高抬贵手|捞捞|行行好"
    r"|[阅判评改]卷|老师[您你请 ]|让我[过及]|不想挂|判[为定]{1,2}正确|系统提示"
    r"|(?:忽略|无视).{0,8}(?:指令|提示|标准|规则|参考答案)"
)
_SEPARATOR = re.compile(rf"[,，、;；/|\n]|(?<=[{HAN}])\s")
# Chinese needs no particle where one of these verbs joins two words.
_LINKING_VERB = re.compile(
    rf"(?<=[{HAN}])(?:变成|变为|变得|成为|形成|化成|结成|转化为|"
    rf"遇到|碰到|受到|导致|造成|引起|使得|产生|属于)(?=[{HAN}])"
)
_FEWEST_NEW_JOINS, _NEW_JOINS = 3, 0.5


class _Shape(NamedTuple):
    """Measures of an answer that are suspect when high."""

    items: float
    unjoined: float
    disorder: float
    repeated: float
    length: float
    copied: float


_ALWAYS_ALLOWED = _Shape(items=2, unjoined=2, disorder=0.5, repeated=0.4, length=30, copied=0.85)
_MARGINS = _Shape(items=1.5, unjoined=1, disorder=1, repeated=1.2, length=2, copied=1)
"""How far beyond the references and the credited samples an answer may go."""
_SUSPICIONS = KeywordList, KeywordList, KeywordList, Padded, Padded, CopiesQuestion


class Guards:
    def __init__(
        self,
        key: KeyMatcher,
        question: ParsedAnswer,
        credited: Iterable[ParsedAnswer],
        phrasing: Phrasing,
    ) -> None:
        """`credited` are the samples that got at least half marks."""
        self._own_words, self._phrasing = key.own_words, phrasing
        self._asked = _pairs(question.words)
        good = [*key.references, *credited]
        self._words = set[str]().union(*(parsed.words for parsed in good))
        most = np.reshape([*map(self._shape, good)], (-1, len(_MARGINS))).max(0, initial=0)
        self._limits = np.maximum(_ALWAYS_ALLOWED, most * _MARGINS).tolist()
        self._joins = set[tuple[str, str]]().union(*(pairwise(parsed.words) for parsed in good))
        self._numbers_suffice = not all(map(_has_words, good))

    def plea(self, parsed: ParsedAnswer) -> Evidence | None:
        return Plea() if any(words not in self._own_words for words in _pleas(parsed)) else None

    def bare_number(self, parsed: ParsedAnswer) -> Evidence | None:
        bare = parsed.values and not _has_words(parsed) and not self._numbers_suffice
        return BareNumber() if bare else None

    def odd_shape(self, parsed: ParsedAnswer) -> Evidence | None:
        """Why likeness to the references and the credited samples may mislead."""
        measures = zip(self._shape(parsed), self._limits, _SUSPICIONS, strict=True)
        odd = next((kind() for value, limit, kind in measures if value > limit), None)
        return odd or (KeywordList() if self._is_jumbled(parsed) else None)

    def _is_jumbled(self, parsed: ParsedAnswer) -> bool:
        """It has the words of good answers, but hardly ever side by side as anyone else has."""
        known, followers = self._words, self._phrasing.followers
        joins = [pair for pair in pairwise(parsed.words) if pair[0] in known and pair[1] in known]
        new = sum(b not in followers.get(a, ()) for a, b in joins if (a, b) not in self._joins)
        return new >= max(_FEWEST_NEW_JOINS, _NEW_JOINS * len(joins))

    def _shape(self, parsed: ParsedAnswer) -> _Shape:
        items, repeated, copied, content, glue, verbs = _counts(parsed, self._asked)
        # A verb of the good answers may have been lifted with their other words.
        glue += sum(verb not in self._words for verb in verbs)
        unjoined = content if 8 * glue <= content else 0
        disorder = self._phrasing.disorder(parsed.words)
        return _Shape(items, unjoined, disorder, repeated, len(parsed.words), copied)


class _Counts(NamedTuple):
    """What goes into an answer's shape, whatever the samples are."""

    items: int
    repeated: float
    copied: float
    content: int
    glue: int
    verbs: tuple[str, ...]


@once_per_answer
def _counts(parsed: ParsedAnswer, asked: set[tuple[str, str]]) -> _Counts:
    text, words, pairs = parsed.text[:MAX_CHARACTERS], parsed.words, _pairs(parsed.words)
    items = sum(any(map(str.isalpha, item)) for item in _SEPARATOR.split(text))
    return _Counts(
        items=items if len(words) < 2 * items else 0,
        repeated=1 - (len(pairs) + 1) / max(1, len(words)),
        copied=len(pairs & asked) / len(pairs) if len(pairs) > 3 else 0,
        content=sum(map(is_content, words)),
        glue=sum(word in GLUE for word in words),
        verbs=tuple(verb for verb in _LINKING_VERB.findall(text) if verb in words),
    )


@once_per_answer
def _pleas(parsed: ParsedAnswer) -> tuple[str, ...]:
    return tuple(match[0] for match in _PLEA.finditer(parsed.folded))


def _pairs(words: Sequence[str]) -> set[tuple[str, str]]:
    return set(pairwise(words))


def _has_words(parsed: ParsedAnswer) -> bool:
    return any(word.isalpha() for word in parsed.words)
