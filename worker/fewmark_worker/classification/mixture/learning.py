"""Fit the default method, and open what a fit stored."""

from collections.abc import Sequence

from fewmark_shared.records import HumanLabel, Labelling, LabelSet
from fewmark_worker.artifacts import Artifact, pack, unpack
from fewmark_worker.classification.mixture import picking
from fewmark_worker.classification.mixture.base import PoolModel
from fewmark_worker.classification.mixture.multi import fitting as multi_label
from fewmark_worker.classification.mixture.multi.model import MultiLabelModel
from fewmark_worker.classification.mixture.pool import PoolFeatures
from fewmark_worker.classification.mixture.rows import PoolRows
from fewmark_worker.classification.mixture.single import fitting as single_label
from fewmark_worker.classification.mixture.single.model import MixtureModel
from fewmark_worker.classification.mixture.state import (
    METHOD,
    MixtureState,
    MultiLabelState,
    PoolState,
)
from fewmark_worker.method import Context, Fitted, TrainingSet


def fit(
    training_sets: Sequence[TrainingSet[LabelSet, HumanLabel]], context: Context
) -> list[Fitted[Labelling]]:
    (training_set,) = training_sets
    base, options = context.base.get(training_set.subject.id), context.options
    earlier = unpack(METHOD, base, PoolState) if base else None
    rows = PoolRows.of(training_set, earlier, options.seed, full=options.full)
    features = PoolFeatures(rows, earlier, context)
    state: MixtureState | MultiLabelState
    if training_set.subject.multi_label:
        state, hidden = multi_label.learn(rows, features, context)
    else:
        state, hidden = single_label.learn(training_set, rows, features, context)

    artifact, own = pack(METHOD, state), set(training_set.samples)
    model = load(artifact, context)
    results = model.label_in_full(rows.texts, features.segmented, features.encodings)
    held_out = {
        rows.examples[number].id: Labelling(label, level, level < state.threshold, ())
        for number, (label, level) in hidden.items()
        if rows.examples[number] in own
    }
    of_pool = {text: results[text] for text in rows.texts[len(rows.labels) :]}
    picks = picking.pick(rows, features.index.points, results)
    return [Fitted(artifact, features.pretrained, held_out, of_pool, picks)]


def load(artifact: Artifact, context: Context) -> PoolModel:
    if unpack(METHOD, artifact, PoolState).multi_label:
        return MultiLabelModel(unpack(METHOD, artifact, MultiLabelState), context)
    return MixtureModel(unpack(METHOD, artifact, MixtureState), context)
