"""An ordinal Gaussian process, fitted by expectation propagation.

Each answer has a latent merit. A marker sees it with unit noise, and gives the level between
whose two cuts it falls. Chu and Ghahramani (2005) describe the model.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri, softmax

from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.grading import constants

_SWEEPS, _DAMPING = 8, 0.8
_MISMARKED = 1e-3
NEAREST = 3
_BLOCK = 64
_SMOOTHINGS = np.array([0.0, 0.03, 0.1, 0.25, 0.5, 0.9])
_SMOOTHING_PRIOR = np.array([0.9, 0.07, 0.02, 0.005, 0.003, 0.002])
_WARY_PRIOR = np.array([0.7, 0.2, 0.06, 0.02, 0.01, 0.01])
"""For doubting a person's mark, which takes more than doubting the model's."""


@dataclass(frozen=True)
class ProcessInputs:
    """Some answers' prior merit, and features whose dot products are its covariance.

    The sparse features are centred through `shift`, as doing it in place would fill them.
    `unseen` is the variance due to terms that no sample can share.
    """

    mean: Floats
    dense: Floats
    sparse: csr_array
    shift: Floats
    unseen: Floats

    def covariance(self, other: "ProcessInputs") -> Floats:
        """Terms multiply fastest in single precision, with one side dense and within the cache."""
        shared = np.zeros((len(self.mean), len(other.mean)))
        for start in range(0, len(other.mean) if shared.size else 0, _BLOCK):
            block = slice(start, start + _BLOCK)
            shared[:, block] = self._single @ other._single[block].T.toarray("C")
        return shared - self.shift[:, None] - other.shift + self.dense @ other.dense.T

    @cached_property
    def _single(self) -> csr_array:
        terms = self.sparse
        return csr_array((terms.data.astype(np.float32), terms.indices, terms.indptr), terms.shape)

    @cached_property
    def variance(self) -> Floats:
        own: Floats = self.sparse.power(2) @ np.ones(self.sparse.shape[1])
        dense: Floats = np.einsum("ij,ij->i", self.dense, self.dense)
        return own - 2 * self.shift + self.unseen + dense

    def take(self, rows: Integers) -> "ProcessInputs":
        parts = (self.mean, self.dense, self.sparse, self.shift, self.unseen)
        return ProcessInputs(*(part[rows] for part in parts))


class Posterior(Struct, frozen=True):
    """Each sample's mark, as a Gaussian observation `targets` of its merit less the prior's.

    `smoothing` is the weight of the `usual` chances in every forecast: it grows where the samples'
    marks turn out to be hard to predict.
    """

    cuts: Floats
    targets: Floats
    noises: Floats
    usual: Floats
    smoothing: float


class Forecast(NamedTuple):
    """For each answer: each level's chance, and the samples most like it, nearest first."""

    chances: Floats
    nearest: Integers


class OrdinalProcess:
    def __init__(self, samples: ProcessInputs, posterior: Posterior) -> None:
        self.samples, self.posterior = samples, posterior
        self._among = _among(samples)
        self._inverse = np.linalg.inv(self._among + np.diag(posterior.noises))
        self._weights = self._inverse @ posterior.targets

    @classmethod
    def fit(
        cls,
        samples: ProcessInputs,
        likelihood: Floats,
        counts: Floats,
        least_smoothing: float = 0.0,
    ) -> "OrdinalProcess":
        """`likelihood` has a row for each sample; it and `counts` have a column for each level."""
        usual = _smoothed(counts)
        quantiles = ndtri(np.cumsum(usual)[:-1])
        centre = (1 - constants.PULL_TO_SAMPLES) * quantiles.sum() / max(1, len(quantiles))
        cuts = constants.MERIT_SPREAD * (quantiles - centre)
        targets, noises = _propagate(samples, cuts, likelihood + _MISMARKED)
        process = cls(samples, Posterior(cuts, targets, noises, usual, 0.0))
        smoothing = max(least_smoothing, _smoothing(process.left_out().chances, likelihood, counts))
        process.posterior = Posterior(cuts, targets, noises, usual, smoothing)
        return process

    @classmethod
    def untrained(cls, like: ProcessInputs, levels: int) -> "OrdinalProcess":
        return cls.fit(like.take(np.arange(0)), np.zeros((0, levels)), np.zeros(levels))

    def forecast(self, inputs: ProcessInputs) -> Forecast:
        shared = inputs.covariance(self.samples)
        return self._forecast(*self._merit(inputs, shared + constants.OFFSET_VARIANCE), shared)

    def left_out(self) -> Forecast:
        """For each sample, the forecast of a process that has not seen it."""
        mean, variance = _cavity(self._inverse, self.posterior.targets, self.posterior.noises)
        shared = self._among - constants.OFFSET_VARIANCE
        np.fill_diagonal(shared, -np.inf)
        return self._forecast(self.samples.mean + mean, variance, shared)

    def second_opinion(self, likelihood: Floats) -> Floats:
        """For each sample, each level's chance by the others alone.

        A stray mark raises the smoothing, which would hide it in `left_out`. So here each sample's
        smoothing, too, is the one that the others show.
        """
        posterior = self.posterior
        mean, variance = _cavity(self._inverse, posterior.targets, posterior.noises)
        sharp = _levels(posterior.cuts, self.samples.mean + mean, variance)[0]
        logs = _log_likelihoods(sharp, likelihood, posterior.usual)
        smoothings = (
            softmax(logs.sum(0) - logs + np.log(_WARY_PRIOR), axis=1) @ _SMOOTHINGS[:, None]
        )
        chances: Floats = (1 - smoothings) * sharp + smoothings * posterior.usual
        return chances

    def doubt(self, inputs: ProcessInputs) -> tuple[Floats, Floats, Floats]:
        """The covariance of these answers' merit, given the samples; for each, how fast its
        expected level moves with its merit; and the noise with which marking it would show that.
        """
        shared = inputs.covariance(self.samples) + constants.OFFSET_VARIANCE
        mean, variance = self._merit(inputs, shared)
        chances, slopes, _ = _levels(self.posterior.cuts, mean, variance)
        information = (np.square(slopes) / (chances + 1e-6)).sum(1) + 1e-6
        covariance = _among(inputs) - shared @ self._inverse @ shared.T
        return covariance, slopes @ np.arange(slopes.shape[1]), 1 / information - variance

    def pull(self, signals: Floats) -> tuple[Floats, Floats]:
        """The gradient and curvature of the samples' log evidence in their signals' weights."""
        return signals.T @ self._weights, signals.T @ self._inverse @ signals

    def _merit(self, inputs: ProcessInputs, shared: Floats) -> tuple[Floats, Floats]:
        explained = ((shared @ self._inverse) * shared).sum(1)
        variance = np.maximum(inputs.variance + constants.OFFSET_VARIANCE - explained, 0)
        return inputs.mean + shared @ self._weights, variance

    def _forecast(self, mean: Floats, variance: Floats, shared: Floats) -> Forecast:
        chances, smoothing = (
            _levels(self.posterior.cuts, mean, variance)[0],
            self.posterior.smoothing,
        )
        nearest = np.argsort(-shared / np.sqrt(self.samples.variance + 1))[:, :NEAREST]
        return Forecast((1 - smoothing) * chances + smoothing * self.posterior.usual, nearest)


