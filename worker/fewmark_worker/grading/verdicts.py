"""Combine the rules' rulings and the processes' forecasts into a mark for each point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewmark_worker.arrays import Floats
from fewmark_worker.grading.decision import choose, confidences
from fewmark_worker.grading.habits import Ruling, even, overlay
from fewmark_worker.grading.learnt import Learnt
from fewmark_worker.grading.process import Forecast


class PointVerdict(NamedTuple):
    mark: float
    ruling: Ruling
    nearest: Sequence[int]
    chances: Floats


class Verdict(NamedTuple):
    """On one answer, before the policy."""

    points: Sequence[PointVerdict]
    confidence: float
    cut: bool


def verdicts(
    learnt: Learnt,
    rulings: Sequence[Sequence[Ruling]],
    forecasts: Sequence[Forecast],
    cut: Sequence[bool],
) -> list[Verdict]:
    """`rulings` has a row for each answer. Without a study there are no `forecasts`."""
    answers = len(cut)
    totals, chances, columns = np.zeros(answers), [], []
    for point, scale in enumerate(learnt.scales):
        ruled = [row[point] for row in rulings]
        if learnt.study:
            forecast = forecasts[point]
            levels = choose(scale, forecast.chances, learnt.study.cohorts[point])
        else:
            forecast = Forecast(even(scale, answers), np.zeros((answers, 0), np.int64))
            levels = np.zeros(answers, np.int64)
        given = [own if r.level is None else r.level for own, r in zip(levels, ruled, strict=True)]
        totals += scale[given]
        chances.append(overlay(forecast.chances, ruled))
        parts = scale[given].tolist(), ruled, forecast.nearest.tolist(), chances[-1]
        columns.append(map(PointVerdict, *parts))
    sure = confidences(learnt.scales, chances, totals).tolist()
    return list(map(Verdict, zip(*columns, strict=True), sure, cut))
