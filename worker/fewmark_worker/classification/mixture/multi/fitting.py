"""Fit a version that may give a text several labels."""

import numpy as np

from fewmark_worker.arrays import Floats
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.groups import UnlistedGroups
from fewmark_worker.classification.mixture.multi import one_vs_rest
from fewmark_worker.classification.mixture.multi.model import joined
from fewmark_worker.classification.mixture.pool import PoolFeatures
from fewmark_worker.classification.mixture.rows import PoolRows
from fewmark_worker.classification.mixture.single.em import credibility
from fewmark_worker.classification.mixture.state import MultiLabelState
from fewmark_worker.method import Context
from fewmark_worker.threshold import lowest_trusted


def learn(
    rows: PoolRows, features: PoolFeatures, context: Context
) -> tuple[MultiLabelState, dict[int, tuple[str, float]]]:
    """The state, and by example the label and the confidence that it got while left out."""
    points, bags, batch = features.index.points, features.bags, rows.among(rows.of_batch)
    names, term_fits = features.names.each(features.encodings.fits).sum(0), _fits(features, context)
    given = np.where(batch[:, None], rows.judged, rows.given)

    def fitted(worth: Floats) -> tuple[one_vs_rest.OneVsRest, Floats, Floats]:
        at = np.flatnonzero(worth > 0)
        found = one_vs_rest.learn(points[at], bags[at], names[at], term_fits, given[at], worth[at])
        return *found, found[0].chances_of(points, bags, names)

    worth = rows.among(rows.of_examples).astype(float)
    head, left_out, chances = fitted(worth)
    if rows.is_judged.any():
        worth[batch & rows.is_judged] = rows.trust_in_judge(one_vs_rest.chosen(chances)[0]) ** 2
        head, left_out, chances = fitted(worth)

    held_out, odds = one_vs_rest.chosen(left_out[len(left_out) - len(rows.examples) :])
    unchecked = 1 - credibility(len(rows.examples), constants.MULTI_EXAMPLES)
    curve = LogisticCurve(-constants.MULTI_CAUTION * unchecked, 1 - unchecked).learnt(
        odds, (held_out == rows.given[rows.of_examples]).all(1), constants.MULTI_CURVE_SPREAD
    )
    found, found_odds = one_vs_rest.chosen(chances)
    unlisted = np.where(batch, ~found.any(1), ~rows.given.any(1))
    state = MultiLabelState(
        **features.stored(features.names),
        groups=UnlistedGroups.of(points, features.index.graph(), features.segmented, unlisted),
        multi_label=True,
        head=head,
        curve=curve,
        threshold=lowest_trusted(curve(found_odds[batch]), rows.counts, context.options.max_error),
    )
    results = zip((joined(state, own) for own in held_out), curve(odds).tolist(), strict=True)
    return state, dict(enumerate(results))


def _fits(features: PoolFeatures, context: Context) -> Floats:
    """How well each label's name fits each of the commonest terms, in standard deviations."""
    terms = features.tf_idf.terms[: constants.MOST_TERMS_READ] or ("",)
    (fits,) = features.views[-1].encode(context.models, terms, features.label_vectors[-1]).fits
    fits = fits - fits.mean(0)
    return np.asarray(fits / max(fits.std(), 1e-6) * features.names.scales.any())
