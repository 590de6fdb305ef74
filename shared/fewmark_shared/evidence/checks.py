"""Evidence from the checks of choices, terms and chemistry. `expected` quotes the key."""

from fewmark_shared.evidence.base import Evidence


class RightChoice(Evidence, frozen=True):
    choice: str


class WrongChoice(Evidence, frozen=True):
    choice: str
    expected: str


class SeveralOffered(Evidence, frozen=True):
    offered: tuple[str, ...]


class OptionsMissing(Evidence, frozen=True):
    missing: tuple[str, ...]


class LetterAndTextDiffer(Evidence, frozen=True):
    letters: str
    texts: str


class OrderDiffers(Evidence, frozen=True):
    expected: tuple[str, ...]


class WordsUnread(Evidence, frozen=True):
    words: tuple[str, ...]


class KeyNotFound(Evidence, frozen=True):
    expected: str


class RightTerm(Evidence, frozen=True):
    term: str
    expected: str


class ContrastingTerm(Evidence, frozen=True):
    term: str
    expected: str


class ItemsCounted(Evidence, frozen=True):
    found: int
    needed: int


class ExtrasCancel(Evidence, frozen=True):
    cancelled: int


class FormulaWrittenOtherwise(Evidence, frozen=True):
    """It may be the same substance: an isomer, a dimer, or its elements in another order."""

    result: str
    expected: str


class SymbolsMistyped(Evidence, frozen=True):
    result: str
    expected: str


class EquationUnbalanced(Evidence, frozen=True):
    elements: tuple[str, ...]


class ChargeUnbalanced(Evidence, frozen=True):
    pass


class EquationReversed(Evidence, frozen=True):
    pass


class CoefficientsDiffer(Evidence, frozen=True):
    expected: str


class StatesDiffer(Evidence, frozen=True):
    expected: str


class ArrowDiffers(Evidence, frozen=True):
    """In its kind, or in the conditions that are written over it."""

    expected: str
