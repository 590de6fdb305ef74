"""The chance that a text is of a listed kind at all, which a choice among the labels cannot show.

Texts of an unlisted kind form a group that holds no example. Two scores show how near a text is to
the examples. Its *coverage* is what reaches it when each example spreads a share over the graph of
nearest neighbours (personalised PageRank), which suits many narrow labels. Its likeness to the
nearest label's *prototype* suits a few broad ones. If every kind is listed, an example scores as
well by the others as any text does. If the examples are all missing from the batch's lowest part,
that part is unlisted: this is learning from positive and unlabelled data.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import expit, softmax
from sklearn.preprocessing import normalize

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.classification import FarFromExamples, UnlikeAnyText
from fewmark_worker.arrays import Flags, Floats, Integers

# Set on parts of Banking77, AG News and THUCNews, with and without a quarter of their labels.
_DAMPING, _STEPS = 0.9, 20
"""A longer walk is steadier with few examples, and leaks more into a neighbouring group."""
_SMOOTHING, _SMOOTHING_STEPS = 0.6, 4
_SKEW_BY_CHANCE = 0.15
"""A common label's examples have more texts to cover, and get larger shares. But unlisted texts
swell some labels too, and give the log sizes about this variance."""
_ALL_LISTED, _ALL_LISTED_THOUGH_TOLD = 0.5, 0.05
"""The prior chance. More leaves more automatic where the examples are too few to tell."""
_CHOSEN, _CLARITY = 0.2, np.array([1, 2, 3])
"""The prior chance that a person chose clear examples, which thin out towards the fringes as these
powers of the percentile. More takes fewer fringes for unlisted kinds, and finds fewer of those."""
_MAKE_UP = 0.3
"""An example is covered by one example fewer than other texts are. Making up for all of that finds
unlisted texts where there are none; making up for none misses them at two examples a label."""
_THIN, _BARE = 0.6, 0.02
"""Of the mean coverage. No more texts are unlisted than are thin, and the bare ones are equal."""
_BLENDS = np.array([[1, 0.5, 0], [0, 0.5, 1]], np.float32)
"""Of the two scores. Each blend counts as far as it sets the examples apart."""
_SHARE_STEP, _BLURS = 0.02, np.array([0.02, 0.05, 0.1])
_STRAY = 0.01
"""The chance that an example lies in an unlisted group, or a text with no label outside one."""
_CAUTION = 3
"""The examples can only show the least that is unlisted, so its chance is raised to this power."""
_BENEFIT_OF_DOUBT = 0.15
"""The weight of neighbours that are known to fit no label at which a text may well fit none."""
_OUTLYING, _MOST_OUTLIERS, _OUTLIER_LISTED = 0.6, 0.05, 0.5
"""An outlier has less than this share of the usual likeness to its neighbours. At most so much of
the pool is outlying, and such a text is listed with at most this chance."""
_OUTLIER_ODDS = 4
"""How much that raises the odds that it fits no label. In a narrow batch, many that fit are so."""
_DOUBTFUL = 0.8
"""Below this chance of being listed, no label is automatic whatever error is allowed."""
_FEW, _MOST_TESTED = 3, 500
_RANKS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Known:
    """By text of the pool. `labels` are the given ones, or else the predicted.

    `names` are the labels' own, which stand in for the examples that a label lacks. `unlisted`
    are the texts that a person has found to fit no label. `languages` are numbered.
    """

    labels: Integers
    examples: Flags
    names: Flags
    unlisted: Flags
    languages: Integers


class Listed(NamedTuple):
    """By text: its chance of being of a listed kind, and a `cautious` one to give a label by.

    `doubts` has any reason for giving it none automatically.
    """

    chance: Floats
    cautious: Floats
    doubts: list[Evidence | None]


@dataclass(frozen=True)
class Novelty:
    """`scores` are by text of the pool and blend. `levels` are each blend's percentiles, at which
    it adds its `chances` to a text's. `votes` flag the pool's texts with a label, and with none.
    Below `least_similarity` to its neighbours, a text belongs with none of them.
    """

    scores: Floats
    levels: Floats
    chances: Floats
    cautious_chances: Floats
    votes: Floats
    least_similarity: Floats

    @classmethod
    def of(
        cls,
        graph: csr_array,
        points: Floats,
        similarities: Floats,
        known: Known,
        *,
        expected: bool = False,
    ) -> "Novelty":
        """Unlisted texts are `expected` where the user has a label for them."""
        labels, walk = known.labels, _Walk(graph)
        tested = np.flatnonzero(known.examples)[:_MOST_TESTED]
        marked = known.examples | known.unlisted
        batch = ~marked & ~known.names
        batch = batch if batch.any() else ~batch
        coverage = _coverage(walk, known, tested)
        covered = (graph @ coverage[:, 0])[batch]
        thin = float(np.mean(covered < _THIN * covered.mean()))

        scores, by_others = [], []
        for table in (np.log(coverage + _BARE), _likeness(walk, points, known, tested)):
            smooth = walk.smoothed(table - _usual(table[:, 0], known.languages, batch)[:, None])
            spread = max((graph @ smooth[:, 0])[batch].std(), 1e-6)
            scores.append(smooth[:, 0] / spread)
            by_others.append((graph[tested] @ smooth[:, 1:]).diagonal() / spread)
        blended = np.column_stack(scores) @ _BLENDS
        # The slope puts texts that nothing reaches at the lowest percentile, not the last tied one.
        levels = np.quantile((graph @ blended)[batch], _RANKS, axis=0).T + 1e-9 * _RANKS

        counts = np.bincount(labels, known.examples)[labels[tested]]
        weights = (np.bincount(labels, batch)[labels[tested]] + 1) / counts
        chances, cautious_chances = _chances(
            _ranks(levels, np.column_stack(by_others) @ _BLENDS),
            weights * weights.sum() / max(np.square(weights).sum(), 1e-12),
            _ranks(levels, (graph @ blended)[known.unlisted]),
            max(thin, known.unlisted.sum() / (marked.sum() + _FEW)),
            _ALL_LISTED_THOUGH_TOLD if expected or known.unlisted.any() else _ALL_LISTED,
        )
        rare, usual = np.quantile(similarities, [_MOST_OUTLIERS, 0.5], method="lower")
        return cls(
            blended,
            levels,
            chances,
            cautious_chances,
            np.column_stack([known.examples, known.unlisted]).astype(np.float32),
            np.array([min(rare - 0.01, _OUTLYING * usual)]),
        )

    def judge(self, nearest: csr_array, similarities: Floats) -> Listed:
        scores, outliers = (nearest @ self.scores).T, similarities < self.least_similarity
        labelled, unlisted = (nearest @ self.votes).T
        share = 1 - unlisted / (_BENEFIT_OF_DOUBT + labelled + unlisted)
        chance, cautious = (
            np.minimum(share * np.sum([*map(np.interp, scores, self.levels, chances)], 0), 1)
            for chances in (self.chances, self.cautious_chances)
        )
        chance /= np.where(outliers, chance + _OUTLIER_ODDS * (1 - chance), 1)
        cautious *= np.where(outliers, _OUTLIER_LISTED, 1)
        doubts: list[Evidence | None] = [
            UnlikeAnyText() if outlier else FarFromExamples() if own < _DOUBTFUL else None
            for own, outlier in zip(cautious, outliers, strict=True)
        ]
        return Listed(chance, cautious, doubts)


class _Walk:
    """A random walk over the links between neighbours."""

    def __init__(self, graph: csr_array) -> None:
        links = graph + graph.T
        self.per_link = diags_array(1 / links.sum(1))
        self._step = (self.per_link @ links).astype(np.float32)

    def smoothed(
        self, values: Floats, damping: float = _SMOOTHING, steps: int = _SMOOTHING_STEPS
    ) -> Floats:
        reached = values = values.astype(np.float32)
        for _ in range(steps):
            reached = (1 - damping) * values + damping * (self._step @ reached)
        return np.asarray(reached)


def _coverage(walk: _Walk, known: Known, tested: Integers) -> Floats:
    """Against the mean: a column from all the examples, then one without each tested example."""
    labels = known.labels
    sources = known.examples | (known.names & ~np.isin(labels, labels[known.examples]))
    counts = np.bincount(labels, sources)[labels]
    texts_each = np.bincount(labels)[labels] / np.maximum(counts, 1)
    skew = np.log(texts_each[sources]).var()
    shares = np.zeros((len(labels), 1 + len(tested)))
    shares[:, 0] = sources * texts_each ** (skew / (skew + _SKEW_BY_CHANCE))
    shares[tested, 1 + np.arange(len(tested))] = shares[tested, 0]
    whole, own = np.hsplit(walk.smoothed(walk.per_link @ shares, _DAMPING, _STEPS), [1])
    make_up = (counts[tested] / np.maximum(counts[tested] - 1, 1)) ** _MAKE_UP
    return np.asarray(np.hstack([whole, np.maximum(whole - own, 0) * make_up]) / whole.mean())


def _likeness(walk: _Walk, points: Floats, known: Known, tested: Integers) -> Floats:
    """The cosine to the nearest prototype, in the columns of `_coverage`."""
    points, sources = normalize(walk.smoothed(points)), known.examples | known.names
    sums = np.zeros((max(2, known.labels.max() + 1), points.shape[1]), np.float32)
    np.add.at(sums, known.labels[sources], points[sources])
    cosines, own = points @ normalize(sums).T, known.labels[tested]
    second, best = np.hsplit(np.sort(cosines)[:, -2:], 2)
    others = np.where(cosines.argmax(1)[:, None] == own, second, best)
    without = sums[own] - points[tested]
    without /= np.maximum(np.linalg.norm(without, axis=1, keepdims=True), 1e-6)
    return np.hstack([best, np.maximum(others, points @ without.T)])


def _usual(scores: Floats, languages: Integers, batch: Flags) -> Floats:
    """For each text's language. A text is not unlisted for being in one with few examples."""
    sums = np.bincount(languages, scores * batch) + _FEW * scores[batch].mean()
    return np.asarray((sums / (np.bincount(languages, batch) + _FEW))[languages])


