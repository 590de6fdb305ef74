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

from fewmark_worker.arrays import Floats, Integers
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

    @property
    def is_open(self) -> bool:
        """The rules do not settle it."""
        return self.doubt or self.confidence is None


class RuleOverrides:
    def __init__(
        self,
        scale: Floats,
        judged: Sequence[CheckResult],
        levels: Sequence[int],
        policies: Counter[tuple[str, float]] | None = None,
    ) -> None:
        """`judged` is what the rules made of each sample, and `levels` what its marker gave."""
        self._scale = scale.tolist()
        self._policies = Counter() if policies is None else policies
        """The shares given where the mark is a matter of policy, on all the question's points."""
        self._samples = list(zip(judged, levels, strict=True))
        self._met: Counter[_Kind] = Counter()
        self._overruled: Counter[_Kind] = Counter()
        self._vouched: Counter[str] = Counter()
        """What the rules left unread in samples that were marked as they would."""
        self._with_unread = 0
        self._wordy = 2 * sum(bool(check.unread) for check in judged) > len(judged)
        """Most samples say more than a result, so a departure on any bears on all."""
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
        kind = level, doubt, (_, near_result, slip_carried, _) = self._kind(check)
        if not (self._wordy or check.needs_review or self._overruled[kind]):
            return RuleMark(level, check.confidence)
        if policy := _policy_in(check):
            given = {share: n for (own, share), n in self._policies.items() if own == policy and n}
            if len(given) == 1 and sum(given.values()) > 1:
                return RuleMark(self._level(min(given)), constants.SHOWN_POLICY)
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
        self._policies[_policy_in(check), self._scale[given] / self._scale[-1]] += times
        self._with_unread += times * bool(check.unread)
        if given == level:
            self._vouched.update(dict.fromkeys(check.unread, times))
        if given != level:
            self._overruled[kind] += times
            weight = times / 2 if doubt else times
            self._departures += weight
            self._reversals += weight * (len(self._scale) - 1 in (given, level))

    def _level(self, share: float) -> int:
        return bisect_right(self._scale, share * self._scale[-1] + 1e-9) - 1

    def _kind(self, check: CheckResult) -> _Kind:
        level, found = self._level(check.share), check.findings
        traits = found.wrong_result > 0, found.near_result > 0, found.slip_carried > 0
        return level, check.doubt, (*traits, bool(check.unread) and not self._wordy)


def overrides_by_point(
    scales: Sequence[Floats], checks: Sequence[Sequence[CheckResult]], levels: Integers
) -> list[RuleOverrides]:
    """`checks` and `levels` have a row for each sample, and a column for each point."""
    policies: Counter[tuple[str, float]] = Counter()
    return [
        RuleOverrides(scale, [row[point] for row in checks], levels[:, point].tolist(), policies)
        for point, scale in enumerate(scales)
    ]


def _policy_in(check: CheckResult) -> str:
    """Where the rules understand a wrong answer, and only do not know what markers give for it."""
    found = check.findings
    if not (check.doubt and found.wrong_result) or found.false_step or found.result_appears:
        return ""
    return "carried" if found.slip_carried else "intermediates" if found.intermediates else ""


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
