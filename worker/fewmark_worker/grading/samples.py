"""Merge the samples that are copies of one answer."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from msgspec import Struct

from fewmark_shared.records import HumanMark
from fewmark_worker.method import Sample
from fewmark_worker.text.forms import copy_key

MAX_STUDIED = 1200
"""A process costs the cube of its samples. Those beyond this many only mark their own copies."""


class MarkedAnswer(Struct, frozen=True, array_like=True):
    """One distinct answer that people marked.

    `votes` is how many of the marks for its copies were `score`, and `support` their share.
    """

    id: str
    text: str
    score: float
    points: tuple[float | None, ...]
    support: float
    votes: int = 1


def distinct(
    samples: Iterable[Sample[HumanMark]],
    seed: int,
    differ: Callable[[str, str], bool] = lambda _one, _other: False,
) -> list[MarkedAnswer]:
    """In a seeded random order. Blank answers teach nothing, so they are left out.

    Texts that are typed alike are no copies if they `differ`.
    """
    copies: dict[str, list[Sample[HumanMark]]] = defaultdict(list)
    for sample in sorted(samples, key=lambda sample: sample.id):
        if (text := sample.text.text).strip():
            key = copy_key(text)
            while key in copies and differ(copies[key][0].text.text, text):
                key += " "  # No text's own key ends so.
            copies[key].append(sample)
    return [_merge(copies[key]) for key in shuffled(copies, seed)]


def shuffled(texts: Iterable[str], seed: int) -> list[str]:
    """An order that owes nothing to the order given."""

    def rank(text: str) -> bytes:
        return hashlib.blake2b(f"{seed}:{text}".encode(errors="surrogatepass")).digest()

    return sorted(texts, key=rank)


def _merge(copies: list[Sample[HumanMark]]) -> MarkedAnswer:
    votes = Counter(sample.human.score for sample in copies)
    score = max(votes, key=lambda score: (votes[score], score))
    fullest = max(
        (sample for sample in copies if sample.human.score == score),
        key=lambda sample: sum(mark is not None for mark in sample.human.points),
    )
    support = votes[score] / len(copies)
    return MarkedAnswer(
        fullest.id, fullest.text.text, score, fullest.human.points, support, votes[score]
    )