def _ranks(levels: Floats, scores: Floats) -> Integers:
    """The percentiles, by blend and text."""
    return np.array([*map(np.searchsorted, levels[:, 1:-1], scores.T)])


def _chances(
    examples: Integers, weights: Floats, unlisted: Integers, most_unlisted: float, all_listed: float
) -> tuple[Floats, Floats]:
    """By blend, its part of the chance of being listed at each percentile; and of the cautious one.

    Each is a posterior mean over how much of the batch is unlisted and how sharply that part ends.
    The `weights` make the examples a sample of the batch, at their effective number.
    """
    shares = np.arange(_SHARE_STEP, max(most_unlisted, 2 * _SHARE_STEP), _SHARE_STEP)
    steps = expit((_RANKS - shares[:, None, None]) / _BLURS[:, None])
    steps = _STRAY + (1 - _STRAY) * steps.reshape(-1, len(_RANKS))
    curves = np.vstack([np.ones_like(_RANKS), steps])
    prior = np.array([all_listed, *[(1 - all_listed) / len(steps)] * len(steps)])
    ramps = _STRAY + _RANKS ** _CLARITY[:, None]
    of_listed, of_unlisted, of_chosen = (
        np.log(each / each.mean(1, keepdims=True)) for each in (curves, 1 + _STRAY - curves, ramps)
    )
    drawn = (of_listed[:, examples] @ weights + of_unlisted[:, unlisted].sum(2)).T + np.log(prior)
    chosen = (of_chosen[:, examples] @ weights).T + np.log(all_listed * _CHOSEN / len(ramps))
    either = softmax(np.hstack([drawn, chosen])) @ np.vstack([curves, np.ones_like(ramps)])
    return either, softmax(drawn) @ curves**_CAUTION
