"""The chance that a text is of a listed kind at all, which a choice among the labels cannot show.

Texts of an unlisted kind form a group that holds no example. So each example spreads a share over
the graph of nearest neighbours (personalised PageRank), and a text's `coverage` is what reaches it.
If every kind is listed, an example is covered by the others as well as any text is. If the examples
are all missing from the batch's least covered part, that part is unlisted: this is learning from
positive and unlabelled data.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import expit, softmax

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.classification import FarFromExamples, UnlikeAnyText
from fewmark_worker.arrays import Flags, Floats, Integers

# Set on parts of Banking77, AG News and THUCNews, with and without a quarter of their labels.
_DAMPING, _STEPS = 0.9, 20
"""A longer walk is steadier with few examples, and leaks more into a neighbouring group."""
_SKEW_BY_CHANCE = 0.15
"""A common label's examples have more texts to cover, and get larger shares. But unlisted texts
swell some labels too, and give the log sizes about this variance."""
_ALL_LISTED = 0.5
"""The prior chance. More leaves more automatic where the examples are too few to tell."""
_MAKE_UP = 0.3
"""An example is covered by one example fewer than other texts are. Making up for all of that finds
unlisted texts where there are none; making up for none misses them at two examples a label."""
_THIN = 0.6
"""Only texts with less than this share of the mean coverage can be unlisted."""
_SHARE_STEP, _BLURS = 0.02, np.array([0.02, 0.05, 0.1])
_STRAY = 0.01
"""The chance that an example lies in an unlisted group."""
_CAUTION = 5
"""The examples can only show the least that is unlisted, so its chance is raised to this power."""
_OUTLYING, _MOST_OUTLIERS, _OUTLIER_LISTED = 0.6, 0.05, 0.5
"""An outlier has less than this share of the usual likeness to its neighbours. At most so much of
the pool is outlying, and such a text is listed with at most this chance."""
_DOUBTFUL = 0.8
"""Below this chance of being listed, a text goes to review whatever error is allowed."""
_MOST_TESTED = 500
_RANKS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Novelty:
    """`coverage` is by text of the pool. A text covered to one of the `levels` is listed with that
    level's chance. Below `least_similarity` to its neighbours, it belongs with none of them.
    """

    coverage: Floats
    levels: Floats
    chances: Floats
    least_similarity: Floats

    @classmethod
    def of(
        cls, graph: csr_array, similarities: Floats, labels: Integers, examples: Flags, names: Flags
    ) -> "Novelty":
        """All are by text of the pool. `labels` are the given ones, or else the predicted.

        A label's name, where the pool has it, stands in for the examples that it lacks.
        """
        sources = examples | (names & ~np.isin(labels, labels[examples]))
        counts = np.bincount(labels, sources)[labels]
        texts_each = np.bincount(labels)[labels] / np.maximum(counts, 1)
        skew = np.log(texts_each[sources]).var()
        shares = sources * texts_each ** (skew / (skew + _SKEW_BY_CHANCE))

        tested = np.flatnonzero(examples)[:_MOST_TESTED]
        each = np.zeros((len(labels), len(tested)))
        each[tested, np.arange(len(tested))] = shares[tested]
        coverage, own = np.hsplit(_spread(graph, np.column_stack([shares, each])), [1])
        covered = graph @ coverage[:, 0]
        by_others = covered[tested] - (graph[tested] @ own).diagonal()
        by_others *= (counts[tested] / np.maximum(counts[tested] - 1, 1)) ** _MAKE_UP

        batch = ~examples & ~names
        covered = covered[batch] if batch.any() else covered
        # The slope puts texts that nothing reaches at the lowest percentile, not the last tied one.
        levels = np.quantile(covered, _RANKS) + 1e-9 * _RANKS
        thin = float(np.mean(covered < _THIN * covered.mean()))
        weights = (np.bincount(labels, batch)[labels[tested]] + 1) / counts[tested]
        chances = _chances(np.searchsorted(levels[1:-1], by_others), weights, thin)
        rare, usual = np.quantile(similarities, [_MOST_OUTLIERS, 0.5], method="lower")
        return cls(coverage[:, 0], levels, chances, np.array([min(rare - 0.01, _OUTLYING * usual)]))

    def judge(
        self, nearest: csr_array, similarities: Floats
    ) -> tuple[Floats, list[Evidence | None]]:
        """Each text's chance of being of a listed kind, and any reason for no automatic label."""
        outliers = similarities < self.least_similarity
        listed = np.interp(nearest @ self.coverage, self.levels, self.chances)
        listed *= np.where(outliers, _OUTLIER_LISTED, 1)
        return listed, [
            UnlikeAnyText() if outlier else FarFromExamples() if chance < _DOUBTFUL else None
            for chance, outlier in zip(listed, outliers, strict=True)
        ]


def _spread(graph: csr_array, shares: Floats) -> Floats:
    """What reaches each text from each column of shares, for each link that the text has."""
    links = graph + graph.T
    per_link = diags_array(1 / links.sum(1))
    walk, start = (per_link @ links).astype(np.float32), (per_link @ shares).astype(np.float32)
    reached = start
    for _ in range(_STEPS):
        reached = (1 - _DAMPING) * start + _DAMPING * (walk @ reached)
    return np.asarray(reached)


def _chances(ranks: Integers, weights: Floats, most_unlisted: float) -> Floats:
    """The chance of being listed at each percentile of coverage, given those of the examples.

    It is the posterior mean over how much of the batch is unlisted and how sharply that part ends.
    The `weights` make the examples a sample of the batch, at their effective number.
    """
    unlisted = np.arange(_SHARE_STEP, max(most_unlisted, 2 * _SHARE_STEP), _SHARE_STEP)
    steps = expit((_RANKS - unlisted[:, None, None]) / _BLURS[:, None])
    steps = _STRAY + (1 - _STRAY) * steps.reshape(-1, len(_RANKS))
    curves = np.vstack([np.ones_like(_RANKS), steps])
    prior = np.array([_ALL_LISTED, *[(1 - _ALL_LISTED) / len(steps)] * len(steps)])
    likelihood = np.log(curves[:, ranks] / curves.mean(1, keepdims=True)) @ weights
    likelihood *= weights.sum() / max(np.square(weights).sum(), 1e-12)
    return np.asarray(softmax(likelihood + np.log(prior)) @ curves**_CAUTION)
