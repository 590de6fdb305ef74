"""Where the markers follow the arithmetic rules, and where they override them.

A wrong digit hardly shows in n-grams or to an encoder. So the rules' mark stands for each kind
of answer until samples of that very kind show the markers giving another, or until they have
so often reversed the rules that the result is plainly not what they mark.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fewmark_worker.arrays import Floats
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.grading import constants

_BECAUSE = re.compile(r"\b(?:because|since|cause|coz)\b|因为|由于", re.IGNORECASE)
_FEWEST_ARGUING = 5

_Kind = tuple[int, bool, tuple[bool, ...]]


@dataclass(frozen=True, slots=True)
class RuleMark:
    """What the rules give one point of one answer, after overrides: None where samples decide."""

    level: int | None = None
    confidence: float | None = None
    doubt: bool = False


class RuleOverrides:
    def __init__(self, scale: Floats, judged: Sequence[CheckResult], levels: Sequence[int]) -> None:
        """`judged` is what the rules made of each sample, and `levels` what its marker gave."""
        self._scale = scale.tolist()
        self._samples = list(zip(judged, levels, strict=True))
        self._met: Counter[_Kind] = Counter()
        self._overruled: Counter[_Kind] = Counter()
        self._vouched: Counter[str] = Counter()
        """What the rules left unread in samples that were marked as they would."""
        self._with_unread = 0
        self._departures = 0.0
        """Samples not marked as the rules would. One that the rules doubt counts half."""
        self._reversals = 0.0
        """The departures that give or take away full marks."""
        for check, level in self._samples:
            self._count(check, level, 1)

    @property
    def differ(self) -> bool:
        """The samples leave something that the rules alone would get wrong or doubt."""
        settled = (n >= constants.SETTLES_DOUBT for (_, doubt, _), n in self._met.items() if doubt)
        return (
            self._overruled.total() > 0
            or any(settled)
            or self._with_unread >= constants.SHOWS_WORDING
        )

    @property
    def rule_weight(self) -> float:
        """From 1, where markers always follow the rules, soon falling to 0."""
        return (1 - self._reversals / (len(self._samples) + 2)) ** 16

    def rule_mark(self, check: CheckResult) -> RuleMark:
        if check.prose:
            return RuleMark()
        rule_mark = self._by_kind(check)
        if rule_mark.level is None or all(self._vouched[piece] for piece in check.unread):
            return rule_mark
        return (
            RuleMark()
            if self._with_unread >= constants.SHOWS_WORDING
            else replace(rule_mark, doubt=True)
        )

    def _by_kind(self, check: CheckResult) -> RuleMark:
        kind = level, doubt, (_, near_result, slip_carried) = self._kind(check)
        # A near miss is the very answer that likeness would take for a right one.
        set_aside = (
            self._reversals >= constants.SLIP and self.rule_weight < constants.LEAST_RULE_WEIGHT
        )
        if set_aside and not (near_result or slip_carried):
            return RuleMark()
        unsettled = doubt and self._met[kind] < constants.SETTLES_DOUBT
        if self._overruled[kind] >= min(constants.SLIP, max(1, self._met[kind] / 2)):
            # One mark against a sure rule is as likely a slip as a habit, until there is a second.
            is_habit = doubt or self._overruled[kind] >= constants.SLIP
            return RuleMark(doubt=unsettled) if is_habit else RuleMark(level, doubt=True)
        # Part marks for wrong answers are no reason to be less sure of a right one.
        shaken = self._reversals if level == len(self._scale) - 1 else self._departures
        if shaken >= 1 or doubt != unsettled:
            return RuleMark(level, doubt=unsettled)
        return RuleMark(level, check.confidence, doubt)

    def lone_departures(self) -> list[bool]:
        """For each sample, whether it alone of its kind departs from a sure rule that stands."""
        return [
            not check.needs_review
            and self.rule_mark(check).level not in (None, given)
            and self._overruled[self._kind(check)] < constants.SLIP
            for check, given in self._samples
        ]

    def is_overruled(self, check: CheckResult) -> bool:
        """Several samples of this kind are marked otherwise than the rules would."""
        return not check.prose and self._overruled[self._kind(check)] >= constants.SLIP

    def left_out(self) -> list[RuleMark]:
        """For each sample, the rule mark if it had not been one."""
        rule_marks = []
        for check, level in self._samples:
            self._count(check, level, -1)
            rule_marks.append(self.rule_mark(check))
            self._count(check, level, 1)
        return rule_marks

    def _count(self, check: CheckResult, given: int, times: int) -> None:
        if check.prose:
            return
        kind = level, doubt, _ = self._kind(check)
        self._met[kind] += times
        self._with_unread += times * bool(check.unread)
        if given == level:
            self._vouched.update(dict.fromkeys(check.unread, times))
        if given != level:
            self._overruled[kind] += times
            weight = times / 2 if doubt else times
            self._departures += weight
            self._reversals += weight * (len(self._scale) - 1 in (given, level))

    def _kind(self, check: CheckResult) -> _Kind:
        earned = check.share * self._scale[-1]
        level = bisect_right(self._scale, earned + 1e-9) - 1
        found = check.findings
        traits = found.wrong_result > 0, found.near_result > 0, found.slip_carried > 0
        return level, check.doubt, traits


def is_argued(answers: Sequence[str]) -> bool:
    """Whether the class was asked to explain, which a bare number as reference does not show."""
    arguing = sum(bool(_BECAUSE.search(answer)) for answer in answers)
    return arguing >= max(_FEWEST_ARGUING, len(answers) / 4)


def overlay(chances: Floats, rule_marks: Sequence[RuleMark]) -> Floats:
    """These chances, but the rules' own wherever a rule mark has a confidence."""
    chances = chances.copy()
    for row, rule_mark in zip(chances, rule_marks, strict=True):
        if rule_mark.confidence is not None:
            row[:] = (1 - rule_mark.confidence) / max(1, len(row) - 1)
            row[rule_mark.level] = rule_mark.confidence
    return chances


def even(scale: Floats, answers: int) -> Floats:
    return np.full((answers, len(scale)), 1 / len(scale))
