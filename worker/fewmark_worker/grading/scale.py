"""The marks that a question allows, and how its points' marks add up.

A point's scale is its allowed marks in rising order, and a level is a place on a scale.
Chances are a matrix with a row for each answer and a column for each level.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from fewmark_shared.records import Question
from fewmark_worker.arrays import Flags, Floats, Integers
from fewmark_worker.grading.samples import MarkedAnswer

_MAX_STEPS = 100
_DIGITS = 9
_EPSILON = 1e-9


def scales_of(question: Question, marked: Sequence[MarkedAnswer]) -> list[Floats]:
    given = given_marks(question, marked)
    seen = [np.unique(marks[~np.isnan(marks)]) for marks in given.T]
    steps = [
        point.step or _step([point.max_score, *marks])
        for point, marks in zip(question.points, seen, strict=True)
    ]
    # A total that the points' steps cannot make shows a finer step, though not on which point.
    unit = _step(steps)
    odd = [m.score for m in marked if _step([unit, m.score]) < unit]
    return [
        _scale(point.max_score, point.step or _step([step, *odd]), marks)
        for point, step, marks in zip(question.points, steps, seen, strict=True)
    ]


def given_marks(question: Question, marked: Sequence[MarkedAnswer]) -> Floats:
    """A column for each point, with NaN where the marker gave only a total."""
    count = len(question.points)
    rows = [(m.score,) if count == 1 else m.points or (None,) * count for m in marked]
    return np.array(rows, np.float64).reshape(-1, count)


def level_below(scale: Floats, marks: Floats) -> Integers:
    return np.searchsorted(scale, marks + _EPSILON, "right") - 1


def agreement(marks: Floats, others: Floats, max_score: float) -> Flags:
    """`records.agrees`, for every pair."""
    return np.abs(marks[:, None] - others) <= max_score / 10 + _EPSILON


def add_up(scales: Sequence[Floats], chances: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The scale and chances of the total, taking the points as independent."""
    totals, so_far = scales[0], chances[0]
    for scale, chance in zip(scales[1:], chances[1:], strict=True):
        totals, places = np.unique(np.add.outer(scale, totals).round(_DIGITS), return_inverse=True)
        summed = np.zeros((len(chance), len(totals)))
        for level, columns in enumerate(places.reshape(len(scale), -1)):
            summed[:, columns] += so_far * chance[:, level, None]
        so_far = summed
    return totals, so_far


def confidences(scales: Sequence[Floats], chances: Sequence[Floats], totals: Floats) -> Floats:
    """The chance that a person's total is within a tenth of the maximum of each of these."""
    possible, summed = add_up(scales, chances)
    near: Floats = (summed * agreement(totals, possible, possible[-1])).sum(1)
    return np.minimum(near, 1).round(4)


def likelihood(
    point: int, scales: Sequence[Floats], chances: Sequence[Floats], given: Floats, totals: Floats
) -> Floats:
    """How well each level of one point fits the marker's marks, given the others' chances."""
    own = _certain(scales[point], given[:, point])
    known = ~np.isnan(given)
    if known[:, point].all():
        return own
    others = [p for p in range(len(scales)) if p != point]
    rest, rest_chances = add_up(
        [scales[p] for p in others],
        [np.where(known[:, [p]], _certain(scales[p], given[:, p]), chances[p]) for p in others],
    )
    needed = totals[:, None] - scales[point]
    places = level_below(rest, needed)
    miss = np.abs(rest[places] - needed)
    fits = np.take_along_axis(rest_chances + _EPSILON, places, 1)
    fits *= miss <= miss.min(1, keepdims=True) + _EPSILON
    return np.where(known[:, [point]], own, fits / fits.max(1, keepdims=True))


def split(
    scales: Sequence[Floats], chances: Sequence[Floats], given: Floats, totals: Floats
) -> Integers:
    """The likeliest levels that make each total, a column for each point."""
    given, levels = given.copy(), np.zeros(given.shape, np.int64)
    for point, scale in enumerate(scales):
        belief = likelihood(point, scales, chances, given, totals) * (chances[point] + _EPSILON)
        levels[:, point] = belief.argmax(1)
        given[:, point] = scale[levels[:, point]]
    return levels


def _certain(scale: Floats, marks: Floats) -> Floats:
    levels: Integers = np.abs(np.nan_to_num(marks)[:, None] - scale).argmin(1)
    return np.eye(len(scale))[levels]


def _step(marks: Iterable[float]) -> float:
    """The largest step, of at most 1, that makes all these marks."""
    return 1 / math.lcm(*(Fraction(mark).limit_denominator(1000).denominator for mark in marks))


def _scale(top: float, step: float, seen: Floats) -> Floats:
    """A very fine scale is thinned out, but keeps the marks that markers use."""
    stride = step * max(1, math.ceil(top / step / _MAX_STEPS - _EPSILON))
    used = np.minimum(np.round(seen / step) * step, top)[:: len(seen) // _MAX_STEPS + 1]
    return np.unique(np.round([*np.arange(0, top, stride), *used, top], _DIGITS))
