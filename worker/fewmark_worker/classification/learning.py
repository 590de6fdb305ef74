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
from fewmark_worker.classification import concepts, confidence, mixture, quick
from fewmark_worker.classification.lexicon import Lexicon, Worded
from fewmark_worker.classification.mixture import UNLABELLED, Pool
from fewmark_worker.classification.model import Classifier
from fewmark_worker.classification.names import Names
from fewmark_worker.classification.space import Space
from fewmark_worker.classification.survey import survey
from fewmark_worker.classification.version import Memory, Settings, Version
from fewmark_worker.classification.views import View, choose_views
from fewmark_worker.method import Context, Fitted, Sample, TrainingSet
from fewmark_worker.prompting.confidence import Curve
from fewmark_worker.prompting.knowledge import KnowledgeBase
from fewmark_worker.prompting.neighbours import fingerprints, neighbours
from fewmark_worker.prompting.novelty import Novelty, likeness
from fewmark_worker.prompting.verbalizer import label_words
from fewmark_worker.threshold import lowest_trusted

Example = Sample[HumanLabel]

_MOST_TEXTS, _MOST_EXAMPLES = 4000, 4000


def fit(
    training_sets: Sequence[TrainingSet[LabelSet, HumanLabel]], context: Context
) -> list[Fitted[Labelling]]:
    (training_set,) = training_sets
    base = context.base.get(training_set.subject.id)
    earlier = Version.of(base).settings if base else None
    rows = _Rows.of(training_set, earlier, context.options.seed)
    study = _Study(rows, earlier, context)

    learnt = mixture.learn(study.pool, rows.truth)
    chances = study.pool.chances_by(learnt)
    tried = confidence.cross_validated(study.pool, rows.truth)
    curve = confidence.curve_for(study.pool, chances, tried, rows.truth[rows.of_examples])
    novelty, listed = _novelty(study, rows.truth, chances)
    quick_weights, gate, threshold = _cascade(
        training_set, rows, study, chances, listed, curve, context
    )

    settings = Settings(
        labels=tuple(label.name for label in rows.labels),
        views=study.views,
        terms=study.lexicon.terms,
        knowledge=context.options.knowledge,
        concepts=study.concepts,
        examples=tuple(rows.examples),
        curve=curve,
        gate=gate,
        threshold=threshold,
    )
    memory = Memory(study.pool.points, study.prints, study.lexicon.rarity, quick_weights)
    version = Version(settings, study.names, study.space, learnt, memory, novelty)
    results = Classifier(version, context).in_full(rows.texts, study.worded, study.seen)
    own, levels = set(training_set.samples), curve(confidence.leads(tried)).tolist()
    held_out = {
        example.id: Labelling(settings.labels[found.argmax()], level, level < threshold, ())
        for example, found, level in zip(rows.examples, tried, levels, strict=True)
        if example in own
    }
    pretrained = list(dict.fromkeys(view.pretrained for view in study.views))
    paid_for = {text: results[text] for text in rows.texts[len(rows.labels) :]}
    return [Fitted(version.artifact(), pretrained, held_out, paid_for)]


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
        cls, training_set: TrainingSet[LabelSet, HumanLabel], earlier: Settings | None, seed: int
    ) -> "_Rows":
        labels = training_set.subject.labels
        if len(labels) < 2:
            raise InputError("classifying needs at least two labels")
        names = [label.name for label in labels]
        examples = _examples(training_set.samples, earlier, names, seed)
        taught = {example.text for example in examples}
        unseen = (text for text in training_set.batch if text.text.strip() and text not in taught)
        batch = list(islice(unseen, _MOST_TEXTS))
        texts = [*map(_as_text, labels), *batch, *(example.text for example in examples)]
        given = [names.index(example.human.label) for example in examples]
        truth = np.array([*range(len(labels)), *[UNLABELLED] * len(batch), *given])
        end = len(labels) + len(batch)
        return cls(labels, examples, texts, truth, slice(len(labels), end), slice(end, None))


