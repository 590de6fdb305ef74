"""What is believed of any question before its first sample, in units of a marker's noise.

A version stores the names of the signals that it learnt with, so one may be added here at any
time. To remove or rename one takes a step in `upgrades.py`.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fewmark_worker.arrays import Floats
from fewmark_worker.checks.result import Findings


class WeightPrior(NamedTuple):
    """The merit that one unit of a signal adds, and how far a question may depart from that."""

    weight: float
    spread: float


WORDING = {
    "reference_grams": WeightPrior(0.4, 0.2),
    "reference_words": WeightPrior(0.0, 0.2),
    "whole_reference": WeightPrior(0.3, 0.1),
    "consensus": WeightPrior(0.4, 0.2),
    "centrality": WeightPrior(0.3, 0.2),
    "familiarity": WeightPrior(0.4, 0.3),
    "question": WeightPrior(-0.3, 0.1),
    "length": WeightPrior(0.15, 0.2),
    "negation": WeightPrior(0.0, 0.6),
    "good_terms": WeightPrior(0.25, 0.1),
    "bad_terms": WeightPrior(-0.3, 0.4),
}
"""A unit of each of these is its spread over the batch, as it is for `MEANING`."""

FIRST_GUESS = {"reference_grams": 1, "reference_words": 1, "consensus": 1.5, "centrality": 1.5}
"""The weights of the guess at merit by which terms are found to discriminate."""

MEANING = {
    "reference": WeightPrior(0.2, 0.1),
    "centrality": WeightPrior(0.4, 0.1),
    "question": WeightPrior(-0.1, 0.1),
}

MEANING_AND_WORDS = {
    "reference": WeightPrior(0.0, 0.1),
    "centrality": WeightPrior(0.5, 0.1),
    "question": WeightPrior(-0.4, 0.1),
    "reference_words": WeightPrior(0.4, 0.1),
    "common_words": WeightPrior(0.3, 0.1),
}
"""In its place, where single words are matched by meaning too."""

FINDINGS = dict.fromkeys(Findings._fields, WeightPrior(0.0, 0.4)) | {
    "result_derived": WeightPrior(0.5, 1.8),
    "false_step": WeightPrior(-0.3, 1.0),
    "near_result": WeightPrior(0.0, 1.5),
    "slip_carried": WeightPrior(0.0, 1.5),
    "journal_lines": WeightPrior(0.0, 1.5),
}

RULES = WeightPrior(8.0, 1.0)
"""For the share that the rules give, where markers follow them."""

RECALL = "reference_grams", "reference_words"
PASS_MARK_IN_WORDING, PASS_MARK_IN_MEANING = 0.3, 0.6
"""With no samples, the mean `RECALL` and the cosine with the reference that just earn credit."""

TERM_VARIANCES = np.array([1.3, 0.9, 3.5])
"""The variance of merit due to all of an answer's n-grams, its words, and its values."""
DISCRIMINATION_VARIANCE = 1.6
"""The same for the terms that part the likely good answers of the batch from the likely bad."""
MEANING_VARIANCE = 2.0
WORDS_VARIANCE = 1.1
TERMS_BESIDE_MEANING = 0.6
"""The share of their variance that terms keep where the encoder has read the answer too."""

_SPREAD_FLOOR = 0.03
_MAX_UNITS = 4
_SMALL_BATCH = 5


def signal_names() -> list[str]:
    """Of the lexical model, in the order of its columns."""
    return [*WORDING, *FINDINGS, "rules"]


def weights_and_spreads(names: Iterable[str]) -> Floats:
    """Two rows, with a column for each of these signals of the lexical model."""
    priors = WORDING | FINDINGS | {"rules": RULES}
    return np.array([priors[name] for name in names]).T


class Standardiser(Struct, frozen=True):
    """Puts signals that lie in 0..1 in units of their spread over the batch."""

    centre: Floats
    spread: Floats
    trust: float

    @classmethod
    def of(cls, signals: Floats) -> "Standardiser":
        """How an answer compares with a handful of others says little, so it counts for less."""
        spread = np.hypot(signals.std(0), _SPREAD_FLOOR)
        return cls(signals.mean(0), spread, len(signals) / (len(signals) + _SMALL_BATCH))

    def __call__(self, signals: Floats) -> Floats:
        units: Floats = np.clip((signals - self.centre) / self.spread, -_MAX_UNITS, _MAX_UNITS)
        return self.trust * units


def unaided(likeness: Floats, pass_mark: float, samples: int) -> Floats:
    """The merit of likeness to the reference in itself, which gives way as samples come."""
    return 8 * (likeness - pass_mark) / (1 + samples / 2)
