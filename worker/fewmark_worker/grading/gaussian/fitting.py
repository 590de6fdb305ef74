"""Fit a grader to each question."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from fewmark_shared.records import HumanMark, Mark, Question, Text
from fewmark_worker.grading import constants
from fewmark_worker.grading.gaussian.base import BaseVersion
from fewmark_worker.grading.gaussian.calibration import Calibration, ExamOutcomes, Outcomes
from fewmark_worker.grading.gaussian.choosing.picking import candidates, pick
from fewmark_worker.grading.gaussian.explaining.parts import finished
from fewmark_worker.grading.gaussian.grader import GaussianGrader
from fewmark_worker.grading.gaussian.judging.fitting import JudgeRecord
from fewmark_worker.grading.gaussian.meaning.rubrics import with_sentences
from fewmark_worker.grading.gaussian.meaning.semantic import (
    SemanticFeatures,
    encode_ahead,
    encoder_for,
)
from fewmark_worker.grading.gaussian.rounding import MarkDistribution
from fewmark_worker.grading.gaussian.state import (
    GraderState,
    PointState,
    ProcessState,
    WeightEvidence,
)
from fewmark_worker.grading.lexical.features import LexicalFeatures
from fewmark_worker.grading.lexical.process import OrdinalProcess
from fewmark_worker.grading.lexical.trainer import LexicalFit, PointFit, Trainer
from fewmark_worker.grading.overrides import is_argued
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import PendingMark, threshold_of
from fewmark_worker.grading.policy.suspected import common_results
from fewmark_worker.grading.screening import screen
from fewmark_worker.keys import Division, divide
from fewmark_worker.method import Context, Fitted, TrainingSet
from fewmark_worker.text.forms import copy_key


def fit(
    training_sets: Sequence[TrainingSet[Question, HumanMark]], context: Context
) -> list[Fitted[Mark]]:
    base, judge, fitted = BaseVersion(context.base), JudgeRecord(context), []
    exam = ExamOutcomes(context)
    divided = [by_points(training_set, base, context) for training_set in training_sets]
    encode_ahead([trainer for trainer, _ in divided], context.options)
    for training_set, (trainer, division) in zip(training_sets, divided, strict=True):
        fitted.append(_fit(training_set, trainer, division, base, judge, exam, context))
        context.progress(len(fitted) / len(training_sets))
    return fitted


def fit_state(trainer: Trainer, fit: LexicalFit | None, context: Context) -> GraderState:
    """All but the threshold and what screening set aside. Without a `fit`, the rules mark alone."""
    return GraderState(
        question=trainer.question,
        scales=trainer.scales,
        marked=trainer.marked,
        levels=(fit or trainer).levels,
        contradicted=(),
        phrasing=trainer.phrasing() if fit else Phrasing(),
        argued=is_argued(trainer.answers),
        language=trainer.parser.language,
        processes=_fit_processes(trainer, fit.points, context) if fit else None,
        max_error=context.options.max_error,
        by_part=trainer.parser.key.has_parts,
        sentences=trainer.parser.sentences,
    )


def by_points(
    training_set: TrainingSet[Question, HumanMark], base: BaseVersion, context: Context
) -> tuple[Trainer, Division]:
    """A trainer for the points that the key divides into, with the base's samples."""
    division = divide(training_set.subject)
    trainer = Trainer.of(dataclasses.replace(training_set, subject=division.question), context)
    trainer = base.carried_into(trainer, training_set.subject)
    return with_sentences(trainer, context.options), division


def _fit(
    given: TrainingSet[Question, HumanMark],
    trainer: Trainer,
    division: Division,
    base: BaseVersion,
    judge: JudgeRecord,
    exam: ExamOutcomes,
    context: Context,
) -> Fitted[Mark]:
    trainer, contradicted = screen(trainer)
    training_set, parser, count = trainer.training_set, trainer.parser, len(trainer.marked)
    lexical = None if trainer.rules_suffice else base.fit(trainer)
    state = replace(fit_state(trainer, lexical, context), contradicted=contradicted)
    state = replace(state, suspected=common_results(state, training_set, parser))
    if division.question != given.subject:
        state = replace(state, printed=given.subject, shared=division.shared)

    is_measurable = lexical and count >= constants.FEWEST_SAMPLES
    peers = exam.besides(given.subject) if is_measurable else None
    state = replace(state, peer_marks=sum(len(each.right) for each in peers or ()))
    grader = GaussianGrader(state, parser)
    state, decisions, left_out = _measure(state, grader, trainer, peers)
    # What it would do with no judge comes first, as the judge's reader falls back on it.
    if judged := judge.state_for(given, trainer):
        state = replace(state, judge=judged)
        peers = exam.besides(given.subject, judged=True) if is_measurable else None
        grader = GaussianGrader(state, parser, context.replies)
        state, decisions, left_out = _measure(state, grader, trainer, peers)
    threshold = state.final_threshold

    unseen = {copy_key(text): d for text, d in {"": decisions[""], **left_out}.items()}
    held_out = {
        sample.id: finished(left_out.get(sample.text.text, unseen[key]).settle(threshold), state)
        for sample in training_set.samples
        if (key := copy_key(sample.text.text)) in unseen
    }
    known = [*training_set.batch, *(sample.text for sample in training_set.samples)]
    results = {
        t: finished(decisions[t.text].settle(threshold), state)
        for t in known
        if t.text in decisions
    }
    semantic = state.processes.semantic if state.processes else None
    pretrained = [semantic.encoder] if semantic else []
    picks = _picks(trainer, grader, results)
    return Fitted(state.artifact(), pretrained, held_out, results, picks)


