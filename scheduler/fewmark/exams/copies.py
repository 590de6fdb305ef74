"""Find long answers that different students wrote in nearly the same words.

Answers are compared by their phrases: short runs of words, or of Chinese characters. A phrase of
the question or a reference, or one that many answers have, is no sign of copying.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from math import isqrt
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from scipy.sparse import coo_array, csr_array, triu
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction import FeatureHasher

from fewmark_shared.language import HAN

_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
_HAN = re.compile(f"[{HAN}]")


class _Scale(NamedTuple):
    phrase: int
    """Words or characters in a phrase."""
    long: int
    """How many unusual phrases two answers must share. Fewer finds more, and more by chance."""


# Set by reading the pairs that were listed among ASAP-SAS's and ADS's answers.
_ENGLISH, _CHINESE = _Scale(3, 20), _Scale(5, 35)
_ALIKE = 0.6
"""The share of their phrases that two copies have in common: about one word in twelve differs."""
_RING = range(5, 51)
"""A phrase is usual if more answers have it than the root of their count, within these bounds."""
_PROBES, _PROBES_SHARED = 12, 3
_ROWS_AT_ONCE = 5000


def possible_copies(
    answers: Sequence[tuple[str, str, str]], question: str, references: Iterable[str]
) -> list[list[str]]:
    """Groups of row ids, in input order. `answers` are one question's row ids, students and texts.

    A row with no student is taken for a student of its own.
    """
    if len(answers) < 2:
        return []
    texts = [text for _, _, text in answers]
    phrases = _phrase_matrix(_phrases(text, _scale(text)) for text in texts)
    given = [_phrases(text, s) for text in (question, *references) for s in (_ENGLISH, _CHINESE)]
    unusual = _unusual(phrases, _phrase_matrix(given).indices)

    def are_copies(one: int, other: int) -> bool:
        if answers[one][1] and answers[one][1] == answers[other][1]:
            return False
        shared, share = _overlap(unusual, one, other)
        is_long = shared >= _scale(texts[one]).long
        return is_long and min(share, _overlap(phrases, one, other)[1]) >= _ALIKE

    pairs = np.array([pair for pair in _candidates(unusual) if are_copies(*pair)], int)
    return [[answers[i][0] for i in group] for group in _joined(pairs.reshape(-1, 2), len(answers))]


def _scale(text: str) -> _Scale:
    return _CHINESE if _HAN.search(text) else _ENGLISH


def _phrases(text: str, scale: _Scale) -> Iterator[str]:
    tokens = _TOKEN.findall(normalize("NFKC", text).casefold())
    return map(" ".join, zip(*(tokens[i:] for i in range(scale.phrase)), strict=False))


def _phrase_matrix(texts: Iterable[Iterator[str]]) -> Any:
    """A row for each text, whose column indices are its phrases' hashes, in order."""
    return FeatureHasher(2**31 - 1, input_type="string", alternate_sign=False).transform(texts)


def _unusual(phrases: Any, given: Any) -> Any:
    """Without the `given` and the usual phrases, and with the rest numbered in order of hash."""
    hashes, columns, counts = np.unique(phrases.indices, return_inverse=True, return_counts=True)
    most = np.clip(isqrt(phrases.shape[0]), _RING[0], _RING[-1])
    kept = (counts <= most) & ~np.isin(hashes, given)
    shape = (phrases.shape[0], len(hashes))
    found = csr_array((kept[columns], columns, phrases.indptr.copy()), shape=shape)
    found.eliminate_zeros()
    return found


def _candidates(unusual: Any) -> Iterator[tuple[int, int]]:
    """Like answers nearly always share several of their least hashes, so only those are paired."""
    sizes = np.diff(unusual.indptr)
    rank = np.arange(unusual.nnz) - np.repeat(unusual.indptr[:-1], sizes)
    probes = unusual.astype(np.int8)
    probes.data[(rank >= _PROBES) | np.repeat(sizes < _ENGLISH.long, sizes)] = 0
    probes.eliminate_zeros()
    by_phrase = probes.T.tocsr()
    for start in range(0, len(sizes), _ROWS_AT_ONCE):
        shared = triu(probes[start : start + _ROWS_AT_ONCE] @ by_phrase, start + 1)
        enough = shared.data >= _PROBES_SHARED
        yield from zip(shared.row[enough] + start, shared.col[enough], strict=True)


def _overlap(matrix: Any, one: int, other: int) -> tuple[int, float]:
    """How many phrases two rows share, and what share that is of all that either has."""
    first, second = (matrix.indices[matrix.indptr[i] : matrix.indptr[i + 1]] for i in (one, other))
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return shared, shared / (len(first) + len(second) - shared)


def _joined(pairs: Any, count: int) -> Iterable[list[int]]:
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    _, group_of = connected_components(links, directed=False)
    groups: dict[int, list[int]] = {}
    for row in np.unique(pairs):
        groups.setdefault(group_of[row], []).append(row)
    return groups.values()
