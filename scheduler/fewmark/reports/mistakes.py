"""What the answers that lost marks on one question have in common."""

from collections.abc import Mapping

from msgspec.structs import replace

from fewmark.reports.frequent import Frequent, Reservoir
from fewmark.reports.wrong_answers import Answer
from fewmark.results import RowOutcome
from fewmark_shared.evidence import Evidence, algebra, arithmetic, checks
from fewmark_shared.evidence.grading import SameAsSample
from fewmark_shared.records import Result

_LONGEST_QUOTE = 240
_LONGEST_COMPARED = 1000
_MOST_COMPARED = 600
"""Wrong answers to a question, and as many right ones. A share is then within about 4 points."""
_SLIPS = (
    algebra.FalseLine,
    algebra.SolutionsExtra,
    algebra.SolutionsMissing,
    arithmetic.DeniedResult,
    arithmetic.DivisionByZero,
    arithmetic.FalseStep,
    arithmetic.JournalLineDiffers,
    arithmetic.JournalLinesExtra,
    arithmetic.JournalLinesMissing,
    arithmetic.NotWorkedOut,
    arithmetic.OtherWorking,
    arithmetic.ResultNotFinal,
    arithmetic.RivalResults,
    arithmetic.WorkingMissing,
    arithmetic.WrongForm,
    arithmetic.WrongResult,
    arithmetic.WrongRounding,
    arithmetic.WrongSign,
    arithmetic.WrongUnit,
    checks.ChargeUnbalanced,
    checks.ContrastingTerm,
    checks.EquationReversed,
    checks.EquationUnbalanced,
    checks.OptionsMissing,
    checks.SeveralOffered,
    checks.WrongChoice,
)


class Mistakes:
    """`held_out` has the version's cross-validated results, by sample id."""

    def __init__(self, capacity: int, held_out: Mapping[str, Result]) -> None:
        self._held_out = held_out
        self.blank = 0
        self.wrong: Reservoir[Answer] = Reservoir(min(capacity, _MOST_COMPARED))
        self.right: Reservoir[str] = Reservoir(min(capacity, _MOST_COMPARED))
        self.slips: Frequent[Evidence] = Frequent(capacity)

    def add(self, outcome: RowOutcome, full_marks: float) -> None:
        text = outcome.row.text.text.strip()[:_LONGEST_COMPARED]
        if outcome.score >= full_marks - 1e-9:
            self.right.add(text)
        elif not text:
            self.blank += 1
        else:
            self.wrong.add(Answer(text, outcome.score, outcome.status == "review"))
            slips = (fact for fact in self._findings(outcome.result) if isinstance(fact, _SLIPS))
            for slip in dict.fromkeys(replace(fact, spans=()) for fact in slips):
                self.slips.add(slip, slip)

    def _findings(self, result: Result) -> tuple[Evidence, ...]:
        """A copy of a sample takes its mark unread, so its slips are those found in the sample."""
        for fact in result.evidence:
            if isinstance(fact, SameAsSample):
                return self._held_out.get(fact.id, result).evidence
        return result.evidence


def quote(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
