"""How far to trust the labels' names, and how far to trust the full model's results."""

import numpy as np
from scipy.special import logit

from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.core.novelty import Listed
from fewmark_worker.classification.core.scores import best_log_odds
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.single.em import UNLABELLED, TextPool, credibility, learn

_FOLDS = 4


def trust_in_names(names: Floats, truth: Integers) -> float:
    """From 0 to 1. Names mislead where they are a team's jargon, or verdicts such as `correct`.

    Aptness is how well the examples' own labels fit them, as a share of how well the best do.
    """
    if not names.any():
        return 1.0
    names = names - names.mean(1, keepdims=True)
    aptness = names[np.arange(len(truth)), truth].sum() / names.max(1).sum()
    weight = (
        len(truth) * (constants.APTNESS_SPREAD * names.max(1).mean() / names.std(1).mean()) ** 2
    )
    believed = (weight * aptness + constants.USUAL_APTNESS) / (weight + 1)
    return float(np.clip(believed / constants.FULL_APTNESS, 0, 1))


def cross_validated(pool: TextPool, labels: Integers) -> Floats:
    """The chances that each example gets while its label is hidden."""
    examples = np.flatnonzero((labels != UNLABELLED) & ~pool.anchors)
    folds = np.empty_like(examples)
    folds[np.argsort(labels[examples], kind="stable")] = np.arange(len(examples)) % _FOLDS
    chances = np.zeros((len(examples), pool.names.shape[1]), np.float32)
    for fold in np.unique(folds):
        hidden = labels.copy()
        hidden[examples[folds == fold]] = UNLABELLED
        chances[folds == fold] = pool.chances_by(learn(pool, hidden))[examples[folds == fold]]
    return chances


def log_odds(chances: Floats) -> Floats:
    return best_log_odds(np.log(chances + 1e-6))


def overall(levels: Floats, listed: Listed) -> Floats:
    """The confidence in each result: in no label, or in the best one, which has that `level`."""
    in_none = (1 - listed.chance) ** constants.CAUTION_IN_NONE
    return np.where(listed.chance < constants.LEAST_LISTED, in_none, levels * listed.cautious)


def curve_for(
    pool: TextPool, chances: Floats, held_out: Floats, truth: Integers, *, lean: bool
) -> LogisticCurve:
    """What was usual on other sets, moved towards how the held-out examples fared.

    The model is surer than it should be, the more so with few examples, and where neighbours
    often get different labels, which shows that the labels overlap.
    """
    labels = chances.shape[1]
    if not len(truth) and not pool.names.any():
        return LogisticCurve(float(logit(1 / labels)), 0.0)
    given = np.eye(labels, dtype=np.float32)[chances.argmax(1)]
    clean = min(
        1, ((pool.neighbours @ given) * given).sum(1).mean() / constants.CLEAN_NEIGHBOURHOOD
    )
    slope = constants.SLOPE_WITHOUT_EXAMPLES + constants.SLOPE_FROM_EXAMPLES * credibility(
        len(truth) / labels, constants.SOME_EXAMPLES
    )
    if labels <= constants.FEW_LABELS and len(truth) < constants.FEW_EXAMPLES * labels:
        # Any batch falls neatly into two or three groups, whether or not they are the labels.
        return LogisticCurve(
            0.0, constants.SLOPE_WITHOUT_EXAMPLES, ceiling=constants.UNCHECKED_LOG_ODDS
        )
    usual = LogisticCurve(0.0, float(slope * clean**2) * (constants.LEAN_SLOPE if lean else 1))
    return usual.learnt(log_odds(held_out), held_out.argmax(1) == truth, constants.CURVE_SPREAD)
