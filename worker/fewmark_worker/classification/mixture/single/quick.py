"""A bag-of-words model, taught by the full one, that settles clear texts without a network."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy.linalg import inv
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.utils.extmath import randomized_svd

from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.core.novelty import Listed
from fewmark_worker.classification.core.scores import margins
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.features.bag_of_words import Segmented, TfIdf

_FOLDS = 8


class QuickClassifier(Struct, frozen=True):
    """`weights` are by term, with the bias last, and by label, with any column for none last.

    A text is settled from this `margin` up, with the confidence that the curve gives. Without a
    `tf_idf` of its own, it has the full model's.
    """

    weights: Floats
    margin: float
    curve: LogisticCurve
    tf_idf: TfIdf | None = None


def distil(
    texts: Sequence[Segmented], chances: Floats, confidences: Floats, listed: Listed, most: float
) -> tuple[QuickClassifier, Floats]:
    """The quick model, and the margin that each text with `chances` would have had if unseen.

    Those are the first of the `texts`. The rest show which further words go with theirs. The model
    is the mean of a ridge regression and naive Bayes. Texts that may be unlisted have a column of
    their own, so that their words make no label clear. On the texts that it settles, it differs
    from the full model in a share of at `most`.
    """
    tf_idf = TfIdf.of(texts)
    bags, cautious = tf_idf.bags(texts), listed.cautious[:, None]
    targets = np.hstack([chances * cautious, 1 - cautious]).astype(np.float32)
    ridge, by_ridge = _ridge(bags, targets)
    folds, by_bayes = np.arange(len(targets)) % _FOLDS, np.zeros_like(targets)
    for fold in range(_FOLDS):
        weights, hidden = _bayes(bags, targets, np.flatnonzero(folds != fold)), folds == fold
        by_bayes[hidden] = bags[np.flatnonzero(hidden)] @ weights[:-1] + weights[-1]
    scale = margins(by_ridge).mean() / max(margins(by_bayes).mean(), 1e-6)
    weights = (ridge + scale * _bayes(bags, targets, np.arange(len(targets)))) / 2
    unseen = (by_ridge + scale * by_bayes) / 2
    labels = unseen[:, :-1].argmax(1)
    found = np.where(unseen.argmax(1) == labels, margins(unseen), -1)
    margin, curve = _gate(labels, found, chances, confidences, listed, most)
    return QuickClassifier(weights.astype(np.float32), margin, curve, tf_idf), found


def _ridge(bags: csr_array, targets: Floats) -> tuple[Floats, Floats]:
    """The weights, and the leave-one-out scores, which come free when it is solved over texts.

    Texts are alike by their words, and by the topics that the words form in the whole batch.
    """
    topics = randomized_svd(bags, constants.QUICK_TOPICS, n_iter=3, random_state=0)[2][1:].T
    taught, usual = bags[: len(targets)], targets.mean(0)
    topics *= np.sqrt(constants.TOPICS_WEIGHT / max(np.square(taught @ topics).sum(1).mean(), 1e-6))
    places = taught @ topics
    similarity = (taught @ taught.T).toarray() + places @ places.T
    similarity[np.diag_indices_from(similarity)] += constants.QUICK_RIDGE
    inverse = inv(similarity, overwrite_a=True, assume_a="pos")
    duals = inverse @ (targets - usual)
    weights = np.vstack([taught.T @ duals + topics @ (places.T @ duals), usual])
    return weights, targets - duals / np.diag(inverse)[:, None]


def _bayes(bags: csr_array, targets: Floats, taught: Integers) -> Floats:
    """Naive Bayes from the rows `taught`, which then learns from its own labels for the others."""
    members = np.zeros((bags.shape[0], targets.shape[1]), np.float32)
    members[taught] = targets[taught]
    shares = (members.sum(0) + 1e-3) / len(taught)
    bias = np.log(shares) / constants.SHARPNESS
    for _ in range(constants.BAYES_ROUNDS):
        counts = bags.T @ members + constants.BAYES_SMOOTHING
        weights = np.log(counts / counts.sum(0))
        weights -= weights.mean(1, keepdims=True)
        members = softmax(constants.SHARPNESS * (bags @ weights + bias), 1)
        members[taught] = targets[taught]
    return np.vstack([weights, bias])


def _gate(
    labels: Integers,
    found: Floats,
    chances: Floats,
    confidences: Floats,
    listed: Listed,
    most: float,
) -> tuple[float, LogisticCurve]:
    agrees = labels == chances.argmax(1)
    order = np.argsort(-found)[: (found > 0).sum()]
    differs = ~agrees | (listed.chance < constants.LEAST_LISTED)
    disagreement = np.cumsum(differs[order]) / np.arange(1, len(order) + 1)
    margin = found[order][disagreement <= most].min(initial=found.max() + 2)
    # Where the two differ, the quick one can be right only if the full one is wrong.
    share = chances[np.arange(len(labels)), labels] / np.maximum(1 - chances.max(1), 1e-6)
    right = np.where(agrees, confidences, (1 - confidences) * np.minimum(share, 1))
    settled = found >= margin
    curve = LogisticCurve(0.0, 1.0).learnt(found[settled], (listed.cautious * right)[settled], 10)
    return float(margin), curve
