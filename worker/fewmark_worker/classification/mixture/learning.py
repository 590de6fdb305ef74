"""Fit the default method."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.preprocessing import normalize

from fewmark_shared.errors import InputError
from fewmark_shared.language import language_of
from fewmark_shared.records import HumanLabel, Label, Labelling, LabelSet, Text
from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.artifacts import pack, unpack
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.core.knowledge import KnowledgeBase
from fewmark_worker.classification.core.neighbours import NeighbourIndex, fingerprints
from fewmark_worker.classification.core.novelty import Novelty
from fewmark_worker.classification.core.verbalizer import label_words
from fewmark_worker.classification.mixture import concepts, confidence, constants, em, quick
from fewmark_worker.classification.mixture.bag_of_words import Segmented, TfIdf
from fewmark_worker.classification.mixture.em import UNLABELLED, TextPool
from fewmark_worker.classification.mixture.model import MixtureModel
from fewmark_worker.classification.mixture.names import NameScaler
from fewmark_worker.classification.mixture.resumable import encode_resumably
from fewmark_worker.classification.mixture.space import JointSpace
from fewmark_worker.classification.mixture.state import METHOD, MixtureState
from fewmark_worker.classification.mixture.views import View, choose_views
from fewmark_worker.method import Context, Fitted, Sample, TrainingSet, carried
from fewmark_worker.threshold import lowest_trusted

Example = Sample[HumanLabel]


def fit(
    training_sets: Sequence[TrainingSet[LabelSet, HumanLabel]], context: Context
) -> list[Fitted[Labelling]]:
    (training_set,) = training_sets
    base = context.base.get(training_set.subject.id)
    earlier = unpack(METHOD, base, MixtureState) if base else None
    rows = _Rows.of(training_set, earlier, context.options.seed)
    features = _PoolFeatures(rows, earlier, context)

    learnt = em.learn(features.pool, rows.truth)
    chances = features.pool.chances_by(learnt)
    out_of_fold = confidence.cross_validated(features.pool, rows.truth)
    curve = confidence.curve_for(features.pool, chances, out_of_fold, rows.truth[rows.of_examples])
    novelty, listed = _novelty(features, rows.truth, chances)
    quick_model, threshold = _cascade(training_set, rows, features, chances, listed, curve, context)

    state = MixtureState(
        labels=tuple(label.name for label in rows.labels),
        examples=tuple(rows.examples),
        views=features.views,
        label_vectors=features.label_vectors,
        names=features.names,
        tf_idf=features.tf_idf,
        space=features.space,
        index=features.index,
        knowledge=context.options.knowledge,
        concepts=features.concepts,
        mixture=learnt,
        novelty=novelty,
        quick=quick_model,
        curve=curve,
        threshold=threshold,
    )
    results = MixtureModel(state, context).label_in_full(
        rows.texts, features.segmented, features.encodings
    )
    own, levels = set(training_set.samples), curve(confidence.log_odds(out_of_fold)).tolist()
    held_out = {
        example.id: Labelling(state.labels[found.argmax()], level, level < threshold, ())
        for example, found, level in zip(rows.examples, out_of_fold, levels, strict=True)
        if example in own
    }
    pretrained = list(dict.fromkeys(view.pretrained for view in features.views))
    of_pool = {text: results[text] for text in rows.texts[len(rows.labels) :]}
    return [Fitted(pack(METHOD, state), pretrained, held_out, of_pool)]


@dataclass(frozen=True)
class _Rows:
    """The pool's `texts`: each label's name, then the unlabelled batch, then the examples."""

    labels: Sequence[Label]
    examples: list[Example]
    texts: list[Text]
    truth: Integers
    of_batch: slice
    of_examples: slice

    @classmethod
    def of(
        cls,
        training_set: TrainingSet[LabelSet, HumanLabel],
        earlier: MixtureState | None,
        seed: int,
    ) -> "_Rows":
        labels = training_set.subject.labels
        if len(labels) < 2:
            raise InputError("classifying needs at least two labels")
        names = [label.name for label in labels]
        examples = _examples(training_set.samples, earlier, names, seed)
        taught = {example.text for example in examples}
        unseen = (text for text in training_set.batch if text.text.strip() and text not in taught)
        batch = list(islice(unseen, constants.MOST_TEXTS))
        texts = [*map(_as_text, labels), *batch, *(example.text for example in examples)]
        given = [names.index(example.human.label) for example in examples]
        truth = np.array([*range(len(labels)), *[UNLABELLED] * len(batch), *given])
        end = len(labels) + len(batch)
        return cls(labels, examples, texts, truth, slice(len(labels), end), slice(end, None))


class _PoolFeatures:
    """The vectors, words and concepts of the pool's texts, ready for the mixture."""

    def __init__(self, rows: _Rows, earlier: MixtureState | None, context: Context) -> None:
        models, options, texts = context.models, context.options, rows.texts
        anchors = np.arange(len(texts)) < len(rows.labels)
        written = [text.text for text in texts[len(rows.labels) :] or texts]
        language = language_of(written)
        if earlier and not (options.encoder or options.lm or options.template):
            self.views = earlier.views
        else:
            self.views = choose_views(models, options, language, rows.labels, written)
        self.label_vectors = vectors = [
            view.label_vectors(models, rows.labels) for view in self.views
        ]
        self.encodings = encodings = encode_resumably(
            self.views, vectors, [text.text for text in texts], context
        )

        self.segmented = [Segmented.of(text.text) for text in texts]
        self.tf_idf = TfIdf.of(self.segmented)
        self.bags: csr_array = self.tf_idf.bags(self.segmented)
        weights = [weight for view in self.views for weight in view.weights]
        self.space = JointSpace.of(encodings.blocks, weights, self.bags, language)
        self.places = self.space.place(encodings.blocks, self.bags)
        self.index = NeighbourIndex(normalize(self.places), fingerprints(texts))

        names = NameScaler.of(encodings.fits, ~anchors, rows.labels)
        of_examples = names.each(encodings.fits).sum(0)[rows.of_examples]
        trust = confidence.trust_in_names(of_examples, rows.truth[rows.of_examples])
        self.names = names.trusted(trust)

        base = KnowledgeBase.warm(context, options.knowledge)
        mentions = [[] if a else base.mentions(t) for a, t in zip(anchors, texts, strict=True)]
        self.concepts = concepts.commonest(mentions)
        self.pool = TextPool(
            self.index.points,
            self.names.each(encodings.fits).sum(0),
            self.index.graph(),
            concepts.ConceptMentions(mentions, self.concepts),
            _concept_priors(self.concepts, self.views[-1], vectors[-1], context) ** trust,
            anchors,
        )


