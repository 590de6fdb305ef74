"""Which statement an answer gives as its result for one target, and how firmly.

The last number is not always the result, and a number that merely appears is not one.
"""

import re
from typing import Literal

from msgspec import Struct

from fewmark_worker.arithmetic.amounts.expressions import operands
from fewmark_worker.arithmetic.amounts.units import magnitude
from fewmark_worker.arithmetic.judge.claims import Claims
from fewmark_worker.arithmetic.judge.matching import Match
from fewmark_worker.arithmetic.read.context import CLAUSE_END, has, opens_a_check
from fewmark_worker.arithmetic.read.statements import Statement
from fewmark_worker.arithmetic.reference.question import thing_counted
from fewmark_worker.arithmetic.reference.targets import Target
from fewmark_worker.arithmetic.word_lists import listed, terms

Stance = Literal["firm", "denied", "hedged", "rival", "withdrawn", "passed", "misplaced"]
"""`passed`: the answer reaches the result and goes on to another."""


class FinalAnswer(Struct, frozen=True):
    """`other` is the rival, or the result that the answer ends on."""

    statement: Statement
    match: Match
    stance: Stance = "firm"
    other: Statement | None = None


def final_answer(claims: Claims, target: Target, others: tuple[Target, ...]) -> FinalAnswer | None:
    """`others` are the question's other targets, in whose results this one sees no hedge."""
    return _Search(claims, target, others).made() if claims.statements else None


_NAMED, _WELL_NAMED = 0.5, 0.65
_JOINED = re.compile(
    rf"[\s,;.。、()]*(?:{listed('alternative')}.{{0,16}}|{listed('range')}|and|和|/)?[\s,、(]*",
    re.DOTALL,
)


