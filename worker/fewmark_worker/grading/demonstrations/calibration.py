"""Turn the model's own sureness into the chance that a marker agrees.

It is a Bayesian logistic regression on the samples that were held out of training. Questions
share a slope and an intercept, and each has an offset, since some are harder than others. What
a few samples leave uncertain pulls the confidence towards a half.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from scipy.special import expit, logit

from fewmark_worker.arrays import Floats
from fewmark_worker.calibration import fit_logistic

# A fine-tuned model is overconfident as a rule, so the prior halves its log odds.
_SLOPE, _SLOPE_SPREAD = 0.5, 0.5
_INTERCEPT_SPREAD = 1.0
_OFFSET_SPREAD = 0.7
_SUREST = 0.9999
_FEWEST_OUTCOMES = 20


@dataclass(frozen=True)
class HeldOutResult:
    question: str
    sureness: float
    agreed: bool


class Calibration(Struct, frozen=True):
    """The posterior of one question's slope and intercept. The defaults are the prior."""

    mean: tuple[float, ...] = (_SLOPE, 0.0)
    covariance: tuple[float, ...] = (_SLOPE_SPREAD**2, 0.0, 0.0, _INTERCEPT_SPREAD**2)

    def confidence(self, sureness: float) -> float:
        features = _features(sureness)
        variance = features @ np.reshape(self.covariance, (2, 2)) @ features
        return float(expit(features @ self.mean / np.sqrt(1 + np.pi * variance / 8)))


def calibrate(outcomes: Sequence[HeldOutResult]) -> dict[str, Calibration]:
    """By question, for those that have outcomes. Too few in all give nothing."""
    if len(outcomes) < _FEWEST_OUTCOMES:
        return {}
    questions, column = np.unique([o.question for o in outcomes], return_inverse=True)
    design = np.zeros((len(outcomes), 2 + len(questions)))
    design[:, :2] = [_features(outcome.sureness) for outcome in outcomes]
    design[np.arange(len(outcomes)), 2 + column] = 1
    prior = np.array([_SLOPE, 0.0, *[0.0] * len(questions)])
    spreads = [_SLOPE_SPREAD, _INTERCEPT_SPREAD, *[_OFFSET_SPREAD] * len(questions)]
    mean, covariance = fit_logistic(design, np.array([o.agreed for o in outcomes]), prior, spreads)
    merge = np.array([[1, 0, 0], [0, 1, 1]])
    calibrations = {}
    for index, question in enumerate(questions.tolist()):
        own = [0, 1, 2 + index]
        spread = merge @ covariance[np.ix_(own, own)] @ merge.T
        calibrations[question] = Calibration(
            tuple((merge @ mean[own]).tolist()), tuple(spread.ravel().tolist())
        )
    return calibrations


def _features(sureness: float) -> Floats:
    return np.array([logit(np.clip(sureness, 1 - _SUREST, _SUREST)), 1.0])
