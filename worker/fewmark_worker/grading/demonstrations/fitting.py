"""Fit one model to all of a job's questions, and measure how far it can be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from fewmark_shared.language import language_of
from fewmark_shared.records import HumanMark, Mark, Question
from fewmark_worker.grading.demonstrations.augmentation import augmented
from fewmark_worker.grading.demonstrations.calibration import calibrate
from fewmark_worker.grading.demonstrations.holdout import Holdout
from fewmark_worker.grading.demonstrations.predictor import Predictor
from fewmark_worker.grading.demonstrations.state import SEEN, DemonstrationState
from fewmark_worker.grading.demonstrations.tuning import settings, tune
from fewmark_worker.method import Context, Fitted, TrainingSet

_TRAINING_SHARE = 0.85


def fit(
    training_sets: Sequence[TrainingSet[Question, HumanMark]], context: Context
) -> list[Fitted[Mark]]:
    """Pre-training without `context.base`, and fine-tuning with it."""
    base = next(map(DemonstrationState.of, context.base.values()), None)
    seed = context.options.seed
    state = settings(language_of(_texts(training_sets)), base, context)
    seen = set(base.arrays[SEEN].tolist()) if base else set()
    holdouts = [Holdout(training_set, seen, context) for training_set in training_sets]
    ordered = sorted(holdouts, key=lambda holdout: holdout.question.id)

    examples = [e for h in ordered for e in augmented(h.question, h.scales, h.trained, seed)]
    training = replace(context, progress=lambda share: context.progress(_TRAINING_SHARE * share))
    state = tune(state, examples, base, training)
    seen |= {holdout.digest(sample) for holdout in holdouts for sample in holdout.trained}
    state.arrays[SEEN] = np.array(sorted(seen), np.int64)

    predictor, outcomes = Predictor(state, context.models), []
    for done, holdout in enumerate(ordered, 1):
        outcomes += holdout.test(predictor)
        context.progress(1 - (1 - _TRAINING_SHARE) * (1 - done / len(ordered)))
    calibrations = calibrate(outcomes)
    questions = {h.question.id: h.question_state(calibrations.get(h.question.id)) for h in ordered}

    artifact = msgspec.structs.replace(state, questions=questions).artifact()
    pretrained = state.lm, state.encoder
    pairs = ((holdout, questions[holdout.question.id]) for holdout in holdouts)
    return [Fitted(artifact, pretrained, h.held_out(own), h.results(own)) for h, own in pairs]


def _texts(training_sets: Sequence[TrainingSet[Question, HumanMark]]) -> Iterator[str]:
    for training_set in training_sets:
        yield training_set.subject.text
        yield from training_set.subject.references
        yield from (sample.text.text for sample in training_set.samples)
        yield from (text.text for text in training_set.batch)
