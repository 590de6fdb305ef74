"""The chance of each label by itself, where a text may have several.

A label has too few examples to learn from alone. So one logistic regression, over all pairs of a
text and a label, weighs how well the label's name fits the text and its best-fitting word against
two ridge regressions on the examples: of the labels, and of what the names get wrong.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array
from scipy.special import expit, logit

from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.calibration import fit_logistic
from fewmark_worker.classification.mixture import constants


@dataclass(frozen=True)
class OneVsRest:
    """A linear model. `term_fits` say how well each label's name fits the commonest terms, and
    `name_weights` are for its fit to the text and to the best of those."""

    weights: Floats
    word_weights: Floats
    bias: Floats
    term_fits: Floats
    name_weights: Floats

    def chances_of(self, points: Floats, bags: csr_array, names: Floats) -> Floats:
        by_name = np.dstack([names, _best_fits(bags, self.term_fits)]) @ self.name_weights
        by_examples = points @ self.weights + bags @ self.word_weights
        return np.asarray(expit(by_name + by_examples + self.bias))


def learn(
    points: Floats, bags: csr_array, names: Floats, term_fits: Floats, given: Flags, worth: Floats
) -> tuple[OneVsRest, Floats]:
    """The model, and the chances that each example would get if it were left out.

    All but `term_fits` are by example. A person's is `worth` 1, and a judge's less.
    """
    by_name = np.dstack([np.ones_like(names), names, _best_fits(bags, term_fits)])
    kernel = (points @ points.T + (bags @ bags.T).toarray()) / 2
    inverse = inv(kernel + np.diag(constants.MULTI_RIDGE / worth), assume_a="pos")

    def weighed(signals: Floats) -> Floats:
        prior = np.array(constants.MULTI_PRIOR[: signals.shape[2]])
        prior[0] += logit(1 / names.shape[1])
        sure = worth == 1
        design = signals[sure].reshape(-1, len(prior))
        spread = constants.MULTI_SPREAD[: len(prior)]
        least = [-np.inf, *[0] * (len(prior) - 1)]
        return fit_logistic(design, given[sure].ravel(), prior, spread, least)[0]

    targets = np.dstack([given, given - expit(by_name @ weighed(by_name))])
    usual = np.tensordot(worth, targets, 1) / (worth.sum() + constants.INTERCEPT_RIDGE)
    duals = np.tensordot(inverse, targets - usual, 1)
    signals = np.dstack([by_name, targets - duals / np.diag(inverse)[:, None, None]])
    found = weighed(signals)
    duals = (duals @ found[3:] / 2).astype(np.float32)
    bias = found[0] + usual @ found[3:]
    model = OneVsRest(points.T @ duals, bags.T @ duals, bias, term_fits, found[1:3])
    return model, expit(signals @ found)


def chosen(chances: Floats) -> tuple[Flags, Floats]:
    """Each text's labels, and the log odds that the whole set is right."""
    given = chances >= constants.LEAST_CHANCE
    whole = np.where(given, chances, 1 - chances).prod(1)
    return given, logit(np.clip(whole, 1e-6, 1 - 1e-6))


def _best_fits(bags: csr_array, term_fits: Floats) -> Floats:
    terms = np.split(bags.indices, bags.indptr[1:-1])[: bags.shape[0]]
    best = [term_fits[own[own < len(term_fits)]].max(0, initial=0) for own in terms]
    return np.reshape(best, (len(best), term_fits.shape[1]))