def _novelty(features: _PoolFeatures, truth: Integers, chances: Floats) -> tuple[Novelty, Floats]:
    """The novelty model, and the chance that each text of the pool is of a listed kind."""
    pool, known = features.pool, truth != UNLABELLED
    similarities = features.index.similarity(features.places, pool.neighbours)
    labels = np.where(known, truth, chances.argmax(1))
    novelty = Novelty.of(pool.neighbours, similarities, labels, known & ~pool.anchors, pool.anchors)
    return novelty, novelty.judge(pool.neighbours, similarities)[0]


def _cascade(
    training_set: TrainingSet[LabelSet, HumanLabel],
    rows: _Rows,
    features: _PoolFeatures,
    chances: Floats,
    listed: Floats,
    curve: LogisticCurve,
    context: Context,
) -> tuple[quick.QuickClassifier | None, float]:
    """The quick model, if any, and the threshold for what both models will give."""
    chances, listed, options = chances[rows.of_batch], listed[rows.of_batch], context.options
    levels = curve(confidence.log_odds(chances))
    confidences = levels * listed
    counts = np.array([training_set.batch[text] for text in rows.texts[rows.of_batch]])
    if options.full or len(counts) < constants.FEWEST_TEXTS:
        return None, lowest_trusted(confidences, counts, options.max_error)
    model, margins = quick.distil(features.bags[rows.of_batch], chances, levels, listed)
    later = np.where(margins >= model.margin, model.curve(margins), confidences)
    later_counts = counts * max(training_set.distinct / len(counts) - 1, 1e-6)
    both = np.concatenate([confidences, later]), np.concatenate([counts, later_counts])
    return model, lowest_trusted(*both, options.max_error)


def _examples(
    samples: Sequence[Example], earlier: MixtureState | None, labels: Sequence[str], seed: int
) -> list[Example]:
    """This job's and the base version's. If there are too many, the rarest labels keep theirs."""
    older = carried(earlier.examples, samples, lambda example: example.text) if earlier else []
    usable = [e for e in [*samples, *older] if e.text.text.strip() and e.human.label in labels]
    random.Random(seed).shuffle(usable)
    counts: Counter[str] = Counter()

    def turn(example: Example) -> int:
        counts[example.human.label] += 1
        return counts[example.human.label]

    return sorted(usable, key=turn)[: constants.MOST_EXAMPLES]


def _as_text(label: Label) -> Text:
    return Text(" ".join([*label_words(label), label.description]).strip() or label.name)


def _concept_priors(known: Sequence[str], view: View, labels: Floats, context: Context) -> Floats:
    """For each concept, the chances of the labels by its name alone."""
    if not known:
        return np.zeros((0, len(labels)), np.float32)
    (fits,) = view.encode(context.models, known, labels).fits
    return np.asarray(softmax(fits / max(fits.std(), 1e-6), 1))
