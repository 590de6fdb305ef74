"""Texts as weighted bags of words and parts of words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from fewmark_shared.evidence import Span
from fewmark_shared.language import HAN
from fewmark_worker.arrays import Floats
from fewmark_worker.classification.core.words import is_distinctive, word_spans

LONGEST_TEXT = 10_000
"""In characters. No model that fewmark runs reads further."""
_MOST_TERMS = 30_000
_STEM = 5
_WORDS_SHOWN = 3


@dataclass(frozen=True)
class Segmented:
    """A text's words, and for each the terms that stand for it."""

    text: str
    spans: list[Span]
    terms: list[tuple[str, ...]]

    @classmethod
    def of(cls, text: str) -> "Segmented":
        spans = word_spans(text[:LONGEST_TEXT])
        return cls(text, spans, [_terms(text[start:end].lower()) for start, end in spans])


@dataclass(frozen=True)
class TfIdf:
    """The terms, the commonest first, and their inverse document frequencies."""

    terms: tuple[str, ...]
    idf: Floats

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    @classmethod
    def of(cls, texts: Sequence[Segmented]) -> "TfIdf":
        found = Counter(term for text in texts for term in set().union(*text.terms))
        terms = sorted(found, key=lambda term: (-found[term], term))[:_MOST_TERMS]
        counts = np.array([found[term] for term in terms], np.float32)
        return cls(tuple(terms), 1 + np.log((1 + len(texts)) / (1 + counts)))

    def bags(self, texts: Sequence[Segmented]) -> csr_array:
        """A row of unit length for each text."""
        rows = [
            sorted({self._columns[t] for own in text.terms for t in own if t in self._columns})
            for text in texts
        ]
        columns = np.array([column for row in rows for column in row], np.int32)
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        shape = len(rows), len(self.terms)
        return normalize(csr_array((self.idf[columns], columns, starts), shape))

    def known_share(self, text: Segmented) -> float:
        """Of the text's words, those that a bag has any term for."""
        known = sum(any(term in self._columns for term in own) for own in text.terms)
        return known / max(1, len(text.terms))

    def top_words(self, text: Segmented, weights: Floats, label: int, other: int) -> list[Span]:
        """The words that a linear model with these `weights` counts most for one label."""
        gains: dict[str, tuple[float, Span]] = {}
        for span, terms in zip(text.spans, text.terms, strict=True):
            word = text.text[span[0] : span[1]]
            if is_distinctive(word):
                columns = (self._columns.get(term, len(weights)) for term in terms)
                gain = sum(
                    self.idf[column] * (weights[column, label] - weights[column, other])
                    for column in columns
                    if column < len(weights)
                )
                gains.setdefault(word.lower(), (float(gain), span))
        best = sorted(gains.values(), reverse=True)[:_WORDS_SHOWN]
        return [span for gain, span in best if gain > max(0, best[0][0] / 4)]


def _terms(word: str) -> tuple[str, ...]:
    """Characters carry meaning in Chinese, as the start of a word does in English."""
    if HAN[0] <= word[0] <= HAN[-1]:
        return tuple(dict.fromkeys([word, *word]))
    return (word, word[:_STEM]) if len(word) > _STEM else (word,)
