"""How far a model's best label stands above the others."""

import numpy as np
from scipy.special import logsumexp

from fewmark_worker.arrays import Floats
from fewmark_worker.calibration import LARGEST_LOG_ODDS


def best_log_odds(scores: Floats) -> Floats:
    """The log odds of each row's best label against all the others."""
    ranked = np.sort(scores, axis=1)
    rest = logsumexp(ranked[:, :-1], axis=1) if scores.shape[1] > 1 else -np.inf
    return np.asarray(np.minimum(ranked[:, -1] - rest, LARGEST_LOG_ODDS))


def margins(scores: Floats) -> Floats:
    """By how much each row's best score beats its second, or infinity if it has only one."""
    return np.diff(np.sort(scores)[:, -2:], prepend=np.float32(-np.inf))[:, -1]
