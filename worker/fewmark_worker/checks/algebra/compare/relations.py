"""Where equations and inequalities hold."""

import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray

from fewmark_worker.checks.algebra.compare.values import Point, equal, real_value, size, value
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    bare,
    branches,
    difference,
    is_expression,
    substitute,
    unknowns,
    walk,
)

MAX_DEGREE = 12
MAX_MODULI = 3
MAX_BOUNDARIES = 24

Real = Fraction | float
_Polynomial = NDArray[np.float64]
_ORDER = {"<": operator.lt, "≤": operator.lt, ">": operator.gt, "≥": operator.gt}
_UNIT = np.ones(1)


def links(relation: Node) -> Iterator[tuple[Node, str, Node]]:
    """`a < b = c` as `a < b` and `b = c`."""
    for sign, (left, right) in zip(relation.text, pairwise(relation.args), strict=True):
        yield left, sign, right


def holds(node: Node, point: Point) -> bool:
    """It is false where a side is undefined."""
    if node.op is Op.OR:
        return any(holds(part, point) for part in node.args)
    if node.op is Op.AND:
        return all(holds(part, point) for part in node.args)
    return any(all(_link_holds(*link, point) for link in links(way)) for way in branches(node))


def _link_holds(left: Node, sign: str, right: Node, point: Point) -> bool:
    one, other = value(left, point), value(right, point)
    if one is None or other is None:
        return False
    if equal(one, other):
        return sign in "=≤≥"
    if sign in "=≠" or isinstance(one, complex) or isinstance(other, complex):
        return sign == "≠"
    return bool(_ORDER[sign](one, other))


def critical_values(left: Node, right: Node, name: str, point: Point) -> list[Real] | None:
    """Every value of one unknown at which the sides may meet or have a pole, the others fixed.

    None unless the sides are rational in that unknown, but for moduli.
    """
    for one, other in ((left, right), (right, left)):
        if bare(one) == Node(Op.SYMBOL, text=name) and name not in unknowns(other):
            root = real_value(other, point)
            return [] if root is None or abs(root) == np.inf else [root]
    try:
        with np.errstate(all="raise"):
            cases = _without_moduli(difference(left, right), name)
            parts = [part for case in cases for part in _fraction(case, name, point)]
            return [root for part in parts for root in _real_roots(part)]
    except (ValueError, ArithmeticError, np.linalg.LinAlgError):
        return None


def _without_moduli(node: Node, name: str, allowed: int = MAX_MODULI) -> list[Node]:
    modulus = next((p for p in walk(node) if p.text == "abs" and name in unknowns(p)), None)
    if modulus is None:
        return [node]
    if not allowed:
        raise ValueError
    signed = (modulus.args[0], Node(Op.MINUS, modulus.args))
    cases = [substitute(node, modulus, inside) for inside in signed]
    return [each for case in cases for each in _without_moduli(case, name, allowed - 1)]


def _fraction(node: Node, name: str, point: Point) -> tuple[_Polynomial, _Polynomial]:
    """Numerator and denominator, as coefficients from the constant up."""
    if name not in unknowns(node):
        if (constant := real_value(node, point)) is None:
            raise ValueError
        return np.array([float(constant)]), _UNIT
    if node.op is Op.SYMBOL:
        return np.array([0.0, 1.0]), _UNIT
    top, bottom = _fraction(node.args[0], name, point)
    if node.op in (Op.SUM, Op.PRODUCT):
        for above, below in (_fraction(part, name, point) for part in node.args[1:]):
            if node.op is Op.SUM:
                top = _add(_times(top, below), _times(above, bottom))
            else:
                top = _times(top, above)
            bottom = _times(bottom, below)
        return top, bottom
    if node.op is Op.POWER:
        return _raised(top, bottom, value(node.args[1]))
    if node.op in (Op.BRACKETS, Op.MINUS):
        return -top if node.op is Op.MINUS else top, bottom
    if node.op is Op.RECIPROCAL:
        return bottom, top
    raise ValueError


def _raised(
    top: _Polynomial, bottom: _Polynomial, power: object
) -> tuple[_Polynomial, _Polynomial]:
    if not isinstance(power, Fraction) or power.denominator != 1 or abs(power) > MAX_DEGREE:
        raise ValueError
    above = below = _UNIT
    for _ in range(abs(power.numerator)):
        above, below = _times(above, top), _times(below, bottom)
    return (above, below) if power > 0 else (below, above)


def _times(first: _Polynomial, second: _Polynomial) -> _Polynomial:
    if len(first) + len(second) - 2 > MAX_DEGREE:
        raise ValueError
    return np.convolve(first, second)


def _add(first: _Polynomial, second: _Polynomial) -> _Polynomial:
    total, size = np.zeros((2, max(len(first), len(second))))
    for part in (first, second):
        total[: len(part)] += part
        size[: len(part)] += abs(part)
    return np.where(abs(total) < 1e-12 * size, 0, total)


def _real_roots(coefficients: _Polynomial) -> Iterator[Real]:
    """A repeated root is found only roughly, so a simple fraction nearby is offered as well."""
    for root in map(complex, polynomial.polyroots(coefficients) if len(coefficients) > 1 else ()):
        error = 1e-4 * max(1, abs(root))
        if abs(root.imag) < error:
            simple = Fraction(root.real).limit_denominator(100)
            if abs(simple - root.real) < error:
                yield simple
            if not equal(simple, root.real):
                yield root.real


@lru_cache(maxsize=4096)
def boundaries(condition: Node, name: str) -> tuple[Real, ...] | None:
    """Where a condition on one unknown may turn from true to false."""
    found: list[Real] = []
    for relation in (part for part in walk(condition) if part.op is Op.RELATION):
        for left, _, right in (link for way in branches(relation) for link in links(way)):
            is_known = is_expression(left) and is_expression(right)
            values = critical_values(left, right, name, {}) if is_known else None
            if values is None:
                return None
            found += values
            if len(found) > MAX_BOUNDARIES:
                return None
    return tuple(found)


def truth_table(first: Node, second: Node, name: str) -> set[tuple[bool, bool]] | None:
    """Which of the two conditions hold together somewhere on the number line.

    Neither changes between two boundaries, so the boundaries and one point between each pair
    decide it.
    """
    one, other = boundaries(first, name), boundaries(second, name)
    if one is None or other is None or unknowns(first, second) - {name}:
        return None
    edges = sorted({*one, *other}) or [Fraction(0)]
    between = [(low + high) / 2 for low, high in pairwise(edges)]
    outside = [edges[0] - size(edges[0]) - 1, edges[-1] + size(edges[-1]) + 1]
    places = ({name: place} for place in edges + between + outside)
    return {(holds(first, place), holds(second, place)) for place in places}
