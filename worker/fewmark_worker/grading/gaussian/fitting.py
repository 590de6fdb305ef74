"""Fit a grader to each question."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from fewmark_shared.records import HumanMark, Mark, Question
from fewmark_worker.grading.gaussian.base import BaseVersion, weight_evidence_of
from fewmark_worker.grading.gaussian.forecaster import Forecaster
from fewmark_worker.grading.gaussian.grader import GaussianGrader
from fewmark_worker.grading.gaussian.rounding import MarkDistribution
from fewmark_worker.grading.gaussian.state import GraderState, ProcessState
from fewmark_worker.grading.lexical.process import OrdinalProcess
from fewmark_worker.grading.lexical.trainer import LexicalFit, Trainer, parser_for
from fewmark_worker.grading.overrides import is_argued
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import threshold_of
from fewmark_worker.grading.screening import screen
from fewmark_worker.method import Context, Fitted, TrainingSet
from fewmark_worker.text.forms import copy_key

_CAUTION = 5
"""Confidence learnt from few samples is itself unsure. With this many, aim at half the error."""


def fit(
    training_sets: Sequence[TrainingSet[Question, HumanMark]], context: Context
) -> list[Fitted[Mark]]:
    base, fitted = BaseVersion(context.base), []
    for training_set in training_sets:
        fitted.append(_fit(training_set, base, context))
        context.progress(len(fitted) / len(training_sets))
    return fitted


def _fit(
    training_set: TrainingSet[Question, HumanMark], base: BaseVersion, context: Context
) -> Fitted[Mark]:
    parser, options = parser_for(training_set, context), context.options
    trainer, contradicted = screen(
        training_set, base.trainer(training_set, parser, options.seed), options.seed
    )
    rows: Counter[str] = Counter({text.text: count for text, count in training_set.batch.items()})
    levels, processes, forecaster = trainer.levels, None, None
    if not trainer.rules_suffice:
        lexical = base.learn(trainer)
        forecaster = Forecaster.fit(trainer, lexical, context.options)
        levels, processes = lexical.levels, _process_state(trainer, lexical, forecaster, rows)
    marked, scales = tuple(trainer.marked), tuple(trainer.scales)
    argued = is_argued(trainer.answers)
    state = GraderState(
        training_set.subject,
        parser.language,
        marked,
        scales,
        levels,
        processes,
        options.max_error,
        argued,
    )
    state = replace(state, contradicted=contradicted)

    grader = GaussianGrader(state, forecaster, parser)
    texts = list(dict.fromkeys([*trainer.batch, *trainer.samples, ""]))
    decisions = dict(zip(texts, grader.decide(texts, parser), strict=True))
    left_out = grader.left_out(parser)
    unmarked = [(decisions[text], rows[text]) for text in trainer.batch]
    aim = options.max_error * len(marked) / (len(marked) + _CAUTION)
    threshold = threshold_of(unmarked or [(pending, 1) for pending in left_out.values()], aim)

    unseen = {copy_key(text): d for text, d in {"": decisions[""], **left_out}.items()}
    held_out = {
        sample.id: unseen[key].settle(threshold)
        for sample in training_set.samples
        if (key := copy_key(sample.text.text)) in unseen
    }
    known = [*training_set.batch, *(sample.text for sample in training_set.samples)]
    results = {t: decisions[t.text].settle(threshold) for t in known if t.text in decisions}
    pretrained = [processes.semantic.encoder] if processes else []
    return Fitted(replace(state, threshold=threshold).artifact(), pretrained, held_out, results)


def _process_state(
    trainer: Trainer, lexical: LexicalFit, forecaster: Forecaster, rows: Counter[str]
) -> ProcessState:
    inputs = trainer.inputs(trainer.answers, lexical.weights)
    weights = np.array([rows[text] or 1 for text in trainer.answers], np.float64)
    forecasts = map(OrdinalProcess.forecast, forecaster.cheap, inputs)
    return ProcessState(
        trainer.features.profile,
        forecaster.semantic,
        Phrasing.of([trainer.parser.parse(text).words for text in trainer.answers]),
        tuple(lexical.weights),
        tuple(process.posterior for process in forecaster.cheap),
        tuple(process.posterior for process in forecaster.full),
        tuple(
            MarkDistribution.of(s, f.chances, weights)
            for s, f in zip(trainer.scales, forecasts, strict=True)
        ),
        forecaster.cascade,
        weight_evidence_of(lexical),
    )
