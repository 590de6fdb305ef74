"""The rules with no samples: from what an answer commits to, to a share of the marks."""

import re
from itertools import pairwise

from fewmark_shared.evidence import Evidence, Span
from fewmark_shared.evidence import arithmetic as facts
from fewmark_worker.arithmetic.amounts.expressions import Operation, decimal, operands, operations
from fewmark_worker.arithmetic.amounts.units import PLAIN, Number, divide, magnitude
from fewmark_worker.arithmetic.judge.claims import Claims
from fewmark_worker.arithmetic.judge.final_answer import FinalAnswer, final_answer
from fewmark_worker.arithmetic.judge.matching import Match
from fewmark_worker.arithmetic.judge.unread import is_written_as_key, missing_words, unread_beside
from fewmark_worker.arithmetic.judge.working import (
    computed,
    gives,
    is_related,
    sources,
    without_slips,
)
from fewmark_worker.arithmetic.read.context import has
from fewmark_worker.arithmetic.read.statements import Statement
from fewmark_worker.arithmetic.read.steps import Step
from fewmark_worker.arithmetic.reference.targets import Target
from fewmark_worker.checks.result import CheckResult, Findings

METHOD_SHARE = 0.5
"""The most that working earns without the result, or the result without working that is due."""
_QUOTED = 5


