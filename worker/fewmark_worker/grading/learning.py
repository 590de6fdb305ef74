"""Fit a grader to each question."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from fewmark_shared.records import HumanMark, Mark, Question
from fewmark_worker.grading.base import Base, taught_by
from fewmark_worker.grading.course import Course, Outcome, reader_for
from fewmark_worker.grading.decision import Cohort
from fewmark_worker.grading.forecaster import Forecaster
from fewmark_worker.grading.grader import Grader
from fewmark_worker.grading.habits import is_argued
from fewmark_worker.grading.learnt import Learnt, Study, pack
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import threshold_of
from fewmark_worker.grading.process import Process
from fewmark_worker.grading.screening import screen
from fewmark_worker.method import Context, Fitted, TrainingSet
from fewmark_worker.text.forms import copy_key

_CAUTION = 5
"""Confidence learnt from few samples is itself unsure. With this many, aim at half the error."""


def fit(
    training_sets: Sequence[TrainingSet[Question, HumanMark]], context: Context
) -> list[Fitted[Mark]]:
    base, fitted = Base(context.base), []
    for training_set in training_sets:
        fitted.append(_fit(training_set, base, context))
        context.progress(len(fitted) / len(training_sets))
    return fitted


def _fit(
    training_set: TrainingSet[Question, HumanMark], base: Base, context: Context
) -> Fitted[Mark]:
    reader, options = reader_for(training_set, context), context.options
    course, contradicted = screen(
        training_set, base.course(training_set, reader, options.seed), options.seed
    )
    rows: Counter[str] = Counter({text.text: count for text, count in training_set.batch.items()})
    levels, study, forecaster = course.levels, None, None
    if not course.rules_suffice:
        outcome = base.learn(course)
        forecaster = Forecaster.fit(course, outcome, context.options)
        levels, study = outcome.levels, _study(course, outcome, forecaster, rows)
    marked, scales = tuple(course.marked), tuple(course.scales)
    argued = is_argued(course.answers)
    learnt = Learnt(
        training_set.subject,
        reader.language,
        marked,
        scales,
        levels,
        study,
        options.max_error,
        argued,
    )
    learnt = replace(learnt, contradicted=contradicted)

    grader = Grader(learnt, forecaster, reader)
    texts = list(dict.fromkeys([*course.batch, *course.samples, ""]))
    decisions = dict(zip(texts, grader.decide(texts, reader), strict=True))
    left_out = grader.left_out(reader)
    unmarked = [(decisions[text], rows[text]) for text in course.batch]
    aim = options.max_error * len(marked) / (len(marked) + _CAUTION)
    threshold = threshold_of(unmarked or [(decision, 1) for decision in left_out.values()], aim)

    unseen = {copy_key(text): d for text, d in {"": decisions[""], **left_out}.items()}
    held_out = {
        sample.id: unseen[key].settle(threshold)
        for sample in training_set.samples
        if (key := copy_key(sample.text.text)) in unseen
    }
    known = [*training_set.batch, *(sample.text for sample in training_set.samples)]
    results = {t: decisions[t.text].settle(threshold) for t in known if t.text in decisions}
    pretrained = [study.meaning.encoder] if study else []
    return Fitted(pack(replace(learnt, threshold=threshold)), pretrained, held_out, results)


def _study(course: Course, outcome: Outcome, forecaster: Forecaster, rows: Counter[str]) -> Study:
    inputs = course.inputs(course.answers, outcome.weights)
    weights = np.array([rows[text] or 1 for text in course.answers], np.float64)
    forecasts = map(Process.forecast, forecaster.cheap, inputs)
    return Study(
        course.features.profile,
        forecaster.meaning,
        Phrasing.of([course.reader.read(text).words for text in course.answers]),
        tuple(outcome.weights),
        tuple(process.posterior for process in forecaster.cheap),
        tuple(process.posterior for process in forecaster.full),
        tuple(
            Cohort.of(s, f.chances, weights) for s, f in zip(course.scales, forecasts, strict=True)
        ),
        forecaster.cascade,
        taught_by(outcome),
    )
