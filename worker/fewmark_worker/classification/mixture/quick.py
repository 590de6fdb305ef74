"""A bag-of-words model, taught by the full one, that settles clear texts without a network."""

import numpy as np
from msgspec import Struct
from scipy.linalg import inv
from scipy.sparse import csr_array

from fewmark_worker.arrays import Floats
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.core.scores import margins
from fewmark_worker.classification.mixture import constants


class QuickClassifier(Struct, frozen=True):
    """`weights` are by term, with the bias last. A text is settled from this `margin` up, with the
    confidence that the curve gives."""

    weights: Floats
    margin: float
    curve: LogisticCurve


def distil(
    bags: csr_array, chances: Floats, confidences: Floats, listed: Floats
) -> tuple[QuickClassifier, Floats]:
    """The quick model, and each text's margin had it been unseen.

    It is a ridge regression on the full model's `chances`, solved over texts and not over terms,
    which gives the leave-one-out scores for free. They are scaled by the chance that a text is
    `listed`, so that the words of an unlisted kind make no label clear.
    """
    targets = (chances * listed[:, None]).astype(np.float32)
    similarity = (bags @ bags.T).toarray()
    similarity[np.diag_indices_from(similarity)] += constants.QUICK_RIDGE
    inverse, usual = inv(similarity, overwrite_a=True, assume_a="pos"), targets.mean(0)
    duals = inverse @ (targets - usual)
    unseen = targets - duals / np.diag(inverse)[:, None]
    margin, curve = _gate(unseen, chances, confidences, listed)
    return QuickClassifier(np.vstack([bags.T @ duals, usual]), margin, curve), margins(unseen)


def _gate(
    unseen: Floats, chances: Floats, confidences: Floats, listed: Floats
) -> tuple[float, LogisticCurve]:
    labels, found = unseen.argmax(1), margins(unseen)
    agrees = labels == chances.argmax(1)
    order = np.argsort(-found)
    disagreement = np.cumsum(1 - (agrees * listed)[order]) / np.arange(1, len(order) + 1)
    margin = found[order][disagreement <= constants.MOST_DISAGREEMENT].min(initial=found.max() + 1)
    # Where the two differ, the quick one can be right only if the full one is wrong.
    share = chances[np.arange(len(labels)), labels] / np.maximum(1 - chances.max(1), 1e-6)
    right = listed * np.where(agrees, confidences, (1 - confidences) * np.minimum(share, 1))
    settled = found >= margin
    return float(margin), LogisticCurve(0.0, 1.0).learnt(found[settled], right[settled], spread=10)
