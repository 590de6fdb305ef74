"""What the batch as a whole shows about wording.

Right answers resemble each other and the reference, while wrong ones are wrong in many ways. So
the unmarked answers tell which terms matter before anyone has marked one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from fewmark_shared.records import Question
from fewmark_worker.arrays import Flags, Floats, Integers
from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import AnswerParser, ParsedAnswer
from fewmark_worker.grading.lexical import prior
from fewmark_worker.grading.lexical.terms import (
    GRAM,
    KINDS,
    WORD,
    HashedTerms,
    keys_of,
    kind_of,
    terms_of,
)

_FAMILIAR = 3


class DocumentFrequencies(Struct, frozen=True):
    """In how many of `size` answers each term stands. Most that stand in one are only counted,
    by kind, in `rare`.
    """

    keys: Integers
    counts: Integers
    rare: Integers
    size: int

    @classmethod
    def of(cls, answers: HashedTerms, kept: HashedTerms) -> "DocumentFrequencies":
        met, counts = np.unique(answers.keys, return_counts=True)
        keys = np.union1d(met[counts > 1], kept.keys)
        places, found = _look_up(keys, met)
        tally = np.zeros(len(keys), np.uint16)
        tally[places[found]] = counts[found]
        rare = np.bincount(kind_of(met[~found]), minlength=3)
        return cls(keys, tally, rare, len(answers.starts) - 1)


@dataclass(frozen=True)
class Bag:
    """Which of the counted terms some texts hold, and by kind how many others."""

    held: csr_array
    unseen: Floats
    answers: Sequence[ParsedAnswer]


class TermStatistics:
    """Weights for terms, by how common they are in the batch and in the references."""

    def __init__(
        self, frequencies: DocumentFrequencies, question: Question, parser: AnswerParser
    ) -> None:
        self.frequencies, self._kinds = frequencies, kind_of(frequencies.keys)
        self._usage = frequencies.counts / max(1, frequencies.size)
        self._rarity = np.log((frequencies.size + 2) / (frequencies.counts + 0.5))
        asked = self.bag([question.text], parser).held.toarray()[0]
        self._discount = 1 - (1 - constants.ASKED_DISCOUNT) * asked
        self._references = [self.bag(point.references, parser) for point in question.points]
        self._recalls = [self._recall_weights(references) for references in self._references]
        grams = self._kinds == GRAM
        columns = (
            np.ones(len(grams)),
            shares(self._usage * self._rarity * grams),
            self._usage / np.linalg.norm(np.append(self._usage * grams, 1e-3)),
            frequencies.counts >= _FAMILIAR,
            asked / np.sqrt(asked @ grams + 1),
        )
        self._columns = np.column_stack(columns) * grams[:, None]

    def bag(self, texts: Sequence[str], parser: AnswerParser) -> Bag:
        terms = terms_of(texts, parser)
        places, found = _look_up(self.frequencies.keys, terms.keys)
        missed = np.flatnonzero(~found)
        lacking = np.searchsorted(missed, terms.starts)
        shape, kept = (len(texts), len(self.frequencies.keys)), places[found]
        held = csr_array((np.ones(len(kept)), kept, terms.starts - lacking), shape)
        rows = np.repeat(np.arange(len(texts)), np.diff(lacking))
        cells = rows * len(KINDS) + kind_of(terms.keys[missed])
        unseen = np.bincount(cells, minlength=len(texts) * len(KINDS)).reshape(-1, len(KINDS))
        return Bag(held, unseen.astype(np.float64), [parser.parse(text) for text in texts])

    def has_reference(self, point: int) -> bool:
        return any(reference.folded for reference in self._references[point].answers)

    def discrimination(self, batch: Bag, point: int) -> Floats:
        """How each term goes with a first guess at the merit of the batch's answers."""
        signals = self.signals(batch, point, np.zeros(len(self._usage)), prior.WORDING)
        weights = [prior.FIRST_GUESS.get(name, 0) for name in prior.WORDING]
        guess = prior.Standardiser.of(signals)(signals) @ weights
        together = batch.held.T @ ((guess - guess.mean()) / (guess.std() + 1e-6)) / len(guess)
        correlation: Floats = together / np.sqrt(self._usage * (1 - self._usage) + 0.02)
        return (correlation * (self.frequencies.counts > 1)).astype(np.float16)

    def signals(self, bag: Bag, point: int, discrimination: Floats, names: Iterable[str]) -> Floats:
        """A column for each of `names`, which `prior.WORDING` lists, about within 0..1."""
        known, consensus, central, familiar, asked = (bag.held @ self._columns).T
        grams = known + bag.unseen[:, GRAM] + 1
        by_grams, by_words = ((bag.held @ w).max(1, initial=0) for w in self._recalls[point])
        whole = np.zeros(len(grams), np.bool_)
        for reference in filter(None, (each.folded for each in self._references[point].answers)):
            whole[[f" {reference} " in f" {answer.folded} " for answer in bag.answers]] = True
        discrimination = discrimination.astype(np.float64)
        signals = {
            "reference_grams": by_grams,
            "reference_words": by_words,
            "whole_reference": whole,
            "consensus": consensus,
            "centrality": central / np.sqrt(grams),
            "familiarity": familiar / grams,
            "question": asked / np.sqrt(grams),
            "length": np.log(grams) / 5,
            "negation": [answer.negations > 0 for answer in bag.answers],
            "good_terms": bag.held @ shares(np.maximum(discrimination, 0) ** 3),
            "bad_terms": bag.held @ shares(np.maximum(-discrimination, 0)),
        }
        return np.column_stack([signals[name] for name in names])

    def features(self, bag: Bag, discrimination: Floats) -> tuple[csr_array, Floats, Floats]:
        """The `sparse`, `shift` and `unseen` of the process's inputs."""
        variances = self._usage * (1 - self._usage)
        spreads = np.bincount(self._kinds, variances * self._discount, len(KINDS))
        by_kind = prior.TERM_VARIANCES / (
            spreads + self.frequencies.rare / max(1, self.frequencies.size) + 2
        )
        told = np.square(discrimination, dtype=np.float64)
        weights = by_kind[self._kinds] * self._discount
        weights += prior.DISCRIMINATION_VARIANCE * told / (told @ variances + 0.1)
        held = bag.held
        sparse = csr_array((np.sqrt(weights)[held.indices], held.indices, held.indptr), held.shape)
        centre = weights * self._usage
        return sparse, held @ centre - centre @ self._usage / 2, bag.unseen @ by_kind

    def importance(self, words: Sequence[str], discrimination: Floats) -> Floats:
        """How much each of some words of a reference counts."""
        places, _ = _look_up(self.frequencies.keys, keys_of(words, WORD))
        importance: Floats = (np.maximum(discrimination[places], 0) + 0.1) * self._discount[places]
        return importance

    def _recall_weights(self, references: Bag) -> list[Floats]:
        """For n-grams and for words: a column for each reference, which sums to 1 over it."""
        weights = references.held.toarray() * self._rarity * self._discount**2
        return [shares(weights * (self._kinds == kind)).T for kind in (GRAM, WORD)]


def shares(weights: Floats) -> Floats:
    shares: Floats = weights / (weights.sum(-1, keepdims=True) + 1e-9)
    return shares


def _look_up(keys: Integers, sought: Integers) -> tuple[Integers, Flags]:
    """Each one's place among the sorted keys, or the place that it would take, and if it is there.

    Hashes spread evenly, so their top bits find most in one step, which a search takes a dozen for.
    """
    shift, padded = 32 - min(20, len(sought).bit_length()), np.append(keys, np.uint32(2**32 - 1))
    in_bucket = np.bincount(keys.astype(np.int64) >> shift, minlength=2**32 >> shift)
    places = (np.cumsum(in_bucket) - in_bucket).take(sought >> shift)
    later = np.flatnonzero(padded.take(places) < sought)
    places[later] = np.searchsorted(keys, sought[later])
    return places, padded.take(places) == sought