class _Study:
    """The rows as every view sees them, ready for the mixture."""

    def __init__(self, rows: _Rows, earlier: Settings | None, context: Context) -> None:
        models, options, texts = context.models, context.options, rows.texts
        anchors = np.arange(len(texts)) < len(rows.labels)
        written = [text.text for text in texts[len(rows.labels) :] or texts]
        language = language_of(written)
        if earlier and not (options.encoder or options.lm or options.template):
            self.views = earlier.views
        else:
            self.views = choose_views(models, options, language, rows.labels, written)
        vectors = [view.of_labels(models, rows.labels) for view in self.views]
        self.seen = seen = survey(self.views, vectors, [text.text for text in texts], context)

        self.worded = [Worded.of(text.text) for text in texts]
        self.lexicon = Lexicon.of(self.worded)
        self.bags: csr_array = self.lexicon.bags(self.worded)
        weights = [weight for view in self.views for weight in view.weights]
        self.space = Space.of(seen.blocks, weights, self.bags, language)
        self.places, self.prints = self.space.place(seen.blocks, self.bags), fingerprints(texts)
        points = normalize(self.places)

        names = Names.of(vectors, seen.fits, ~anchors, rows.labels)
        of_examples = names.each(seen.fits).sum(0)[rows.of_examples]
        trust = confidence.trust_in_names(of_examples, rows.truth[rows.of_examples])
        self.names = names.trusted(trust)

        base = KnowledgeBase.warm(context, options.knowledge)
        mentions = [[] if a else base.mentions(t) for a, t in zip(anchors, texts, strict=True)]
        self.concepts = concepts.commonest(mentions)
        self.pool = Pool(
            points,
            self.names.each(seen.fits).sum(0),
            neighbours(points, self.prints, points, self.prints),
            concepts.Mentioned(mentions, self.concepts),
            _likely(self.concepts, self.views[-1], vectors[-1], context) ** trust,
            anchors,
        )


def _novelty(study: _Study, truth: Integers, chances: Floats) -> tuple[Novelty, Floats]:
    """With the chance that each text of the pool is of a listed kind."""
    pool, known = study.pool, truth != UNLABELLED
    alike = likeness(study.places, pool.neighbours, pool.points)
    labels = np.where(known, truth, chances.argmax(1))
    novelty = Novelty.of(pool.neighbours, alike, labels, known & ~pool.anchors, pool.anchors)
    return novelty, novelty.listed(pool.neighbours, alike)


def _cascade(
    training_set: TrainingSet[LabelSet, HumanLabel],
    rows: _Rows,
    study: _Study,
    chances: Floats,
    listed: Floats,
    curve: Curve,
    context: Context,
) -> tuple[Floats, quick.Gate | None, float]:
    """The quick model's weights and gate, and the threshold for what both models will give."""
    chances, listed, options = chances[rows.of_batch], listed[rows.of_batch], context.options
    levels = curve(confidence.leads(chances))
    confidences = levels * listed
    counts = np.array([training_set.batch[text] for text in rows.texts[rows.of_batch]])
    if options.full or len(counts) < quick.FEWEST_TEXTS:
        return chances[:0], None, lowest_trusted(confidences, counts, options.max_error)
    weights, gate, margins = quick.distil(study.bags[rows.of_batch], chances, levels, listed)
    later = np.where(margins >= gate.margin, gate.curve(margins), confidences)
    later_counts = counts * max(training_set.distinct / len(counts) - 1, 1e-6)
    both = np.concatenate([confidences, later]), np.concatenate([counts, later_counts])
    return weights, gate, lowest_trusted(*both, options.max_error)


def _examples(
    samples: Sequence[Example], earlier: Settings | None, labels: Sequence[str], seed: int
) -> list[Example]:
    """This job's and the base version's. If there are too many, the rarest labels keep theirs."""
    newer = {sample.text for sample in samples}
    older = [e for e in earlier.examples if e.text not in newer] if earlier else []
    usable = [e for e in [*samples, *older] if e.text.text.strip() and e.human.label in labels]
    random.Random(seed).shuffle(usable)
    counts: Counter[str] = Counter()

    def turn(example: Example) -> int:
        counts[example.human.label] += 1
        return counts[example.human.label]

    return sorted(usable, key=turn)[:_MOST_EXAMPLES]


def _as_text(label: Label) -> Text:
    return Text(" ".join([*label_words(label), label.description]).strip() or label.name)


def _likely(known: Sequence[str], view: View, labels: Floats, context: Context) -> Floats:
    """For each concept, the chances of the labels by its name alone."""
    if not known:
        return np.zeros((0, len(labels)), np.float32)
    (fits,) = view.see(context.models, known, labels).fits
    return np.asarray(softmax(fits / max(fits.std(), 1e-6), 1))
