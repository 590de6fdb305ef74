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
from fewmark_worker.grading.forms import copy_key
from fewmark_worker.grading.grader import Grader
from fewmark_worker.grading.habits import is_argued
from fewmark_worker.grading.learnt import Learnt, Study, pack
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import threshold_of
from fewmark_worker.grading.process import Process
from fewmark_worker.grading.screening import screen
from fewmark_worker.method import Context, Fitted, Lesson

_CAUTION = 5
"""Confidence learnt from few samples is itself unsure. With this many, aim at half the error."""


def fit(lessons: Sequence[Lesson[Question, HumanMark]], context: Context) -> list[Fitted[Mark]]:
    base, fitted = Base(context.base), []
    for lesson in lessons:
        fitted.append(_fit(lesson, base, context))
        context.progress(len(fitted) / len(lessons))
    return fitted


def _fit(lesson: Lesson[Question, HumanMark], base: Base, context: Context) -> Fitted[Mark]:
    reader, options = reader_for(lesson, context), context.options
    course, contradicted = screen(lesson, base.course(lesson, reader, options.seed), options.seed)
    rows: Counter[str] = Counter({text.text: count for text, count in lesson.batch.items()})
    levels, study, forecaster = course.levels, None, None
    if not course.rules_suffice:
        outcome = base.learn(course)
        forecaster = Forecaster.fit(course, outcome, context.options)
        levels, study = outcome.levels, _study(course, outcome, forecaster, rows)
    marked, scales = tuple(course.marked), tuple(course.scales)
    argued = is_argued(course.answers)
    learnt = Learnt(
        lesson.subject, reader.language, marked, scales, levels, study, options.max_error, argued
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
        for sample in lesson.samples
        if (key := copy_key(sample.text.text)) in unseen
    }
    known = [*lesson.batch, *(sample.text for sample in lesson.samples)]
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
