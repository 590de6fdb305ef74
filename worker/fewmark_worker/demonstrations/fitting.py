"""Fit one model to all of a job's questions, and measure how far it can be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from fewmark_shared.language import language_of
from fewmark_shared.records import HumanMark, Mark, Question
from fewmark_worker.artifacts import Artifact
from fewmark_worker.demonstrations.augmentation import augmented
from fewmark_worker.demonstrations.calibration import calibrate
from fewmark_worker.demonstrations.holdout import Holdout
from fewmark_worker.demonstrations.learnt import SEEN
from fewmark_worker.demonstrations.reader import Reader
from fewmark_worker.demonstrations.tuning import settings, tune
from fewmark_worker.method import Context, Fitted, TrainingSet

_TRAINING_SHARE = 0.85


def fit(
    training_sets: Sequence[TrainingSet[Question, HumanMark]], context: Context
) -> list[Fitted[Mark]]:
    """Pre-training without `context.base`, and fine-tuning with it."""
    base, seed = next(iter(context.base.values()), None), context.options.seed
    learnt = settings(language_of(_texts(training_sets)), base, context)
    seen = set(base.arrays[SEEN].tolist()) if base else set()
    holdouts = [Holdout(training_set, seen, context) for training_set in training_sets]
    ordered = sorted(holdouts, key=lambda holdout: holdout.question.id)

    examples = [e for h in ordered for e in augmented(h.question, h.scales, h.trained, seed)]
    training = replace(context, progress=lambda share: context.progress(_TRAINING_SHARE * share))
    learnt, arrays = tune(learnt, examples, base, training)
    seen |= {holdout.digest(sample) for holdout in holdouts for sample in holdout.trained}
    arrays[SEEN] = np.array(sorted(seen), np.int64)

    reader, outcomes = Reader(learnt, arrays, context.models), []
    for done, holdout in enumerate(ordered, 1):
        outcomes += holdout.test(reader)
        context.progress(1 - (1 - _TRAINING_SHARE) * (1 - done / len(ordered)))
    calibrations = calibrate(outcomes)
    terms = {h.question.id: h.terms(calibrations.get(h.question.id)) for h in ordered}

    meta = msgspec.json.encode(msgspec.structs.replace(learnt, questions=terms))
    artifact, pretrained = Artifact(meta, arrays), (learnt.lm, learnt.encoder)
    pairs = ((holdout, terms[holdout.question.id]) for holdout in holdouts)
    return [Fitted(artifact, pretrained, h.held_out(own), h.results(own)) for h, own in pairs]


def _texts(training_sets: Sequence[TrainingSet[Question, HumanMark]]) -> Iterator[str]:
    for training_set in training_sets:
        yield training_set.subject.text
        yield from (
            reference for point in training_set.subject.points for reference in point.references
        )
        yield from (sample.text.text for sample in training_set.samples)
        yield from (text.text for text in training_set.batch)