class Comparison:
    """One answer against one target. `carried` maps earlier points' wrong results to right ones."""

    def __init__(
        self,
        claims: Claims,
        target: Target,
        others: tuple[Target, ...],
        carried: dict[Number, Number],
    ) -> None:
        self._claims, self._reading, self._target, self._others = (
            claims,
            claims.reading,
            target,
            others,
        )
        self._carried = carried
        self.final_answer = final_answer(claims, target, others)
        found = self.final_answer
        self._working = sources(self._reading, found.statement) if found else []
        # With several results in one answer, a false step counts only against those that it feeds.
        steps = (
            [s for w in reversed(self._working) for s in w.steps] if others else self._reading.steps
        )
        self._false = [step for step in steps if not step.true and not self._is_struck(step)]
        self._computed = computed(self._reading) if target.intermediates or others else set()
        self._slip = self._unrelated = False
        self.outcome = self._accounted(self._outcome())

    def findings(self) -> Findings:
        found, target, matches = self.final_answer, self._target, self._claims.matches(self._target)
        stance, match = (found.stance, found.match) if found else ("", Match.WRONG)
        close = match >= Match.LIKELY
        sizes = {magnitude(amount.face) for amount in self._reading.amounts} | self._computed
        rights = [s for s in self._claims.statements if matches[s.start] >= Match.UNFINISHED]
        derived = [s.steps[-1].true if s.steps else s.amount.notation.form == "sum" for s in rights]
        reached = sum(size in sizes for size, _ in target.intermediates)
        return Findings(
            right_result=close and stance in ("firm", "misplaced"),
            wrong_result=stance in ("withdrawn", "passed") or (found is not None and not close),
            result_appears=bool(rights or (matches and magnitude(target.amount.face) in sizes)),
            result_derived=any(derived),
            near_result=Match.WRONG < match < Match.UNFINISHED,
            intermediates=reached / (len(target.intermediates) or 1),
            slip_carried=self._slip,
            unrelated_working=self._unrelated,
            hedged=stance in ("denied", "hedged", "rival"),
        )

    def _spans(self, *statements: Statement | None) -> tuple[Span, ...]:
        return tuple(sorted(self._reading.span(s) for s in statements if s))

    def _is_struck(self, step: Step) -> bool:
        """The answer itself says that the step is wrong."""
        statement = next(s for s in self._claims.statements if s.end >= step.right.end)
        rest = self._reading.text[statement.end : statement.tail]
        found = self.final_answer
        return bool(found and statement.end < found.statement.start and has("retraction", rest))

    def _accounted(self, outcome: CheckResult) -> CheckResult:
        """With whatever might yet change the outcome: unread words, and demands not met."""
        claims, target, right = self._claims, self._target, outcome.share == 1
        if outcome.doubt:
            return outcome
        if self.final_answer is None:
            return outcome if right else self._without_result(outcome)
        result, evidence = self.final_answer.statement, outcome.evidence
        if unread := unread_beside(claims, result, target, right=right):
            evidence += (facts.Unread(tuple(unread[:_QUOTED]), spans=self._spans(result)),)
        if right and not target.in_order and (spare := self._spare_roots()):
            unread += spare
            evidence += (facts.RivalResults(target.shown, spare[0]),)
        if right and (missing := missing_words(claims, target)):
            unread += missing
            evidence += (facts.QualifierMissing(tuple(missing[:_QUOTED])),)
        if right and (demand := self._demand_unmet(result)):
            unread.append(f"{demand} {result.amount.notation.text}")
            evidence += (facts.DemandUnchecked(demand),)
        return outcome._replace(evidence=evidence, unread=tuple(unread))

    def _spare_roots(self) -> list[str]:
        claims, targets = self._claims, (self._target, *self._others)
        return [
            str(statement)
            for statement in claims.statements
            if not (statement.steps or claims.context(statement).algebraic)
            and all(claims.matches(target)[statement.start] < Match.LIKELY for target in targets)
        ]

    def _without_result(self, outcome: CheckResult) -> CheckResult:
        """It is sure only where the answer, all of it understood, deals with other points."""
        claims = self._claims
        unread = claims.vocabulary.unknown(self._reading.text) if claims.statements else []
        if claims.statements and not unread:
            return outcome
        fact = facts.Unread(tuple(unread[:_QUOTED])) if unread else facts.ResultMayBeUnread()
        return outcome._replace(evidence=(*outcome.evidence, fact), unread=(claims.original,))

    def _demand_unmet(self, result: Statement) -> str:
        asked, measure = self._claims.asked, result.amount.notation.measure
        other_form = asked.demands.manner and not is_written_as_key(result, self._target)
        unitless = (
            asked.demands.unit and measure.unit is None and not self._target.qualifiers.next_word
        )
        return asked.demands.quoted if other_form or unitless else asked.demands.unchecked

    def _outcome(self) -> CheckResult:
        found = self.final_answer
        if found is None:
            return self._short_of(None, facts.NoResult(self._target.shown), 0.99)
        if found.stance != "firm":
            return self._not_firm(found)
        if found.match >= Match.LIKELY:
            return self._right(found)
        if found.match > Match.WRONG:
            return self._near(found)
        return self._wrong(found.statement)

    def _right(self, found: FinalAnswer) -> CheckResult:
        result, target, asked = found.statement, self._target, self._claims.asked
        shown, spans = result.amount.notation.text, self._spans(result)
        source = self._working[0] if self._working else None
        right: Evidence = facts.RightResult(shown, spans=spans)
        if found.match == Match.LIKELY:
            return _review(1, 0.75, facts.NearlyTheResult(shown, target.shown, spans=spans))
        if self._false:
            return _review(1, 0.7, right, self._first_false_step())
        if source and not is_related(self._working, target):
            self._unrelated = True
            return _review(1, 0.7, facts.UnrelatedWorking(str(source), spans=self._spans(source)))
        if asked.demands.working and not self._shows_working(result):
            return _review(METHOD_SHARE, 0.5, facts.WorkingMissing(shown, spans=spans))
        if found.match == Match.TOLERATED:
            right = facts.WithinTolerance(shown, target.shown, spans=spans)
        elif source:
            right = facts.RightWorking(str(source), spans=self._spans(source))
        if asked.demands.reasons and not (asked.demands.working or self._others or source):
            return _review(1, 0.5, right, facts.ReasonsUnchecked())
        return CheckResult(1, 0.99 if source else 0.97, False, (right,))

    def _first_false_step(self) -> Evidence:
        step = self._false[0]
        value = decimal(step.left.face, 6)
        return facts.FalseStep(str(step), value, spans=(self._reading.span(step),))

    def _shows_working(self, result: Statement) -> bool:
        """Algebra counts, though it cannot be checked."""
        worked = any(isinstance(s.left, Operation) for w in self._working for s in w.steps)
        unevaluated = any(
            s.amount.notation.form == "sum" and gives(s.amount.face, self._target)
            for s in self._claims.statements
        )
        return (
            worked
            or unevaluated
            or (result.chain.named and self._reading.text.count("=") > len(self._others) + 1)
        )

    def _not_firm(self, found: FinalAnswer) -> CheckResult:
        """All of these go to review; the share is the likelier of all and nothing."""
        result, other, claims = found.statement, found.other, self._claims
        shown, spans = result.amount.notation.text, self._spans(result, other)
        if found.stance == "denied":
            return _review(0, 0.9, facts.DeniedResult(shown, spans=spans))
        if found.stance == "misplaced":
            return _review(0, 0.5, facts.ResultMisplaced(shown, spans=spans))
        if other is None:
            context = claims.context(result)
            meant = result.chain.named and not (context.unsure or context.bounded)
            return _review(meant, 0.5, facts.HedgedResult(shown, spans=spans))
        rival = other.amount.notation.text
        if found.stance == "rival":
            concludes = other.start < result.start and (bool(result.steps) or result.chain.named)
            meant = concludes and not has("alternative", claims.between(result, other))
            return _review(meant, 0.7, facts.RivalResults(shown, rival, spans=spans))
        # To end on a number from the question is most often to check the result.
        checks = found.stance == "passed" and magnitude(other.amount.face) in claims.asked.givens
        return _review(checks, 0.7, facts.ResultNotFinal(shown, rival, spans=spans))

    def _near(self, found: FinalAnswer) -> CheckResult:
        result, target = found.statement, self._target
        shown, spans = result.amount.notation.text, self._spans(result)
        if found.match == Match.UNFINISHED:
            return _review(METHOD_SHARE, 0.5, facts.NotWorkedOut(shown, spans=spans))
        fact = _NEAR[found.match](shown, target.shown, spans=spans)
        # Only a plain clash of units or of signs is beyond a marker's mercy.
        match found.match:
            case Match.UNIT:
                sure = (
                    target.amount.notation.measure != PLAIN
                    and not self._claims.context(result).label
                )
            case Match.SIGN:
                sure = not result.steps and min(target.amount.face, result.amount.face) < 0
            case Match.ROUNDING:
                mislaid_zero = magnitude(result.amount.face) == magnitude(target.amount.face)
                exacting = self._claims.asked.demands.precision and not (
                    mislaid_zero and target.worked
                )
                sure = exacting or not (
                    result.steps or target.rounded or target.amount.notation.has_decimals
                )
            case _:
                sure = False
        return CheckResult(0, 0.9 if sure else 0.6, not sure, (fact,))

    def _wrong(self, result: Statement) -> CheckResult:
        target, reading = self._target, self._reading
        spans = self._spans(result)
        wrong: Evidence = facts.WrongResult(result.amount.notation.text, target.shown, spans=spans)
        if result.steps and (self._false or self._carried):
            self._slip = any(
                gives(value, target) for value in without_slips(reading, result, self._carried)
            )
        if self._slip:
            first = self._first_false_step() if self._false else wrong
            return _review(METHOD_SHARE, 0.5, first, facts.SlipCarried(target.shown))
        if result.steps and result.steps[-1].true and target.worked:
            wrong = facts.OtherWorking(str(result), target.working, spans=spans)
        return self._short_of(
            result, wrong, 0.5 if target.algebraic and "=" in reading.text else 0.95
        )

    def _short_of(self, result: Statement | None, fact: Evidence, confidence: float) -> CheckResult:
        """The answer does not give the result, though it may hold it, or some of the way to it."""
        target = self._target
        if result is None and self._others and self._is_implied():
            return CheckResult(1, 0.9, False, (facts.RightResult(target.shown),))
        if self._appears(result):
            # An answer that ends on the right number has most often been misread.
            ends_on_it = (
                self._reading.amounts and self._reading.amounts[-1].face == target.amount.face
            )
            after = result is None or "=" in self._reading.text[result.end :]
            meant = bool(ends_on_it and after and not self._others)
            return _review(meant, 0.6, fact, facts.ResultOnlyAppears(target.shown))
        own = {
            magnitude(s.amount.face)
            for s in self._claims.statements
            if s.steps and not s.steps[-1].true
        }
        reached = [
            shown
            for size, shown in target.intermediates
            if size in self._computed and size not in own and self._reading.steps
        ]
        if not reached:
            return CheckResult(0, confidence, False, (fact,))
        share = min(METHOD_SHARE, len(reached) / (len(target.intermediates) + 1))
        return CheckResult(share, 0.5, False, (fact, facts.IntermediatesReached(tuple(reached))))

    def _is_implied(self) -> bool:
        """True working goes on from this point's result without stopping to state it."""
        return self._target.worked and any(
            part.face == self._target.amount.face
            and all(magnitude(a.face) in self._target.known for a in operands(part))
            for step in self._reading.steps
            if step.true
            for part in operations(step.left)
        )

    def _appears(self, result: Statement | None) -> bool:
        """Whether a marker might see the right result where the reader did not."""
        reading, target = self._reading, self._target
        size, statements = magnitude(target.amount.face), self._claims.statements
        if size in self._claims.asked.givens:
            matches = self._claims.matches(target)
            return any(
                matches[s.start] > Match.FORM and (not result or s.start > result.start)
                for s in statements
            )
        if (
            any(m > Match.ROUNDING for m in self._claims.matches(target).values())
            and not self._others
        ):
            return True
        # `four pounds fifty` and `四块五` leave the smaller unit unsaid.
        if result and any(
            whole.notation.measure.unit and whole.face + divide(part.face, parts) == size
            for whole, part in pairwise(reading.amounts[-2:])
            for parts in (10, 100)
        ):
            return True
        digits = decimal(size * target.amount.notation.measure.rate)
        # Its digits may be written in a way that the reader does not know, as in 1.234,56.
        spellings = [*_DIGITS.findall(reading.text), *_PLAIN_DIGITS.findall(reading.text)]
        continental = (
            s.translate(_CONTINENTAL).rstrip("0").rstrip(".") for s in spellings if "," in s
        )
        dotted = (s.replace(".", "") for s in _DOTTED.findall(reading.text))
        return digits in {*(s.replace(",", "") for s in spellings), *continental, *dotted}


def _review(share: float, confidence: float, *evidence: Evidence) -> CheckResult:
    return CheckResult(share, confidence, True, evidence)


_PLAIN_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_DIGITS = re.compile(r"(?<!\d)\d++(?:[ .]\d{3}){0,9}(?:,\d++)+")
_DOTTED = re.compile(r"(?<![\d.])[1-9]\d{0,2}(?:\.\d{3}){1,9}(?!\d)")
_CONTINENTAL = str.maketrans(",", ".", " .")
_NEAR = {
    Match.ROUNDING: facts.WrongRounding,
    Match.UNIT: facts.WrongUnit,
    Match.SIGN: facts.WrongSign,
    Match.FORM: facts.WrongForm,
}
