"""Logistic calibration: from a model's own score to the chance that its result is right."""

import numpy as np
from msgspec import Struct, structs
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, minimize
from scipy.special import expit, log_expit

from fewmark_worker.arrays import Flags, Floats

LARGEST_LOG_ODDS = 30.0
_LEAST_SLOPE = 0.01


def fit_logistic(
    design: Floats,
    right: Flags | Floats,
    prior: Floats,
    spread: ArrayLike,
    least: ArrayLike = -np.inf,
) -> tuple[Floats, Floats]:
    """The weights' posterior mode and covariance, by Laplace's approximation.

    Each weight has a normal prior, with mean `prior` and standard deviation `spread`, and is held
    to `least` or more. `right` has each row's outcome, or the chance of it.
    """
    precision = np.ones_like(prior) / np.square(spread)

    def cost(weights: Floats) -> tuple[float, Floats]:
        odds, pull = design @ weights, precision * (weights - prior)
        value = pull @ (weights - prior) / 2 - (right * odds + log_expit(-odds)).sum()
        return value, pull + design.T @ (expit(odds) - right)

    mode = minimize(cost, prior, jac=True, method="L-BFGS-B", bounds=Bounds(least)).x
    chances = expit(design @ mode)
    return mode, np.linalg.inv((design.T * chances * (1 - chances)) @ design + np.diag(precision))


class LogisticCurve(Struct, frozen=True):
    """A rising curve over a score, counted in steps of `unit` and no further than `ceiling`."""

    intercept: float
    slope: float
    unit: float = 1.0
    ceiling: float = LARGEST_LOG_ODDS

    def __call__(self, scores: Floats) -> Floats:
        return np.asarray(expit(self.intercept + self.slope * self._steps(scores)))

    def learnt(self, scores: Floats, right: Flags | Floats, spread: float) -> "LogisticCurve":
        """This curve moved towards held-out outcomes, under a normal prior of width `spread`."""
        design = np.column_stack([np.ones(len(scores)), self._steps(scores)])
        prior = np.array([self.intercept, self.slope])
        (intercept, slope), _ = fit_logistic(design, right, prior, spread, [-np.inf, _LEAST_SLOPE])
        return structs.replace(self, intercept=float(intercept), slope=float(slope))

    def _steps(self, scores: Floats) -> Floats:
        return np.asarray(np.minimum(scores / self.unit, self.ceiling))
