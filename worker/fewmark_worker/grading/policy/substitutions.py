"""Find a word that stands where answers of some mark have another.

Texts are compared by their keywords, so a word's neighbours are the nearest that carry meaning.
Swapped roles, as in "the moon blocks the sun", show as two such words.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from itertools import chain, pairwise
from typing import NamedTuple

from fewmark_worker.grading import constants
from fewmark_worker.grading.policy.wording import opposites

Keywords = Sequence[str]

_EDGE = ""
"""Stands before a text's first word, and after its last."""
_NONE = frozenset[str]()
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
        users = Counter(chain.from_iterable(map(set, texts)))
        self.words = frozenset(users)
        self._essential = {
            w for w, count in users.items() if count >= constants.ESSENTIAL * len(texts)
        }
        self._key_words = set(filter(_is_word, self._essential.union(*references)))
        self._essential &= self._key_words
        self._pairs = set(chain.from_iterable(map(pairwise, texts)))
        self._slots = set(chain.from_iterable(map(_slots, texts)))
        self._between: dict[tuple[str, str], list[tuple[str, Keywords]]] = defaultdict(list)
        """For two neighbours, each key word met between them, with the text that has it there."""
        for text in texts:
            for left, word, right in _slots(text):
                if word in self._key_words:
                    self._between[left, right].append((word, text))
        self._beside_essential = {
            word for pair in self._pairs if not self._essential.isdisjoint(pair) for word in pair
        }
        self._opposites: dict[str, set[str]] = defaultdict(set)
        for word in self._key_words:
            for opposite in opposites(word):
                self._opposites[opposite].add(word)

    def substitutions(self, text: Keywords) -> Iterator[Substitution]:
        """Each word that takes a key word's place, where none of these texts has it there."""
        for place, slot in enumerate(_slots(text)):
            left, word, right = slot
            passive = self._made_passive(text, place) if word in _PASSIVE else _NONE
            may_displace = slot not in self._slots and (
                (left, right) in self._between
                or left in self._beside_essential
                or right in self._beside_essential
                or word in self._opposites
                or not self._key_words.isdisjoint(opposites(word))
            )
            if may_displace or passive:
                displaced = self._displaced(*slot, text) if may_displace else _NONE
                for expected in sorted((displaced | passive) & self._key_words):
                    opposed = expected in opposites(word) or word in opposites(expected)
                    yield Substitution(place, expected, opposed or expected in passive)

    def _displaced(self, left: str, word: str, right: str, text: Keywords) -> AbstractSet[str]:
        pairs, between = self._pairs, self._between.get((left, right), ())
        if (left, word) in pairs or not _is_word(word):
            return _NONE
        opposed = opposites(word).union(self._opposites.get(word, ()))
        if (word, right) in pairs:
            return {other for other in opposed if (left, other) in pairs}

        def fits(other: str) -> bool:
            return (left, other) in pairs or (other, right) in pairs

        opposed_here = set(filter(fits, opposed))
        if word in self.words:
            # Two words of one right answer play different parts: neither stands for the other.
            return opposed_here | {other for other, company in between if word in company}
        rivals = {other for other, _ in between}.union(filter(fits, self._essential))
        # Chinese is not always split alike: 更大 still holds 大.
        rivals = {other for other in rivals if other.isascii() or other not in word}
        return opposed_here | (rivals | opposed).difference(text)

    def _made_passive(self, text: Keywords, place: int) -> AbstractSet[str]:
        """As in "A is blocked by B" for "A blocks B", or 甲被乙挡住 for 甲挡住乙."""
        if not place or (text[place - 1], text[place]) in self._pairs:
            return _NONE
        after = text[place + _PASSIVE[text[place]] :][:1]
        return {word for word in after if (text[place - 1], word) in self._pairs}


def _slots(text: Keywords) -> Iterator[tuple[str, str, str]]:
    return zip((_EDGE, *text), text, (*text[1:], _EDGE), strict=False)


def _is_word(token: str) -> bool:
    """Numbers and their operators are for the rules to judge."""
    return token.isalpha() or token in "<>≤≥↑↓"
