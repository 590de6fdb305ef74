"""Hash texts into sets of terms: character n-grams, words and numeric values."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np

from fewmark_shared.language import Language
from fewmark_worker.arrays import Integers
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer

KINDS = GRAM, WORD, VALUE = range(3)

_GRAM_LENGTHS = {"zh": range(1, 3), "en": range(2, 5)}
_HASH_BITS = 30
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class HashedTerms:
    """Some texts' keys, each text's sorted, from one of `starts` to the next.

    A key's top bits are its kind.
    """

    starts: Integers
    keys: Integers


def terms_of(texts: Sequence[str], parser: AnswerParser) -> HashedTerms:
    answers = [parser.parse(text) for text in texts]
    if new := [answer for answer in answers if answer.terms is None]:
        _hash_terms(new, parser.language)
    keys = [np.zeros(0, np.uint32), *(a.terms for a in answers if a.terms is not None)]
    return HashedTerms(np.cumsum([*map(len, keys)]), np.concatenate(keys))


def _hash_terms(answers: Sequence[ParsedAnswer], language: Language) -> None:
    parts = [
        *_grams([answer.folded for answer in answers], language),
        _hashed([answer.words for answer in answers], WORD),
        _hashed([answer.values for answer in answers], VALUE),
    ]
    pairs = np.sort(np.concatenate(parts))
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    starts = np.searchsorted(pairs, np.arange(len(answers) + 1) << 32).tolist()
    for answer, (start, stop) in zip(answers, pairwise(starts), strict=True):
        answer.terms = pairs[start:stop].astype(np.uint32)


def keys_of(tokens: Sequence[str], kind: int) -> Integers:
    hashes = np.array([crc32(token.encode(errors="surrogatepass")) for token in tokens], np.int64)
    return kind << _HASH_BITS | hashes >> (32 - _HASH_BITS)


def kind_of(keys: Integers) -> Integers:
    return keys >> _HASH_BITS


def _grams(folded: Sequence[str], language: Language) -> list[Integers]:
    """Roll a hash along all the texts at once, and keep what lies within one of them."""
    joined = "".join(f" {text} " for text in folded).encode("utf-32-le", "surrogatepass")
    characters = np.frombuffer(joined, np.uint32)
    rows = np.repeat(np.arange(len(folded)), [len(text) + 2 for text in folded])
    hashes, grams = np.zeros(len(rows), np.uint64), []
    for length in range(1, _GRAM_LENGTHS[language].stop):
        last = characters[length - 1 :]
        hashes = (hashes[: len(last)] + last) * _MIXER
        hashes ^= hashes >> np.uint64(29)
        if length in _GRAM_LENGTHS[language]:
            first = rows[: len(last)]
            keys = (hashes >> np.uint64(64 - _HASH_BITS)).astype(np.int64)
            grams.append((first << 32 | keys)[first == rows[length - 1 :]])
    return grams


def _hashed(tokens: Sequence[Collection[str]], kind: int) -> Integers:
    rows = np.repeat(np.arange(len(tokens)), [len(some) for some in tokens])
    return rows << 32 | keys_of([token for some in tokens for token in some], kind)
