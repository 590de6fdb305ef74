"""One small space for all views of a text, fitted to the job's own texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from fewmark_worker.arrays import Floats
from fewmark_worker.classification.mixture import constants

_MOST_ROWS = 5000


@dataclass(frozen=True)
class JointSpace:
    """The principal axes of the views and the bags of words together, the strongest first."""

    centre: Floats
    axes: Floats
    word_axes: Floats
    origin: Floats

    @classmethod
    def of(
        cls, blocks: list[Floats], weights: Sequence[float], bags: csr_array, words_weight: float
    ) -> "JointSpace":
        blocks = [block[:_MOST_ROWS] for block in blocks]
        centre = np.hstack(blocks).mean(0)
        scale = np.repeat(np.array(weights, np.float32), [block.shape[1] for block in blocks])
        dense = _directions(blocks, centre)
        # A term that only one text has links it to no other.
        bags = bags[:_MOST_ROWS, : int(((bags > 0).sum(0) > 1).sum())]
        similarity = (dense * scale) @ dense.T + words_weight * (bags @ bags.T).toarray()
        similarity -= similarity.mean(0)
        similarity -= similarity.mean(1, keepdims=True)
        rows, strengths, _ = randomized_svd(similarity, constants.AXES, n_iter=3, random_state=0)
        real = strengths > max(1e-4 * strengths[0], 1e-6)
        real[0] = True
        rows = rows[:, real] / np.sqrt(np.maximum(strengths[real], 1e-6))
        axes, word_axes = (dense * scale).T @ rows, words_weight * (bags.T @ rows)
        return cls(centre, axes, word_axes, (dense @ axes + bags @ word_axes).mean(0))

    def place(self, blocks: list[Floats], bags: csr_array) -> Floats:
        """A point for each text. Its length is how much of the text the axes hold."""
        words = bags[:, : len(self.word_axes)] @ self.word_axes
        return np.asarray(_directions(blocks, self.centre) @ self.axes + words - self.origin)


def _directions(blocks: list[Floats], centre: Floats) -> Floats:
    centres = np.split(centre, np.cumsum([block.shape[1] for block in blocks[:-1]], dtype=int))
    return np.hstack([normalize(b - own) for b, own in zip(blocks, centres, strict=True)])