def _among(inputs: ProcessInputs) -> Floats:
    return inputs.covariance(inputs) + np.diag(inputs.unseen) + constants.OFFSET_VARIANCE


def _smoothed(counts: Floats) -> Floats:
    """One more sample at each end of the scale, and one shared by the levels between."""
    extra = np.full(len(counts), 1 / max(1, len(counts) - 2))
    extra[[0, -1]] = 1
    smoothed: Floats = (counts + extra) / (counts + extra).sum()
    return smoothed


def _levels(cuts: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """Each level's chance, with its first and second derivatives in the mean."""
    spread = np.sqrt(variance + 1)[:, None]
    z = (cuts - mean[:, None]) / spread
    density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi) / spread
    below = np.zeros((3, len(mean), len(cuts) + 2))
    below[:, :, 1:-1], below[0, :, -1] = (ndtr(z), -density, -z * density / spread), 1
    chances, first, second = np.diff(below)
    return chances, first, second


def _cavity(inverse: Floats, targets: Floats, noises: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of each sample's merit, as the other samples have it."""
    diagonal = np.diag(inverse)
    return targets - inverse @ targets / diagonal, np.maximum(1 / diagonal - noises, 0)


def _propagate(samples: ProcessInputs, cuts: Floats, likelihood: Floats) -> tuple[Floats, Floats]:
    """Update all the sites at once, damped, from a start where they say next to nothing."""
    among = _among(samples)
    precisions, pulls = np.full(len(among), 1e-4), np.zeros(len(among))
    for _ in range(_SWEEPS if len(among) else 0):
        inverse = np.linalg.inv(among + np.diag(1 / precisions))
        mean, variance = _cavity(inverse, pulls / precisions, 1 / precisions)
        parts = _levels(cuts, samples.mean + mean, variance)
        chance, first, second = ((part * likelihood).sum(1) for part in parts)
        slope = first / chance
        # A mark that surprises the other samples would get a negative precision.
        bend = np.clip((slope**2 - second / chance) * (variance + 1), 0.01, 0.999) / (variance + 1)
        precisions += _DAMPING * (bend / (1 - bend * variance) - precisions)
        pulls += _DAMPING * ((slope + mean * bend) / (1 - bend * variance) - pulls)
    return pulls / precisions, 1 / precisions


def _smoothing(left_out: Floats, likelihood: Floats, counts: Floats) -> float:
    """Its posterior mean, by how well each smoothing would have predicted the samples.

    The first few samples can show nothing of that, so until there are more it stays high.
    """
    logs = _log_likelihoods(left_out, likelihood, _smoothed(counts)).sum(0)
    shown = float(softmax(logs + np.log(_SMOOTHING_PRIOR)) @ _SMOOTHINGS)
    return max(shown, constants.INITIAL_SMOOTHING / (1 + len(left_out) / 2) ** 2)


def _log_likelihoods(left_out: Floats, likelihood: Floats, usual: Floats) -> Floats:
    """The log chance of each sample's mark, with a column for each smoothing."""
    sharp, flat = (left_out * likelihood).sum(1), likelihood @ usual
    logs: Floats = np.log(np.outer(sharp, 1 - _SMOOTHINGS) + np.outer(flat, _SMOOTHINGS) + 1e-12)
    return logs