def _measure(
    state: GraderState, grader: GaussianGrader, trainer: Trainer, peers: Sequence[Outcomes] | None
) -> tuple[GraderState, dict[str, PendingMark], dict[str, PendingMark]]:
    """With its threshold and, given `peers`, its calibration; then all marks, and held-out ones."""
    texts = list(dict.fromkeys([*trainer.batch, *trainer.samples, ""]))
    decisions = dict(zip(texts, grader.decide(texts, trainer.parser), strict=True))
    left_out = grader.left_out(trainer.parser)
    if peers is not None:
        held = ((left_out[sample.text], sample.score) for sample in state.every_sample)
        own = (pair for pair in held if pair[0].is_judged or not state.judge)
        outcomes = Outcomes.of(state.question, own)
        state = state.measured(outcomes=outcomes, calibration=Calibration.fit(outcomes, peers))
        decisions, left_out = _calibrated(decisions, state), _calibrated(left_out, state)
    unmarked = _unmarked(trainer.training_set, decisions)
    borrowed = max(state.peer_marks, grader.reader.borrowed_samples if grader.reader else 0)
    count = len(trainer.marked) + borrowed
    aim = state.max_error * count / (count + constants.CAUTION)
    threshold = threshold_of(unmarked or [(pending, 1) for pending in left_out.values()], aim)
    return state.measured(threshold=threshold), decisions, left_out


def _unmarked(
    training_set: TrainingSet[Question, HumanMark], decisions: Mapping[str, PendingMark]
) -> list[tuple[PendingMark, float]]:
    """The batch's marks with their rows, and the samples' copies in the same proportion."""
    share = len(training_set.batch) / max(1, training_set.distinct)
    copies = {text: rows * share for text, rows in training_set.copies.items()}
    every = (*training_set.batch.items(), *copies.items())
    return [(decisions[t.text], rows) for t, rows in every if rows and t.text in decisions]


def _calibrated(marks: Mapping[str, PendingMark], state: GraderState) -> dict[str, PendingMark]:
    return dict(zip(marks, state.calibrated([*marks.values()]), strict=True))


def _picks(trainer: Trainer, grader: GaussianGrader, results: Mapping[Text, Mark]) -> list[Text]:
    """An unsure answer will need a person anyway, so what its mark teaches comes free."""
    if not grader.forecaster:
        return []
    batch = trainer.training_set.batch
    in_review = candidates(trainer, {text: n for text, n in batch.items() if results[text].review})
    rows = dict(Counter(in_review).most_common(constants.CANDIDATES))
    unsure = np.array([1 - results[text].confidence for text in rows])
    return pick(grader.forecaster, trainer.parser, rows, constants.PICKS, unsure)


def _fit_processes(trainer: Trainer, fits: Sequence[PointFit], context: Context) -> ProcessState:
    """Learn again what the lexical processes learnt, now with the encoder if it is worth its time.

    For a large class whose every point has a check, it mends few marks and doubles the time. So
    there it waits for a regrade, whose vectors serve every later one too.
    """
    parser, features, options = trainer.parser, trainer.features, context.options
    is_large = trainer.training_set.distinct > constants.ALL_ENCODED
    cascade = bool(trainer.samples) and is_large and not (options.full or parser.by_sentence)
    semantic, processes = None, [fit.process for fit in fits]
    if any(parser.key.prose) or context.is_regrade or not cascade:
        semantic = SemanticFeatures.fit(trainer, encoder_for(parser, options))
        samples = semantic.added_to([fit.process.samples for fit in fits], semantic.samples)
        processes = [
            OrdinalProcess.fit(richer, fit.likelihood, fit.counts, trainer.least_smoothing)
            for fit, richer in zip(fits, samples, strict=True)
        ]
    batch = features.inputs(trainer.answers, parser, [fit.weights for fit in fits])
    rows = np.array([trainer.training_set.batch.get(Text(a), 1) for a in trainer.answers], float)
    points = []
    for fit, scale, full, answers in zip(fits, trainer.scales, processes, batch, strict=True):
        distribution = MarkDistribution.of(scale, fit.process.forecast(answers).chances, rows)
        points.append(PointState(fit.weights, fit.process.posterior, full.posterior, distribution))
    evidence = _weight_evidence(features, fits)
    return ProcessState(features.profile, semantic, tuple(points), cascade, evidence)


def _weight_evidence(features: LexicalFeatures, fits: Sequence[PointFit]) -> WeightEvidence:
    size = len(features.prior_weights)
    pull, precision = np.zeros(size), np.zeros((size, size))
    for fit in fits:
        gradient, curvature = fit.process.pull(features.signals_in(fit.process.samples.dense))
        shift = np.append((fit.weights - features.prior_weights)[:-1], 0)
        pull, precision = pull + gradient + curvature @ shift, precision + curvature
    return WeightEvidence(pull.astype(np.float32), precision.astype(np.float32))
