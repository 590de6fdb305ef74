"""Evidence from arithmetic. `expected` quotes the reference; other texts quote the answer."""

from fewmark_shared.evidence.base import Evidence


class RightResult(Evidence, frozen=True):
    result: str


class RightWorking(Evidence, frozen=True):
    step: str


class WithinTolerance(Evidence, frozen=True):
    result: str
    expected: str


class NoResult(Evidence, frozen=True):
    expected: str


class WrongResult(Evidence, frozen=True):
    result: str
    expected: str


class OtherWorking(Evidence, frozen=True):
    """A true step, which is not the reference's."""

    step: str
    expected: str


class WrongUnit(Evidence, frozen=True):
    result: str
    expected: str


class WrongSign(Evidence, frozen=True):
    result: str
    expected: str


class WrongRounding(Evidence, frozen=True):
    result: str
    expected: str


class WrongForm(Evidence, frozen=True):
    result: str
    expected: str


class NearlyTheResult(Evidence, frozen=True):
    """It is right on one reading of its unit, sign or rounding."""

    result: str
    expected: str


class NotWorkedOut(Evidence, frozen=True):
    expression: str


class DeniedResult(Evidence, frozen=True):
    result: str


class HedgedResult(Evidence, frozen=True):
    result: str


class RivalResults(Evidence, frozen=True):
    result: str
    rival: str


class ResultNotFinal(Evidence, frozen=True):
    result: str
    final: str


class ResultOnlyAppears(Evidence, frozen=True):
    expected: str


class ResultMisplaced(Evidence, frozen=True):
    """It may have been meant for another marking point."""

    result: str


class FalseStep(Evidence, frozen=True):
    step: str
    value: str


class SlipCarried(Evidence, frozen=True):
    expected: str


class UnrelatedWorking(Evidence, frozen=True):
    step: str


class WorkingMissing(Evidence, frozen=True):
    result: str


class ReasonsUnchecked(Evidence, frozen=True):
    pass


class Unread(Evidence, frozen=True):
    """Words or symbols beside the result that the rules do not know."""

    words: tuple[str, ...]


class KeyUnread(Evidence, frozen=True):
    words: tuple[str, ...]


class ResultMayBeUnread(Evidence, frozen=True):
    pass


class QualifierMissing(Evidence, frozen=True):
    """Words beside the reference's result that the answer lacks."""

    words: tuple[str, ...]


class DemandUnchecked(Evidence, frozen=True):
    demand: str


class IntermediatesReached(Evidence, frozen=True):
    values: tuple[str, ...]


class WorkingTooLarge(Evidence, frozen=True):
    pass


class DivisionByZero(Evidence, frozen=True):
    pass


class WorkingGarbled(Evidence, frozen=True):
    pass


class JournalMatched(Evidence, frozen=True):
    matched: int
    total: int


class JournalLineDiffers(Evidence, frozen=True):
    line: str
    expected: str


class JournalLinesMissing(Evidence, frozen=True):
    expected: tuple[str, ...]


class JournalLinesExtra(Evidence, frozen=True):
    lines: tuple[str, ...]
