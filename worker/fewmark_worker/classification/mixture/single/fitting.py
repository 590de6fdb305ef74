"""Fit a version that gives a text one label, or none."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from fewmark_shared.records import HumanLabel, LabelSet
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.core.knowledge import KnowledgeBase
from fewmark_worker.classification.core.novelty import Known, Listed, Novelty
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.features import concepts
from fewmark_worker.classification.mixture.features.bag_of_words import Segmented
from fewmark_worker.classification.mixture.features.names import NameScaler
from fewmark_worker.classification.mixture.groups import UnlistedGroups
from fewmark_worker.classification.mixture.pool import PoolFeatures
from fewmark_worker.classification.mixture.rows import PoolRows
from fewmark_worker.classification.mixture.single import confidence, em, quick
from fewmark_worker.classification.mixture.single.em import UNLABELLED, TextPool
from fewmark_worker.classification.mixture.state import MixtureState
from fewmark_worker.method import Context, TrainingSet
from fewmark_worker.threshold import lowest_trusted


def learn(
    training_set: TrainingSet[LabelSet, HumanLabel],
    rows: PoolRows,
    features: PoolFeatures,
    context: Context,
) -> tuple[MixtureState, dict[int, tuple[str, float]]]:
    """The state, and by example the label and the confidence that it got while hidden.

    The mixture is learnt again once it is known which texts are unlisted, which would drag the
    labels towards them, and how far a judge is to be trusted.
    """
    truth = np.where(rows.given.any(1), rows.given.argmax(1), UNLABELLED)
    examples, batch = rows.among(rows.of_examples), rows.among(rows.of_batch)
    pool, names, known_concepts = _text_pool(rows, features, truth, context)
    learnt = em.learn(pool, truth)
    chances = pool.chances_by(learnt)

    trust = rows.trust_in_judge(chances == chances.max(1, keepdims=True))
    novelty, listed = _novelty(rows, features, pool, chances, trust)
    taught = examples & ~pool.unlisted
    unlisted = pool.unlisted | (batch & (listed.chance < constants.LEAST_LISTED))
    if (unlisted & batch).any() or rows.is_judged.any():
        pool = replace(pool, unlisted=unlisted, judged=trust * (rows.judged & batch[:, None]))
        learnt = em.learn(pool, truth)
        chances = pool.chances_by(learnt)

    out_of_fold = confidence.cross_validated(pool, truth)
    curve = confidence.curve_for(pool, chances, out_of_fold, truth[taught], lean=rows.lean)
    of_batch = Listed(listed.chance[batch], listed.cautious[batch], [])
    quick_model, threshold = _cascade(
        training_set, rows, features, chances[batch], of_batch, curve, context
    )
    state = MixtureState(
        **features.stored(names),
        groups=UnlistedGroups.of(pool.points, pool.neighbours, features.segmented, unlisted),
        knowledge=context.options.knowledge,
        concepts=known_concepts,
        mixture=learnt,
        novelty=novelty,
        quick=quick_model,
        curve=curve,
        threshold=threshold,
    )
    levels = curve(confidence.log_odds(out_of_fold)).tolist()
    found = zip([state.labels[label] for label in out_of_fold.argmax(1)], levels, strict=True)
    return state, dict(zip(np.flatnonzero(taught[examples]).tolist(), found, strict=True))


def _novelty(
    rows: PoolRows, features: PoolFeatures, pool: TextPool, chances: Floats, trust: float
) -> tuple[Novelty, Listed]:
    """A judge that is trusted enough shows, as a person does, which kinds are listed.

    It does not say under which label. It gets the hard texts, so an easy label would be known
    mostly by its slips, and that label's own texts would look unlisted.
    """
    asked = rows.is_judged & rows.among(rows.of_batch) & (trust >= constants.TRUSTED_JUDGE)
    said = np.where(asked[:, None], rows.judged, rows.given)
    marked, has_label = asked | rows.among(rows.of_examples), said.any(1)
    labels = np.where(rows.given.any(1), rows.given.argmax(1), chances.argmax(1))
    known = Known(labels, marked & has_label, pool.anchors, marked & ~has_label, features.languages)
    graph, expected = pool.neighbours, bool(rows.catch_all)
    similarities = features.index.similarity(features.places, graph)
    novelty = Novelty.of(graph, pool.points, similarities, known, expected=expected)
    return novelty, novelty.judge(graph, similarities)


def _text_pool(
    rows: PoolRows, features: PoolFeatures, truth: Integers, context: Context
) -> tuple[TextPool, NameScaler, tuple[str, ...]]:
    """With the names as far as the examples bear them out, and the concepts worth learning."""
    fits, anchors = features.encodings.fits, features.anchors
    examples = rows.among(rows.of_examples)
    taught = examples & (truth != UNLABELLED)
    trust = confidence.trust_in_names(features.names.each(fits).sum(0)[taught], truth[taught])
    names = features.names.trusted(trust)
    base = KnowledgeBase.warm(context, context.options.knowledge)
    mentions = [[] if a else base.mentions(t) for a, t in zip(anchors, rows.texts, strict=True)]
    known = concepts.commonest(mentions)
    pool = TextPool(
        features.index.points,
        names.each(fits).sum(0),
        features.index.graph(),
        concepts.ConceptMentions(mentions, known),
        _concept_priors(known, features, context) ** trust,
        anchors,
        examples & ~taught,
        np.zeros(rows.given.shape, np.float32),
    )
    return pool, names, known


def _concept_priors(known: Sequence[str], features: PoolFeatures, context: Context) -> Floats:
    """For each concept, the chances of the labels by its name alone."""
    labels = features.label_vectors[-1]
    if not known:
        return np.zeros((0, len(labels)), np.float32)
    (fits,) = features.views[-1].encode(context.models, known, labels).fits
    return np.asarray(softmax(fits / max(fits.std(), 1e-6), 1))


def _cascade(
    training_set: TrainingSet[LabelSet, HumanLabel],
    rows: PoolRows,
    features: PoolFeatures,
    chances: Floats,
    listed: Listed,
    curve: LogisticCurve,
    context: Context,
) -> tuple[quick.QuickClassifier | None, float]:
    """The quick model, if any, and the threshold for what both models will give."""
    counts, options, levels = rows.counts, context.options, curve(confidence.log_odds(chances))
    confidences = confidence.overall(levels, listed)
    if options.full or len(counts) < constants.FEWEST_TEXTS:
        return None, lowest_trusted(confidences, counts, options.max_error)
    pooled = set(rows.texts)
    further = [Segmented.of(text.text) for text in training_set.batch if text not in pooled]
    texts = [*features.segmented[rows.of_batch], *further]
    most = constants.LEAN_DISAGREEMENT if rows.lean else constants.MOST_DISAGREEMENT
    model, margins = quick.distil(texts, chances, levels, listed, most)
    later = np.where(margins >= model.margin, model.curve(margins), confidences)
    later_counts = counts * max(training_set.distinct / len(counts) - 1, 1e-6)
    both = np.concatenate([confidences, later]), np.concatenate([counts, later_counts])
    return model, lowest_trusted(*both, options.max_error)
