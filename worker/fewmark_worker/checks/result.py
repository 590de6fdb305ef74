"""What a check makes of one answer on one marking point."""

from collections.abc import Sequence
from typing import NamedTuple

from fewmark_shared.evidence import Evidence


class Findings(NamedTuple):
    """Each lies in 0..1. A grader with samples learns from them what the markers reward."""

    right_result: float = 0.0
    """The share of the reference's results that the answer commits to."""
    wrong_result: float = 0.0
    result_appears: float = 0.0
    """The reference's result is somewhere in the answer, committed to or not."""
    result_derived: float = 0.0
    """A true step gives the reference's result."""
    near_result: float = 0.0
    """The result is wrong only in its sign, unit, scale or rounding."""
    intermediates: float = 0.0
    """The share of the reference's intermediate values that appear."""
    has_number: float = 0.0
    has_working: float = 0.0
    all_steps_true: float = 0.0
    false_step: float = 0.0
    slip_carried: float = 0.0
    uses_givens: float = 0.0
    """The share of the question's numbers that the answer uses."""
    unrelated_working: float = 0.0
    hedged: float = 0.0
    journal_lines: float = 0.0


class CheckResult(NamedTuple):
    share: float
    """Of the point's marks, not yet rounded to its step."""
    confidence: float
    """The probability that a person gives that share."""
    doubt: bool
    """The check cannot tell, and the share is a guess."""
    evidence: tuple[Evidence, ...]
    unread: tuple[str, ...] = ()
    """What might change the share, and was not understood. Only a person can vouch for it."""
    prose: bool = False
    """No check decides: the answer is for the learnt model."""
    unreadable: bool = False
    """A limit was hit, so the answer needs review even where there are samples."""
    findings: Findings = Findings()

    @property
    def needs_review(self) -> bool:
        return self.doubt or bool(self.unread)


PROSE = CheckResult(0, 0, False, (), prose=True)


def best_of(results: Sequence[CheckResult]) -> CheckResult:
    """Of those for a point's references. One in prose may give what the others withhold."""
    best = max(results, key=_merit, default=PROSE)
    prose = next((result for result in results if result.prose), None)
    return prose._replace(findings=best.findings) if prose and best.share < 1 else best


def _merit(result: CheckResult) -> tuple[float, bool, float]:
    """Between equal shares, sure full marks come first, and any other doubt is kept."""
    preferred = not result.needs_review if result.share == 1 else result.needs_review
    return result.share, preferred, result.findings.result_appears
