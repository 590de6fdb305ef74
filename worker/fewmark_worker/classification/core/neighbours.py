"""Each text's nearest neighbours among those that the model learnt from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.preprocessing import normalize

from fewmark_shared.records import Text
from fewmark_worker.arrays import Floats, Integers

_NEIGHBOURS = 10
AXES = 128
_TEMPERATURE = 0.1
_ROWS_AT_ONCE = 1024


def fingerprints(texts: Sequence[Text]) -> Integers:
    """They let a version know a text that it learnt from without keeping the text."""
    parts = ("\0".join([t.text, t.entity, t.concept]).encode(errors="replace") for t in texts)
    joined = b"".join(hashlib.blake2b(part, digest_size=8).digest() for part in parts)
    return np.frombuffer(joined, "<i8").copy()


@dataclass(frozen=True)
class NeighbourIndex:
    """The unit vectors and the fingerprints of the texts that were learnt from."""

    points: Floats
    fingerprints: Integers

    def graph(self) -> csr_array:
        """The `nearest` of its own texts."""
        return self.nearest(self.points, self.fingerprints)

    def nearest(self, points: Floats, prints: Integers) -> csr_array:
        """For each point, weights over the texts that add up to 1. None is its own neighbour."""
        count = min(_NEIGHBOURS, len(self.points) - 1)
        points, known = normalize(points[:, :AXES]), normalize(self.points[:, :AXES])
        columns, weights = [], []
        for start in range(0, len(points), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            cosines = points[rows] @ known.T
            cosines[prints[rows, None] == self.fingerprints] = -2
            columns.append(np.argpartition(-cosines, count - 1, axis=1)[:, :count])
            weights.append(softmax(np.take_along_axis(cosines, columns[-1], 1) / _TEMPERATURE, 1))
        starts = np.arange(len(points) + 1) * count
        parts = np.vstack(weights).ravel(), np.vstack(columns).ravel(), starts
        return csr_array(parts, (len(points), len(known)))

    def similarity(self, places: Floats, nearest: csr_array) -> Floats:
        """To each text's neighbours. `places` are not scaled to unit length: they are short where
        the axes miss much of a text."""
        return np.asarray(((nearest @ self.points) * places).sum(1))
