"""Learn the labels' places from their names, the examples and the unlabelled texts together.

Names and examples give each text a first guess. Expectation-maximisation then fits a Gaussian to
each label, with one shared covariance, while neighbours pull each other's chances together.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from fewmark_worker.arrays import Flags, Floats, Integers
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.features.concepts import ConceptMentions

UNLABELLED = -1


@dataclass(frozen=True)
class TextPool:
    """The texts learnt from. `names` is how well each label's name fits, in standard deviations.

    `anchors` are the labels' own names, read as texts, which keep every label from being empty.
    `unlisted` texts are left out. `judged` has, under a judge's label for a text, the trust in it.
    """

    points: Floats
    names: Floats
    neighbours: csr_array
    mentions: ConceptMentions
    concept_priors: Floats
    anchors: Flags
    unlisted: Flags
    judged: Floats

    def chances_by(self, mixture: "Mixture") -> Floats:
        return mixture.chances_of(self.points, self.names, self.mentions, self.neighbours)


@dataclass(frozen=True)
class Mixture:
    """A linear model, and the `chances` that it gave the pool, for use by their neighbours."""

    weights: Floats
    bias: Floats
    ratios: Floats
    chances: Floats
    neighbours_share: Floats

    def chances_of(
        self, points: Floats, names: Floats, mentions: ConceptMentions, neighbours: csr_array
    ) -> Floats:
        scores = points @ self.weights + self.bias + constants.GUESS_WEIGHT * names
        own, share = softmax(scores + mentions.scores(self.ratios), 1), self.neighbours_share
        return np.asarray((1 - share) * own + share * (neighbours @ self.chances))


def learn(pool: TextPool, labels: Integers) -> Mixture:
    """`labels` has each text's label, or UNLABELLED.

    How common each label is gets estimated freely first. That estimate is noisy, as a label can
    swallow its neighbour, so the second run is held to the part of it that noise cannot explain.
    """
    estimator = _Estimator(pool, labels)
    first = estimator.first_guess()
    chances, log_shares = first, np.zeros(first.shape[1], np.float32)
    for _ in range(constants.FREE_ROUNDS):
        own = softmax(estimator.refit(chances) + log_shares, 1)
        log_shares = np.log(own[estimator.free].sum(0) + constants.FEW_TEXTS)
        chances = estimator.spread(own)
    noise = constants.SHARE_NOISE * (
        1 - credibility(estimator.examples_a_label, constants.MANY_EXAMPLES)
    )
    noise += constants.SOME_TEXTS / max(estimator.texts_a_label, 1)
    log_shares *= max(0, 1 - (noise / max(log_shares.var(), 1e-9)) ** 2)
    chances, firmness = first, credibility(estimator.texts_a_label, constants.SOME_TEXTS)
    for _ in range(constants.LAST_ROUNDS):
        scores = estimator.refit(chances)
        bias = _bias_for_shares(log_shares, scores[estimator.free], firmness)
        own = softmax(scores + bias, 1)
        chances = estimator.spread(own)
    return Mixture(
        estimator.weights,
        estimator.bias + bias,
        estimator.ratios,
        estimator.clamped(own),
        np.array([estimator.share], np.float32),
    )


class _Estimator:
    """The linear model as it stands, with all that stays the same from round to round."""

    def __init__(self, pool: TextPool, labels: Integers) -> None:
        self._pool, self._names = pool, pool.names
        count = pool.names.shape[1]
        self._known = labels != UNLABELLED
        self._truth = np.eye(count, dtype=np.float32)[labels[self._known]]
        self._taught, self.free = self._known & ~pool.anchors, ~self._known & ~pool.unlisted
        self.texts_a_label = float((~pool.anchors & ~pool.unlisted).sum()) / count
        self.examples_a_label = float(self._taught.sum()) / count
        self._shape = credibility(self.texts_a_label, constants.FEW_TEXTS) ** 2
        self.share = constants.NEIGHBOURS_SHARE * self._shape
        weights = np.where(self._taught, constants.EXAMPLE_WEIGHT, ~pool.unlisted)
        self._row_weights = weights.astype(np.float32)[:, None]
        self._leading = pool.points[:, : constants.GAUSSIAN_AXES]
        self._moments = (self._leading * self._row_weights).T @ self._leading
        # The judge's label is the true one as often as it is trusted, and else any of them.
        self._hints = np.log1p(count * pool.judged / (1 - pool.judged)).astype(np.float32)
        worth = np.where(self._taught, 1, self.free * pool.judged.max(1) ** 2)
        self._ridged, self._worth = worth > 0, worth[worth > 0]
        said = np.where(self._taught, labels, pool.judged.argmax(1))[self._ridged]
        self._targets = constants.EXAMPLE_SCORE * (np.eye(count)[said] - 1 / count)
        taught = pool.points[self._ridged]
        self._centre = self._worth @ taught / (self._worth.sum() + constants.INTERCEPT_RIDGE)
        taught = taught - self._centre
        gram = (taught.T * self._worth) @ taught + constants.RIDGE * np.eye(taught.shape[1])
        self._ridge = np.linalg.solve(gram, taught.T * self._worth).astype(np.float32)

    def first_guess(self) -> Floats:
        chances = np.full_like(self._names, 1 / self._names.shape[1])
        for _ in range(constants.FIRST_ROUNDS):
            weights, bias = self._guess(self._members(chances))
            chances = softmax(2 * (self._pool.points @ weights + self._names + bias), 1)
            chances = self.spread(self.spread(chances))
        return chances

    def refit(self, chances: Floats) -> Floats:
        """Fit the model to `chances`, and score each text as if it had not been among them."""
        members = self._members(chances)
        weights, bias = self._guess(members)
        self.weights, self.bias = constants.GUESS_WEIGHT * weights, constants.GUESS_WEIGHT * bias
        self.ratios = self._pool.mentions.ratios(chances, self._pool.concept_priors)
        scores = self._pool.points @ self.weights + constants.GUESS_WEIGHT * self._names + self.bias

        sizes, points = members.sum(0), self._leading
        means = members.T @ points / sizes[:, None]
        scatter = (self._moments - (means.T * sizes) @ means) / sizes.sum()
        scatter[np.diag_indices_from(scatter)] += (scatter.trace() + 1 / sizes.sum()) / len(scatter)
        precision = np.linalg.inv(scatter)
        slopes, weight = precision @ means.T, constants.GAUSSIAN_WEIGHT * self._shape
        offsets = -(means * slopes.T).sum(1) / 2
        self.weights[: len(slopes)] += weight * slopes
        self.bias += weight * offsets
        lengths = ((points @ precision) * points).sum(1, keepdims=True)
        distances = (lengths / 2 - points @ slopes - offsets) * np.square(
            sizes / np.maximum(sizes - members, 1)
        )
        scores += self._hints + self._pool.mentions.scores(self.ratios)
        return np.asarray(scores - weight * distances)

    def spread(self, chances: Floats) -> Floats:
        chances = self.clamped(chances)
        return np.asarray(
            (1 - self.share) * chances + self.share * (self._pool.neighbours @ chances)
        )

    def clamped(self, chances: Floats) -> Floats:
        chances[self._known] = self._truth
        return chances

    def _members(self, chances: Floats) -> Floats:
        sharp = chances**constants.SHARPNESS
        return self.clamped(sharp / sharp.sum(1, keepdims=True)) * self._row_weights

    def _guess(self, members: Floats) -> tuple[Floats, Floats]:
        """A ridge regression on what the names get wrong about the examples.

        Some names fit every text better than others. That is measured with each label counting
        the same, as the plain mean would hold a common label's own texts against it.
        """
        usual = (members / members.sum(0)).mean(1) @ self._names
        errors = self._targets - (self._names[self._ridged] - usual)
        intercept = self._worth @ errors / (self._worth.sum() + constants.INTERCEPT_RIDGE)
        weights = (self._ridge @ (errors - intercept)).astype(np.float32)
        return weights, (intercept - self._centre @ weights - usual).astype(np.float32)


def _bias_for_shares(log_shares: Floats, scores: Floats, firmness: float) -> Floats:
    """The bias that gives the labels these shares. A few texts need not show them."""
    if not len(scores):
        return log_shares
    chances, wanted = softmax(scores + log_shares, 1), softmax(log_shares) * len(scores)
    factors = np.ones_like(log_shares)
    for _ in range(10):
        found = factors * (chances.T @ (1 / (chances @ factors)))
        factors = (factors * (wanted + 1) / (found + 1)) ** firmness
    return np.asarray(log_shares + np.log(factors))


def credibility(count: float, half: float) -> float:
    """The weight, from 0 to 1, of evidence that rests on `count` texts."""
    return count / (count + half)