class _Search:
    """Takes the last right result, then asks of every other statement whether it undoes that."""

    def __init__(self, claims: Claims, target: Target, others: tuple[Target, ...]) -> None:
        self._claims, self._target, self._others = claims, target, others
        self._matches = claims.matches(target)

    def made(self) -> FinalAnswer | None:
        claims, matches = self._claims, self._matches
        rights = [s for s in claims.statements if matches[s.start] >= Match.UNFINISHED]
        affirmed = [s for s in rights if not claims.context(s).denied]
        firm = [s for s in affirmed if claims.is_firm(s, self._target)]
        firm = [s for s in firm if s.start not in claims.posted] or firm
        if firm:
            own = [s for s in firm if not self._is_named_for_another(s)] or firm
            return self._tested(
                max(reversed(own), key=lambda s: min(matches[s.start], Match.TOLERATED))
            )
        final = self._final()
        if affirmed and (final is None or not claims.is_firm(final, self._target)):
            return self._in_passing(affirmed[-1])
        if rights and not affirmed:
            return FinalAnswer(rights[-1], matches[rights[-1].start], "denied")
        return FinalAnswer(final, matches[final.start]) if final else None

    def _final(self) -> Statement | None:
        """The result, where none is right."""
        claims, target = self._claims, self._target
        own = [s for s in claims.statements if not self._is_anothers(s)]
        if self._others:
            places = {s.start: i for i, s in enumerate(s for s in claims.statements if s.steps)}
            own.sort(
                key=lambda s: (
                    *self._likeness(s),
                    -magnitude(places.get(s.start, 0) - target.place),
                )
            )
        return next(
            (s for s in reversed(own) if claims.is_firm(s, target)), own[-1] if own else None
        )

    def _likeness(self, statement: Statement) -> tuple[Match, float, int]:
        """Signs that a wrong result was meant for this target, the strongest first."""
        shared = sum(a.face in self._target.at_face for a in operands(statement.chain.terms[0]))
        return self._matches[statement.start], self._naming(statement, self._target), shared

    def _in_passing(self, result: Statement) -> FinalAnswer:
        """The right number is there, and no number is put forward as a result."""
        claims, found = self._claims, self._matches[result.start]
        context, amount = claims.context(result), result.amount
        alone = all(
            self._matches[s.start] >= Match.UNFINISHED or self._is_known(s)
            for s in claims.statements
        )
        given = magnitude(amount.face) in claims.asked.givens and len(claims.statements) > 1
        pronoun = amount.notation.form == "words" and amount.face == 1
        if context.bounded or result.chain.loose or pronoun or given or not alone:
            return FinalAnswer(result, found, "hedged")
        return self._tested(result)

    def _tested(self, result: Statement) -> FinalAnswer:
        claims, found = self._claims, self._matches[result.start]
        context = claims.context(result)
        if claims.asked.things and self._counts_another_thing(result):
            found = min(found, Match.LIKELY)
        if context.unsure or context.bounded or self._is_taken_back(result):
            return FinalAnswer(result, found, "hedged")
        spare = sum(
            max(claims.matches(target).values()) < Match.UNFINISHED for target in self._others
        )
        for other in reversed(claims.statements):
            if other is not result and (stance := self._objection(result, other)):
                if spare and stance != "withdrawn" and self._may_be_anothers(result, other):
                    spare -= 1
                else:
                    return FinalAnswer(result, found, stance, other)
        if self._others and self._is_misplaced(result):
            return FinalAnswer(result, found, "misplaced")
        return FinalAnswer(result, found)

    def _counts_another_thing(self, result: Statement) -> bool:
        thing, wanted = thing_counted(self._claims.reading, result), self._target.thing
        things = self._claims.asked.things
        return bool(thing and wanted and thing != wanted and thing in things and wanted in things)

    def _is_taken_back(self, result: Statement) -> bool:
        """By the last words of the answer, with no other number in its place."""
        text = self._claims.reading.text
        rest = text[result.end :] if result.tail == len(text) else ""
        return len(rest) > 1 and (has("retraction", rest) or has("unsure", rest[:60]))

    def _objection(self, result: Statement, other: Statement) -> Stance | None:
        claims = self._claims
        later, size = other.start > result.start, magnitude(other.amount.face)
        if (
            self._matches[other.start] >= Match.UNFINISHED
            or other.amount.full == result.amount.full
        ):
            return None
        beside = result.tail == other.start or other.tail == result.start
        if beside and self._is_offered_too(result, other):
            return "rival"
        on_the_way = size in self._target.known or claims.used.get(size, 0) > other.start
        if not later and on_the_way:
            announced = not other.steps and claims.context(other).announced
            put_forward = announced or (not result.steps and self._is_better_named(other, result))
            return "rival" if put_forward and self._stands(other, result) else None
        if self._is_anothers(other) or other.start in claims.posted:
            return None
        if not claims.is_firm(other, self._target):
            return "rival" if self._is_stray_working(other) else None
        return self._after(result, other) if later else self._before(result, other)

    def _is_offered_too(self, result: Statement, neighbour: Statement) -> bool:
        """As in "5 or 6", "5, 6" and "5 to 6"."""
        claims = self._claims
        gap = claims.between(result, neighbour)
        if len(gap) > 30 or not _JOINED.fullmatch(gap) or claims.context(neighbour).denied:
            return False
        if has("alternative", gap) or has("range", gap):
            return True
        lone = not (result.steps or neighbour.steps or neighbour.amount.notation.form == "sum")
        announced_after_it = claims.context(result).announced and neighbour.start < result.start
        labelled = claims.context(neighbour).after or announced_after_it
        return lone and not labelled and not self._others and "\n" not in gap

    def _is_stray_working(self, other: Statement) -> bool:
        """As in "6 (600+0.01)", where the working does not give the result."""
        if other.amount.notation.form != "sum" or other.chain.loose or self._is_known(other):
            return False
        reading = self._claims.reading
        return not reading.steps and magnitude(other.amount.face) not in self._claims.used

    def _after(self, result: Statement, other: Statement) -> Stance | None:
        claims = self._claims
        gap, context = claims.between(result, other), claims.context(other)
        if has("retraction", claims.reading.text[other.lead : other.start]) or context.announced:
            return "withdrawn"
        announced = claims.context(result).announced
        if opens_a_check(gap) or (self._is_known(other) and (announced or has("reason", gap))):
            return None
        mine, theirs = self._naming(result, self._target), self._naming(other, self._target)
        needed = _WELL_NAMED if other.steps else _NAMED
        if terms(context.before) and mine >= needed and theirs <= mine / 2:
            return None
        if not other.steps and theirs <= mine and self._is_a_remark(result, other):
            return None
        return "passed"

    def _is_a_remark(self, result: Statement, other: Statement) -> bool:
        """A lone number that is about something else: "9,000 a year, 18% of the cost"."""
        context = self._claims.context(other)
        given, wanted = other.amount.notation.measure, result.amount.notation.measure
        if not context.label or has("concluding", context.before):
            return False
        kinds = (given.unit and given.unit.kind, wanted.unit and wanted.unit.kind)
        other_kind = given.rate != wanted.rate or (all(kinds) and kinds[0] != kinds[1])
        other_kind |= "(" in self._claims.reading.text[other.start - 1 : other.start + 1]
        same_clause = not CLAUSE_END.search(self._claims.between(result, other))
        return bool(
            other_kind
            or self._is_known(other)
            or (same_clause and result.steps and not context.linked)
        )

    def _before(self, result: Statement, other: Statement) -> Stance | None:
        claims = self._claims
        mine, theirs = claims.context(result), claims.context(other)
        if theirs.algebraic or not self._stands(other, result):
            return None
        better_named = self._is_better_named(other, result)
        nameless = not theirs.label and not (
            other.steps and (mine.label or has("concluding", mine.before))
        )
        nameless &= not self._is_side_working(other, result)
        same = bool(theirs.label) and theirs.label == mine.label
        return "rival" if same or nameless or better_named or theirs.announced else None

    def _is_side_working(self, earlier: Statement, result: Statement) -> bool:
        """A second attempt at the last step would have some of the same numbers."""
        claims = self._claims
        if not (earlier.steps and result.steps and result is claims.statements[-1]):
            return False
        one, other = ({a.face for a in operands(s.chain.terms[0])} for s in (earlier, result))
        return one.isdisjoint(other) and not has("alternative", claims.between(earlier, result))

    def _is_better_named(self, other: Statement, result: Statement) -> bool:
        """As in "interest is 12 and the fee is 6", where interest is asked for."""
        label = self._claims.context(result).label
        if not label or (len(label) > 3 and min(label).isascii()):
            return False
        named = self._naming(other, self._target)
        return named >= _WELL_NAMED and self._naming(result, self._target) <= named / 2

    def _stands(self, earlier: Statement, result: Statement) -> bool:
        """Unless it was taken back, or the later result is announced as the answer."""
        claims = self._claims
        settled = claims.context(result).announced and not claims.context(earlier).announced
        settled &= bool(earlier.steps) or earlier.chain.named
        return not (settled or has("retraction", claims.reading.text[earlier.end : earlier.tail]))

    def _is_known(self, statement: Statement) -> bool:
        return magnitude(statement.amount.face) in self._target.known

    def _naming(self, statement: Statement, target: Target) -> float:
        """How well its label names the target, from 0 to 1."""
        label = self._claims.context(statement).label
        names = (target.label,) if self._others else (target.label, self._claims.asked.topic)
        return max(2 * len(label & name) / (len(label) + len(name) or 1) for name in names)

    def _is_named_for_another(self, statement: Statement) -> bool:
        if not self._others:
            return False
        best = max(self._naming(statement, target) for target in self._others)
        return best >= _NAMED and best > self._naming(statement, self._target)

    def _is_anothers(self, statement: Statement) -> bool:
        """It is another target's result or on the way to one, or its label says that it is."""
        if not self._others:
            return False
        mine = self._naming(statement, self._target)
        if mine >= _NAMED and all(
            mine > self._naming(statement, target) for target in self._others
        ):
            return False
        size = magnitude(statement.amount.face)
        return self._is_named_for_another(statement) or any(
            self._claims.matches(target)[statement.start] > Match.WRONG
            or (size in target.known and size not in self._claims.asked.givens)
            for target in self._others
        )

    def _may_be_anothers(self, result: Statement, other: Statement) -> bool:
        """A wrong result for another target, which has no right one."""
        claims = self._claims
        labels = claims.context(result).label, claims.context(other).label
        gap = claims.between(result, other)
        return (
            not (labels[0] and labels[0] == labels[1])
            and not (len(gap) < 30 and has("alternative", gap))
            and not (
                self._naming(other, self._target) > max(_NAMED, self._naming(result, self._target))
            )
        )

    def _is_misplaced(self, result: Statement) -> bool:
        claims, target = self._claims, self._target
        if self._is_named_for_another(result):
            return True
        if result.steps or self._naming(result, target) >= _NAMED:
            return False
        rights = [s for s in claims.statements if self._matches[s.start] >= Match.LIKELY]
        twins = [k for k in self._others if claims.matches(k)[result.start] >= Match.LIKELY]
        if twins:
            return len(rights) <= len(twins)
        items = [number for at, number in claims.reading.markers if at < result.start]
        if items and claims.reading.markers[-1][1] <= len(self._others) + 1:
            return items[-1] != target.place + 1
        lone = [s for s in claims.statements if not s.steps and not claims.context(s).label]
        in_a_row = len(lone) == len(claims.statements) == len(self._others) + 1
        return in_a_row and lone[target.place] is not result
