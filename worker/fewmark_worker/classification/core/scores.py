"""Turn a model's scores into the chance that its label is right."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp

from fewmark_worker.arrays import Floats

_LARGEST_LEAD = 30.0


def best_log_odds(scores: Floats) -> Floats:
    """The log odds of each row's best label against all the others."""
    ranked = np.sort(scores, axis=1)
    rest = logsumexp(ranked[:, :-1], axis=1) if scores.shape[1] > 1 else -np.inf
    return np.asarray(np.minimum(ranked[:, -1] - rest, _LARGEST_LEAD))


def margins(scores: Floats) -> Floats:
    """By how much each row's best score beats its second, or infinity if it has only one."""
    return np.diff(np.sort(scores)[:, -2:], prepend=np.float32(-np.inf))[:, -1]


class LogisticCurve(Struct, frozen=True):
    """A logistic curve over a lead, counted in steps of `unit` and no further than `ceiling`."""

    intercept: float
    slope: float
    unit: float = 1.0
    ceiling: float = _LARGEST_LEAD

    def __call__(self, leads: Floats) -> Floats:
        return np.asarray(expit(self.intercept + self.slope * self._steps(leads)))

    def learnt(
        self, leads: Floats, right: NDArray[np.bool_] | Floats, leeway: float
    ) -> "LogisticCurve":
        """This curve moved towards held-out outcomes, under a normal prior of width `leeway`."""
        prior = np.array([self.intercept, self.slope])

        def cost(line: Floats) -> float:
            odds = line[0] + line[1] * self._steps(leads)
            misfit = -(right * odds + log_expit(-odds)).sum()
            return float(misfit + np.square((line - prior) / leeway).sum() / 2)

        intercept, slope = minimize(cost, prior, bounds=[(None, None), (0.01, None)]).x
        return LogisticCurve(float(intercept), float(slope), self.unit, self.ceiling)

    def _steps(self, leads: Floats) -> Floats:
        return np.asarray(np.minimum(leads / self.unit, self.ceiling))
