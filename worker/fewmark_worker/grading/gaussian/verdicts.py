"""Combine the rules' rulings and the processes' forecasts into a mark for each point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewmark_worker.arrays import Floats
from fewmark_worker.grading.gaussian.rounding import choose
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.lexical.process import Forecast
from fewmark_worker.grading.overrides import RuleMark, even, overlay
from fewmark_worker.grading.scale import confidences


class PointVerdict(NamedTuple):
    mark: float
    rule_mark: RuleMark
    nearest: Sequence[int]
    chances: Floats


class Verdict(NamedTuple):
    """On one answer, before the policy."""

    points: Sequence[PointVerdict]
    confidence: float
    cut: bool


def verdicts(
    state: GraderState,
    rule_marks: Sequence[Sequence[RuleMark]],
    forecasts: Sequence[Forecast],
    cut: Sequence[bool],
) -> list[Verdict]:
    """`rule_marks` has a row for each answer. Without a study there are no `forecasts`."""
    answers = len(cut)
    totals, chances, columns = np.zeros(answers), [], []
    for point, scale in enumerate(state.scales):
        ruled = [row[point] for row in rule_marks]
        if state.processes:
            forecast = forecasts[point]
            levels = choose(scale, forecast.chances, state.processes.distributions[point])
        else:
            forecast = Forecast(even(scale, answers), np.zeros((answers, 0), np.int64))
            levels = np.zeros(answers, np.int64)
        given = [own if r.level is None else r.level for own, r in zip(levels, ruled, strict=True)]
        totals += scale[given]
        chances.append(overlay(forecast.chances, ruled))
        parts = scale[given].tolist(), ruled, forecast.nearest.tolist(), chances[-1]
        columns.append(map(PointVerdict, *parts))
    sure = confidences(state.scales, chances, totals).tolist()
    return list(map(Verdict, zip(*columns, strict=True), sure, cut))
