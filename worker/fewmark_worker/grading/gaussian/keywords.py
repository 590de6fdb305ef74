"""Say which of a reference's key words an answer has, and which it lacks."""

import re
from collections.abc import Callable, Sequence

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.grading import LacksFromReference, SharesWithReference
from fewmark_worker.arrays import Floats
from fewmark_worker.grading.answers import ParsedAnswer
from fewmark_worker.text.forms import MAX_CHARACTERS, is_content, is_guessed, stem

_KEPT, _SHOWN = 10, 4


class Keywords:
    def __init__(
        self,
        references: Sequence[ParsedAnswer],
        weigh: Callable[[Sequence[str]], Floats],
        point: str,
    ) -> None:
        self._point = point
        self._references = [words for r in references if (words := _key_words(r, weigh))]
        patterns = {word: _pattern(word) for words in self._references for word in words}
        self._words = sorted(patterns, key=len, reverse=True)
        self._finder = re.compile("|".join(f"({patterns[w]})" for w in self._words), re.IGNORECASE)

    def compare(self, text: str, *, full_marks: bool) -> list[Evidence]:
        """With the nearest reference. What an answer lacks matters only if it lost marks."""
        if not self._references:
            return []
        matches = self._finder.finditer(text, 0, MAX_CHARACTERS)
        found = {self._words[(match.lastindex or 1) - 1]: match.span() for match in matches}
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


def _key_words(reference: ParsedAnswer, weigh: Callable[[Sequence[str]], Floats]) -> list[str]:
    """Weightiest first. A Han character by itself is seldom a word worth quoting."""
    distinct = [word for word in dict.fromkeys(reference.words) if not is_guessed(word)]
    words = [word for word in distinct if word[0].isdigit() or (is_content(word) and len(word) > 1)]
    weights = dict(zip(words, weigh(words), strict=True))
    return sorted(words, key=lambda word: -weights[word])[:_KEPT]


def _pattern(word: str) -> str:
    if word[0].isdigit():
        return rf"(?<![\d.]){re.escape(word)}(?!\.?\d)"
    if word.isascii():
        return rf"(?<![a-z]){stem(word)}[a-z]{{0,3}}(?![a-z])"
    return re.escape(word)
