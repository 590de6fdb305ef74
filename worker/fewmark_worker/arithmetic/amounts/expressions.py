"""Amounts, the operations on them, and exact arithmetic that refuses to run away."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from fewmark_worker.arithmetic.amounts.units import PLAIN, Measure, Number, divide, magnitude, whole

MAX_DIGITS = 100
_LARGEST = 10**MAX_DIGITS
_MAX_BITS = 4096

Form = Literal[
    "digits", "recurring", "words", "fraction", "ratio", "power", "bracketed", "constant", "sum"
]
"""A `constant` is π or an interest factor. A `sum` was never worked out."""


class LimitError(Exception):
    """The working is too large or too deep to compute."""


class Notation(Struct, frozen=True, gc=False):
    """How an amount was written. `place` is what its last digit is worth; 0 if it is exact."""

    text: str
    form: Form = "digits"
    place: Number = 0
    measure: Measure = PLAIN

    @property
    def has_decimals(self) -> bool:
        return self.place * self.measure.rate < 1


class Amount(Struct, frozen=True, gc=False):
    """`face` leaves out the scale and the unit, as working often does: `600×1% = 6万元`."""

    face: Number
    full: Number
    start: int
    end: int
    notation: Notation


class Operation(Struct, frozen=True, gc=False):
    """`at` is where the operator stands, if it was written as a sign.

    Beside `+ - * / ÷ ^ :`, the operator may be `neg` or `√` (of `right`), `mixed` (1 1/2), or
    `unit`, where `right` is one of the measure that follows a bracket.
    """

    face: Number
    full: Number
    start: int
    end: int
    operator: str
    left: "Expression"
    right: "Expression"
    at: int = -1


Expression = Amount | Operation


def operate(operator: str, left: Expression, right: Expression, at: int = -1) -> Operation:
    """Raises `LimitError` or `ZeroDivisionError`."""
    face = full = compute(operator, left.face, right.face)
    if left.full is not left.face or right.full is not right.face:
        exponent = operator == "^"
        full = compute(operator, left.full, right.face if exponent else right.full)
    start, end = min(left.start, right.start), max(left.end, right.end)
    return Operation(face, full, start, end, operator, left, right, at)


def compute(operator: str, left: Number, right: Number) -> Number:
    value = _OPERATORS[operator](left, right)
    top, bottom = value.numerator, value.denominator
    if bottom.bit_length() > _MAX_BITS or magnitude(top) > _LARGEST * bottom:
        raise LimitError
    return top if bottom == 1 else value


def operands(expression: Expression) -> list[Amount]:
    """From left to right."""
    if isinstance(expression, Amount):
        return [expression]
    if expression.operator in ("neg", "√"):
        return operands(expression.right)
    if expression.operator == "unit":
        return operands(expression.left)
    return operands(expression.left) + operands(expression.right)


def operations(expression: Expression) -> list[Operation]:
    """The innermost first."""
    if isinstance(expression, Amount):
        return []
    return [*operations(expression.left), *operations(expression.right), expression]


def rounded(value: Number, place: Number) -> Number:
    """Halves go away from zero, as they do at school."""
    if not place:
        return value
    top, bottom = value.numerator * place.denominator, value.denominator * place.numerator
    size = whole((2 * magnitude(top) + bottom) // (2 * bottom) * place)
    return size if top >= 0 else -size


def decimal(value: Number, places: int = 30) -> str:
    """In plain digits, with no zeros at the end."""
    digits = str(rounded(magnitude(value) * 10**places, 1)).rjust(places + 1, "0")
    sign = "-" if value < 0 else ""
    return f"{sign}{digits[:-places]}.{digits[-places:]}".rstrip("0").rstrip(".")


def show(expression: Expression) -> str:
    """For a teacher to read, with the numbers as they were written."""
    if isinstance(expression, Amount):
        return expression.notation.text
    operator, rank = expression.operator, RANKS[expression.operator]
    left = "" if operator in ("neg", "√") else _bracketed(expression.left, rank + (operator == "^"))
    if operator == "unit" and rank_of(expression.left) == RANKS["/"]:
        left = show(expression.left)
    right = _bracketed(expression.right, rank + (operator not in ("+", "*", "^", "mixed")))
    return left + _SHOWN.get(operator, operator) + right


def rank_of(expression: Expression) -> int:
    """How tightly it holds together."""
    return RANKS[expression.operator] if isinstance(expression, Operation) else 9


RANKS = {
    ":": 1,
    "+": 2,
    "-": 2,
    "neg": 2,
    "*": 3,
    "/": 3,
    "÷": 3,
    "mixed": 3,
    "^": 5,
    "√": 6,
    "unit": 6,
}
_SHOWN = {"*": "×", "neg": "-", "mixed": " ", "unit": ""}


def _bracketed(expression: Expression, rank: int) -> str:
    return show(expression) if rank_of(expression) >= rank else f"({show(expression)})"


def _power(base: Number, exponent: Number) -> Number:
    bits = max(base.numerator.bit_length(), base.denominator.bit_length())
    if exponent.denominator == 1 and bits * magnitude(exponent) <= _MAX_BITS // 4:
        return Fraction(base) ** exponent.numerator
    try:
        # Thirteen digits drop the binary error, so that 64^(1/3) is 4.
        value = Fraction(f"{math.pow(base, exponent):.13g}")
    except (OverflowError, ValueError):
        raise LimitError from None
    if base and not value:
        raise LimitError
    return value


_OPERATORS: dict[str, Callable[[Number, Number], Number]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": divide,
    "÷": divide,
    ":": divide,
    "^": _power,
    "√": lambda degree, b: _power(b, Fraction(1, degree)),
    "neg": lambda _, b: -b,
    "mixed": lambda a, b: a - b if a < 0 else a + b,
    "unit": lambda a, b: a * b,
}
