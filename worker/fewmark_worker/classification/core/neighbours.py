"""Each text's nearest neighbours among those that the model learnt from."""

import hashlib
from collections.abc import Sequence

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


def neighbours(
    points: Floats, prints: Integers, known: Floats, known_prints: Integers
) -> csr_array:
    """A row of weights over `known` for each point, adding up to 1. None is its own neighbour."""
    count = min(_NEIGHBOURS, len(known) - 1)
    points, known = normalize(points[:, :AXES]), normalize(known[:, :AXES])
    columns, weights = [], []
    for start in range(0, len(points), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        similarity = points[rows] @ known.T
        similarity[prints[rows, None] == known_prints] = -2
        columns.append(np.argpartition(-similarity, count - 1, axis=1)[:, :count])
        weights.append(softmax(np.take_along_axis(similarity, columns[-1], 1) / _TEMPERATURE, 1))
    starts = np.arange(len(points) + 1) * count
    parts = np.vstack(weights).ravel(), np.vstack(columns).ravel(), starts
    return csr_array(parts, (len(points), len(known)))
