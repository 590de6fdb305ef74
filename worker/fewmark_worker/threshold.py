"""The one rule that parts automatic results from those sent to review."""

import numpy as np
from numpy.typing import ArrayLike

_WORST = 4


def lowest_trusted(
    confidences: ArrayLike, rows: ArrayLike, max_error: float, worst: float = _WORST
) -> float:
    """The lowest confidence that may be automatic, given the batch's, each with its row count.

    Taking the most confident first, the expected error of those taken stays within `max_error`.
    """
    levels, level_of = np.unique(np.asarray(confidences, np.float64), return_inverse=True)
    counts = np.bincount(level_of, np.asarray(rows, np.float64), len(levels))[::-1]
    levels = levels[::-1]
    error = np.cumsum(counts * (1 - levels)) / np.cumsum(counts)
    trusted = levels[(error <= max_error) & (levels >= least_confidence(max_error, worst))]
    return float(trusted.min(initial=1 - max_error))


def least_confidence(max_error: float, worst: float = _WORST) -> float:
    """A batch of sure results must not buy trust for a coin toss, so no single result is automatic
    whose own chance of being wrong is above `worst` times `max_error`.
    """
    return 1 - worst * max_error
