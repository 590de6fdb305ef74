"""From each level's chances to the mark that is given."""

import numpy as np
from msgspec import Struct

from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.grading import constants
from fewmark_worker.grading.scale import agreement


class MarkDistribution(Struct, frozen=True):
    """The mean and variance of the marks that people would give the batch on one point.

    `reliability` is the correlation to be expected between those marks and their forecasts.
    """

    mean: float
    variance: float
    reliability: float

    @classmethod
    def of(cls, scale: Floats, chances: Floats, rows: Floats) -> "MarkDistribution":
        expected = chances @ scale
        mean = np.average(expected, weights=rows)
        variance = np.average(chances @ (scale - mean) ** 2, weights=rows) + 1e-12
        reliability = np.sqrt(np.average((expected - mean) ** 2, weights=rows) / variance)
        return cls(
            float(mean), float(variance), max(float(reliability), constants.LEAST_RELIABILITY)
        )


def choose(scale: Floats, chances: Floats, distribution: MarkDistribution) -> Integers:
    """The level that best trades being right against being far out.

    Expected marks huddle round the mean, which would rob good answers and flatter poor ones. So
    they are first stretched to the spread of people's marks, as is also best for weighted kappa.
    """
    stretched = distribution.mean + (chances @ scale - distribution.mean) / distribution.reliability
    distance = (
        (scale - stretched[:, None]) ** 2 * distribution.reliability / (2 * distribution.variance)
    )
    right = chances @ agreement(scale, scale, scale[-1]) + constants.WORTH_OF_EXACTNESS * chances
    levels: Integers = (right - distance).argmax(1)
    return levels
