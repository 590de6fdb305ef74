"""How far a judge is to be believed on one question.

A judge has a skill and a leniency there, which together give the chance of each of its marks for
each of a person's. Both are unknown, so a belief is a log weight for each pair of values on a grid.
"""

from collections.abc import Iterable

import numpy as np
from scipy.special import softmax

from fewmark_worker.arrays import Floats, Integers
from fewmark_worker.grading.gaussian.judging import constants

_SKILL, _LENIENCY = map(np.ravel, np.meshgrid(constants.SKILLS, constants.LENIENCIES))
_TINY = 1e-9


def confusion(scale: Floats) -> Floats:
    """The chance of the judge's level, by point of the grid, a person's level, and its own."""
    shares = scale / scale[-1]
    closeness = (np.eye(len(scale)) + 1 - np.abs(shares[:, None] - shares)) / 2
    odds = _SKILL[:, None, None] * closeness + _LENIENCY[:, None, None] * shares
    chances: Floats = softmax(odds, axis=2)
    return chances


def nearest_levels(scale: Floats, marks: Floats) -> Integers:
    levels: Integers = np.abs(marks[:, None] - scale).argmin(1)
    return levels


def record_on(scale: Floats, human: Floats, judged: Floats) -> Floats:
    """The log chance of its marks, by point of the grid and answer that people marked too."""
    chances = confusion(scale)[:, nearest_levels(scale, human), nearest_levels(scale, judged)]
    logs: Floats = np.log(chances)
    return logs


def prior(records: Iterable[Floats]) -> Floats:
    """The belief for a question, from its record on each of the exam's others."""
    apart = np.square((_SKILL[:, None] - _SKILL) / constants.SKILL_BY_QUESTION)
    apart += np.square((_LENIENCY[:, None] - _LENIENCY) / constants.LENIENCY_BY_QUESTION)
    to_question = (1 - constants.UNLIKE_EXAM) * softmax(-apart / 2, axis=1)
    to_question += constants.UNLIKE_EXAM / len(_SKILL)
    unusual = np.square((_SKILL - constants.USUAL_SKILL) / constants.SKILL_SPREAD)
    of_exam = -(unusual + np.square(_LENIENCY / constants.LENIENCY_SPREAD)) / 2
    for record in records:
        of_exam += np.log(to_question @ softmax(record))
    belief: Floats = np.log(softmax(of_exam) @ to_question)
    return belief


def joined(chances: Floats, of_mark: Floats, overlap: float) -> Floats:
    """One answer's `chances` once the judge's mark is known, with a row for each point of the grid.

    `of_mark` is that mark's column of `confusion`. With no `overlap`, the two err independently.
    """
    apart = chances * of_mark + _TINY
    apart /= apart.sum(1, keepdims=True)
    shared = overlap * np.interp(_SKILL, constants.SKILLS, constants.SHARED_ERRORS)[:, None]
    both: Floats = (1 - shared) * apart + shared * of_mark / of_mark.sum(1, keepdims=True)
    return both


def expected_skill(belief: Floats) -> float:
    return float(softmax(belief) @ _SKILL)
