"""Tell a sentence from the same words in no order, by how the batch joins its common words."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from msgspec import Struct

_COMMON_WORDS = 60
_FEWEST_USERS = 5
_FEWEST_JOINS = 4


class Phrasing(Struct, frozen=True):
    """For each common word, the common words that follow it in at least two answers."""

    followers: dict[str, frozenset[str]] = {}

    @classmethod
    def of(cls, answers: Sequence[Sequence[str]]) -> "Phrasing":
        users = Counter(chain.from_iterable(map(dict.fromkeys, answers)))
        common = [word for word, n in users.most_common(_COMMON_WORDS) if n >= _FEWEST_USERS]
        joins = Counter(chain.from_iterable(map(set, map(pairwise, answers))))
        return cls({a: frozenset(b for b in common if joins.get((a, b), 0) > 1) for a in common})

    def disorder(self, words: Sequence[str]) -> float:
        """Of the places where two common words meet, the share where no one else joins them."""
        known = self.followers
        odd = [b not in known[a] for a, b in pairwise(words) if a in known and b in known]
        return sum(odd) / len(odd) if len(odd) >= _FEWEST_JOINS else 0.0
