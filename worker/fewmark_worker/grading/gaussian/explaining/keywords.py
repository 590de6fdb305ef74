"""Say which of a reference's key words an answer has, and which it lacks."""

import re
from collections.abc import Callable, Iterator, Sequence

from fewmark_shared.evidence import Evidence, Span
from fewmark_shared.evidence.grading import LacksFromReference, SharesWithReference
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.answers import ParsedAnswer
from fewmark_worker.text.forms import MAX_CHARACTERS, is_content, is_guessed, stem

_KEPT, _SHOWN = 10, 4
_NUMBER = re.compile(r"(?<![\d.])"), re.compile(r"(?!\.?\d)")
_STEM = re.compile("(?<![a-z])"), re.compile("[a-z]{0,3}(?![a-z])")
_ANYWHERE = re.compile(""), re.compile("")
"""Each has what must hold where a key word starts, and what must follow it."""


class Keywords:
    def __init__(
        self,
        references: Sequence[ParsedAnswer],
        weigh: Callable[[Sequence[str]], Floats],
        point: str,
    ) -> None:
        self._point = point
        self._references = [words for r in references if (words := _key_words(r, weigh))]
        distinct = dict.fromkeys(word for words in self._references for word in words)
        self._words = sorted(distinct, key=len, reverse=True)

    def compare(self, text: str, *, full_marks: bool) -> list[Evidence]:
        """With the nearest reference. What an answer lacks matters only if it lost marks."""
        if not self._references:
            return []
        found = self._find(text)
        words = max(self._references, key=lambda words: len(found.keys() & words) / len(words))
        shared = tuple(word for word in words if word in found)[:_SHOWN]
        lacking = tuple(word for word in words if word not in found)[:_SHOWN]
        evidence: list[Evidence] = []
        if shared:
            spans = tuple(sorted(found[word] for word in shared))
            evidence.append(SharesWithReference(shared, point=self._point, spans=spans))
        if lacking and not full_marks:
            evidence.append(LacksFromReference(lacking, point=self._point))
        return evidence

    def _find(self, text: str) -> dict[str, Span]:
        """Where each key word last stands. Of two that overlap, the first or the longer counts."""
        lower = text[:MAX_CHARACTERS].replace("İ", "I").lower()  # It alone would grow longer.
        spans = ((span, word) for word in self._words for span in _spans(word, lower))
        found, done = {}, 0
        for span, word in sorted(spans, key=lambda each: each[0][0]):
            if span[0] >= done:
                found[word], done = span, span[1]
        return found


def _key_words(reference: ParsedAnswer, weigh: Callable[[Sequence[str]], Floats]) -> list[str]:
    """Weightiest first. A Han character by itself is seldom a word worth quoting."""
    distinct = [word for word in dict.fromkeys(reference.words) if not is_guessed(word)]
    words = [word for word in distinct if word[0].isdigit() or (is_content(word) and len(word) > 1)]
    weights = dict(zip(words, weigh(words), strict=True))
    return sorted(words, key=lambda word: -weights[word])[:_KEPT]


def _spans(word: str, text: str) -> Iterator[Span]:
    """Compiling a pattern for the word would take longer than marking a few answers."""
    root = stem(word)
    start = text.find(root)
    while start >= 0:
        before, after = _NUMBER if word[0].isdigit() else _STEM if word.isascii() else _ANYWHERE
        if before.match(text, start) and (rest := after.match(text, start + len(root))):
            yield start, rest.end()
        start = text.find(root, start + 1)
