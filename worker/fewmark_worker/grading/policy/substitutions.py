"""Find a word that stands where answers of some mark have another.

Texts are compared by their keywords, so a word's neighbours are the nearest that carry meaning.
Swapped roles, as in "the moon blocks the sun", show as two such words.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fewmark_worker.grading import constants
from fewmark_worker.grading.policy.wording import opposites

Keywords = Sequence[str]

_EDGE = ""
"""Stands before a text's first word, and after its last."""
_PASSIVE = {"by": 1, "被": 2}
"""How far after each stands the word that would come next in the active voice."""


class Substitution(NamedTuple):
    """It `reverses` the meaning if the word is an opposite, or makes the sentence passive."""

    place: int
    expected: str
    reverses: bool


class Usage:
    """Which words some references and samples use, and beside which others."""

    def __init__(self, references: Sequence[Keywords], samples: Sequence[Keywords]) -> None:
        texts = [*references, *samples]
        users = Counter(word for text in texts for word in set(text))
        self.words = frozenset(users)
        self._essential = {
            w for w, count in users.items() if count >= constants.ESSENTIAL * len(texts)
        }
        self._key_words = self._essential.union(*references)
        self._after: dict[str, set[str]] = defaultdict(set)
        self._before: dict[str, set[str]] = defaultdict(set)
        self._between: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(dict)
        """For two neighbours, each word met between them, with all the words of its texts."""
        for text in texts:
            for left, word, right in _slots(text):
                self._after[left].add(word)
                self._before[right].add(word)
                self._between[left, right].setdefault(word, set()).update(text)
        self._opposites: dict[str, set[str]] = defaultdict(set)
        for word in self._key_words:
            for opposite in opposites(word):
                self._opposites[opposite].add(word)

    def substitutions(self, text: Keywords) -> Iterator[Substitution]:
        """Each word that takes a key word's place, where none of these texts has it there."""
        for place, slot in enumerate(_slots(text)):
            word, passive = text[place], self._made_passive(text, place)
            displaced = self._displaced(*slot, text) | passive
            for expected in sorted(filter(_is_word, displaced & self._key_words)):
                opposed = expected in opposites(word) or word in opposites(expected)
                yield Substitution(place, expected, opposed or expected in passive)

    def _displaced(self, left: str, word: str, right: str, text: Keywords) -> set[str]:
        between = self._between.get((left, right), {})
        if word in between or not _is_word(word):
            return set()
        after = self._after.get(left, set()) if left else set()
        before = self._before.get(right, set()) if right else set()
        opposed = self._opposites.get(word, set()) | opposites(word)
        if word in after or word in before:
            return set() if word in after else opposed & after
        opposed_here = opposed & (after | before)
        if word in self.words:
            # Two words of one right answer play different parts: neither stands for the other.
            return opposed_here | {other for other, company in between.items() if word in company}
        rivals = between.keys() | ((after | before) & self._essential)
        # Chinese is not always split alike: 更大 still holds 大.
        rivals = {other for other in rivals if other.isascii() or other not in word}
        return opposed_here | (rivals | opposed).difference(text)

    def _made_passive(self, text: Keywords, place: int) -> set[str]:
        """As in "A is blocked by B" for "A blocks B", or 甲被乙挡住 for 甲挡住乙."""
        skipped = _PASSIVE.get(text[place])
        after = self._after.get(text[place - 1], set()) if place and skipped else set()
        if not skipped or text[place] in after:
            return set()
        return after.intersection(text[place + skipped : place + skipped + 1])


def _slots(text: Keywords) -> Iterator[tuple[str, str, str]]:
    return zip((_EDGE, *text), text, (*text[1:], _EDGE), strict=False)


def _is_word(token: str) -> bool:
    """Numbers and their operators are for the rules to judge."""
    return token.isalpha() or token in "<>≤≥↑↓"
