"""What the rules make of one answer on one marking point."""

from dataclasses import dataclass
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


SIGNALS: tuple[str, ...] = Findings._fields


class Verdict(NamedTuple):
    """On one result or one journal entry of a reference."""

    share: float
    confidence: float
    doubt: bool
    evidence: tuple[Evidence, ...]
    unread: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Judgement:
    share: float | None
    """The share of the point's marks, not yet rounded to its step.

    None where the reference's substance is prose, so that the rules alone cannot decide.
    """
    confidence: float
    """The probability that a human marker gives that share."""
    doubt: bool
    """The rules want review."""
    unreadable: bool
    """A limit was hit, so the answer needs review even where there are samples."""
    signals: tuple[float, ...]
    """In the order of `SIGNALS`."""
    evidence: tuple[Evidence, ...]
    unread: tuple[str, ...] = ()
    """What might change the share, and was not understood. Only a person can vouch for it."""

    @property
    def needs_review(self) -> bool:
        return self.doubt or bool(self.unread)
