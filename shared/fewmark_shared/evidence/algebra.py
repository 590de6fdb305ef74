"""Evidence from algebra. `expected` quotes the reference, and `demand` the question."""

from fewmark_shared.evidence.base import Evidence


class FalseLine(Evidence, frozen=True):
    """The first line of working that is false."""

    line: str


class LineNotChecked(Evidence, frozen=True):
    line: str


class AlgebraNotRead(Evidence, frozen=True):
    texts: tuple[str, ...]


class AlgebraAmbiguous(Evidence, frozen=True):
    result: str


class AlgebraNotCompared(Evidence, frozen=True):
    result: str
    expected: str


class AlgebraDemandNotChecked(Evidence, frozen=True):
    demand: str


class SolutionsMissing(Evidence, frozen=True):
    result: str
    expected: str


class SolutionsExtra(Evidence, frozen=True):
    result: str
    expected: str


class EquivalentInOtherForm(Evidence, frozen=True):
    """A person decides whether the form will do."""

    result: str
    expected: str


class OtherAnswersPossible(Evidence, frozen=True):
    demand: str
