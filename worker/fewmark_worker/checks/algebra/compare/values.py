"""The value of an expression at a point: exact while it is rational, and a float after that."""

import cmath
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

from fewmark_worker.checks.algebra.tree import Node, Op

Value = Fraction | float | complex
Point = Mapping[str, Value]

MAX_BITS = 4096
MAX_FACTORIAL = 170
ROUNDING = 1e-11
"""Relative to its terms, a float sum below this is zero."""

_CONSTANTS: dict[str, Value] = {"π": math.pi, "e": math.e, "i": 1j, "∞": math.inf}
_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    name: getattr(cmath, name)
    for stem in ("sin", "cos", "tan")
    for name in (stem, f"{stem}h", f"a{stem}", f"a{stem}h")
}
_RECIPROCALS = {"sec": "cos", "csc": "sin"}


def value(node: Node, point: Point | None = None, *, real: bool = False) -> Value | None:
    """None where it is undefined or too large, or with `real`, where a part of it is complex."""
    try:
        result = _value(node, point or {}, real)
        return None if cmath.isnan(result) else result
    except (ArithmeticError, ValueError, KeyError):
        return None


def _value(node: Node, point: Point, real: bool) -> Value:
    if node.op is Op.NUMBER:
        return _number(node.text)
    if node.op is Op.SYMBOL:
        return point[node.text] if node.text in point else _CONSTANTS[node.text]
    result = _apply(node, [_value(part, point, real) for part in node.args])
    if isinstance(result, Fraction):
        if _bits(result) > MAX_BITS:
            raise OverflowError
    elif isinstance(result, complex):
        if abs(result.imag) <= ROUNDING * abs(result.real) or not result:
            return result.real
        if real:
            raise ValueError
    return result


@lru_cache(maxsize=4096)
def _number(digits: str) -> Fraction:
    return Fraction(digits)


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _apply(node: Node, args: list[Value]) -> Value:
    match node.op:
        case Op.SUM | Op.MIXED_NUMBER:
            total = sum(args[1:], args[0])
            is_noise = not isinstance(total, Fraction) and size(total) < ROUNDING * size(args[0])
            return 0.0 if is_noise else total
        case Op.PRODUCT:
            return math.prod(args[1:], start=args[0])
        case Op.MINUS:
            return -args[0]
        case Op.BRACKETS:
            return args[0]
        case Op.RECIPROCAL:
            return 1 / args[0]
        case Op.POWER:
            return _power(*args)
        case Op.FUNCTION:
            return _function(node.text, *args)
    raise ValueError


def _power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, Fraction) and not isinstance(base, complex):
        if isinstance(base, Fraction) and exponent.denominator == 1:
            if (_bits(base) - 1) * abs(exponent) > MAX_BITS:
                raise OverflowError
            return base**exponent.numerator
        if base < 0 and exponent.denominator in (1, 3, 5, 7, 9):  # The cube root of -8 is -2.
            return (-1 if exponent.numerator % 2 else 1) * math.pow(-base, exponent)
    result = complex(base) ** complex(exponent)
    if base and not result:
        raise OverflowError  # Too small to tell from zero.
    return result


def _function(name: str, argument: Value, second: Value = 0.0) -> Value:
    match name:
        case "√":
            return _power(argument, 1 / second)
        case "log":
            return cmath.log(argument) / cmath.log(second)
        case "abs":
            return max(argument, -argument) if isinstance(argument, Fraction) else size(argument)
        case "°":
            return argument * math.pi / 180
        case "!":
            return _factorial(argument)
        case "tan" | "cot":
            sine, cosine = _function("sin", argument), _function("cos", argument)
            return sine / cosine if name == "tan" else cosine / sine
        case "sec" | "csc":
            return 1 / _function(_RECIPROCALS[name], argument)
    result = _FUNCTIONS[name](complex(argument))
    return 0.0 if abs(result) < 1e-14 * min(size(argument), 100) else result


def _factorial(argument: Value) -> Value:
    if isinstance(argument, complex) or argument > MAX_FACTORIAL:
        raise OverflowError
    if isinstance(argument, Fraction) and argument.denominator == 1:
        return Fraction(math.factorial(argument.numerator))
    return math.gamma(argument + 1)


def size(number: Value) -> float:
    return abs(complex(number))


def equal(first: Value, second: Value, scale: float = 0.0) -> bool:
    """`scale` is the usual size of such values, beside which rounding errors are ignored."""
    if isinstance(first, Fraction) and isinstance(second, Fraction):
        return first == second
    return cmath.isclose(first, second, rel_tol=1e-9, abs_tol=ROUNDING * scale)


def real_value(node: Node, point: Point | None = None) -> Fraction | float | None:
    result = value(node, point, real=True)
    return None if isinstance(result, complex) else result
