"""What the answers that lost marks on one question have in common."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from fewmark.files.cells import folded
from fewmark.reports.frequent import Frequent
from fewmark.results import RowOutcome
from fewmark_shared.evidence import Evidence, arithmetic
from fewmark_shared.evidence.grading import LacksFromReference, SameAsSample
from fewmark_shared.records import Result

_LONGEST_QUOTE = 240
_SLIPS = (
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
)


class WrongAnswer(Struct, frozen=True):
    text: str
    score: float
    to_review: bool


class Mistakes:
    """`held_out` has the version's cross-validated results, by sample id."""

    def __init__(self, capacity: int, held_out: Mapping[str, Result]) -> None:
        self._held_out = held_out
        self.blank = 0
        self.answers: Frequent[WrongAnswer] = Frequent(capacity)
        self.slips: Frequent[Evidence] = Frequent(capacity)
        self.missing_words: Frequent[str] = Frequent(capacity)

    def add(self, outcome: RowOutcome) -> None:
        text = outcome.row.text.text
        if not (gist := folded(text)):
            self.blank += 1
            return
        wrong = WrongAnswer(quote(text), outcome.score, outcome.status == "review")
        self.answers.add((hash(gist.rstrip(".。")), wrong.score, wrong.to_review), wrong)
        evidence = self._findings(outcome.result)
        for slip in dict.fromkeys(replace(e, spans=()) for e in evidence if isinstance(e, _SLIPS)):
            self.slips.add(slip, slip)
        lacks = (fact.words for fact in evidence if isinstance(fact, LacksFromReference))
        for word in dict.fromkeys(word for words in lacks for word in words):
            self.missing_words.add(word, word)

    def _findings(self, result: Result) -> tuple[Evidence, ...]:
        """A copy of a sample takes its mark unread, so its slips are those found in the sample."""
        for fact in result.evidence:
            if isinstance(fact, SameAsSample):
                return self._held_out.get(fact.id, result).evidence
        return result.evidence


def quote(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
