"""Compare two expressions by their values at fixed points. None means that it cannot be told."""

import random
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from statistics import median

from fewmark_worker.checks.algebra.compare.values import Point, Value, equal, size, value
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    bare,
    has_decimal,
    is_expression,
    unknowns,
    unsigned,
    walk,
)

# Ranges for the points, as (low, high, denominator). Those of either size and sign find where a
# root or a logarithm is defined, and where a modulus turns; whole numbers serve (-1)^n.
_POSITIVE = [(1, 3, 97), (0, 1, 89), (2, 5, 83), (0, 1, 79), (1, 2, 73), (0, 1, 71), (5, 12, 67)]
_POSITIVE += [(12, 40, 61), (40, 150, 59), (150, 900, 53), (2, 9, 1), (9, 20, 1), (4, 30, 1)]
_SIGNED = [(-1, 0, 97), (-4, -1, 89), (-3, 3, 83), (-3, 3, 79), (-9, 9, 73), (-60, -9, 71)]
_RANGES = _POSITIVE + _SIGNED
ENOUGH_POINTS = 3
NEAR = 0.01
"""A rounded value this close is neither right nor surely wrong."""

_IMAGINARY = Node(Op.SYMBOL, text="i")


@lru_cache(maxsize=4096)
def _coordinate(name: str, index: int) -> Fraction:
    low, high, denominator = _RANGES[index]
    draw = random.Random(f"{name} {index}")
    if denominator == 1:  # One odd and one even, at least.
        return Fraction(draw.randrange(low, high) // 2 * 2 + index % 2)
    # The second draw keeps two unknowns from ever taking the same value.
    steps = draw.randrange(low * denominator, high * denominator) + Fraction(
        draw.randrange(1, 101), 101
    )
    return steps / denominator


def points(names: Iterable[str], indices: Iterable[int] = range(len(_RANGES))) -> Iterator[Point]:
    names = tuple(names)
    return ({name: _coordinate(name, index) for name in names} for index in indices)


def is_rational(node: Node) -> bool:
    """It is built by the four operations and whole powers."""
    return not any(
        part.op is Op.FUNCTION
        or (part.op is Op.POWER and not unsigned(part.args[1]).text.isdigit())
        for part in walk(node)
    )


@lru_cache(maxsize=4096)
def _values(node: Node, count: int, real: bool) -> tuple[Value | None, ...]:
    if not (names := unknowns(node)):
        return (value(node, real=real),) * count
    return tuple(value(node, point, real=real) for point in points(names, range(count)))


def _pairs(first: Node, second: Node, *, signed: bool) -> list[tuple[Value, Value]]:
    """Their values wherever both have one; none if that is too few places to judge by."""
    if not (is_expression(first) and is_expression(second)):
        return []
    if not unknowns(first, second):
        count, real, enough = 1, False, 1
    elif is_rational(first) and is_rational(second):
        count, real, enough = ENOUGH_POINTS, False, ENOUGH_POINTS
    else:
        real = _IMAGINARY not in (*walk(first), *walk(second))
        count, enough = len(_RANGES if signed else _POSITIVE), ENOUGH_POINTS
    both = zip(_values(first, count, real), _values(second, count, real), strict=True)
    pairs = [(one, other) for one, other in both if one is not None and other is not None]
    return pairs if len(pairs) >= enough else []


def _agree(pairs: list[tuple[Value, Value]]) -> bool:
    scale = median(size(second) for _, second in pairs[:ENOUGH_POINTS])
    return all(equal(first, second, scale) for first, second in pairs)


@lru_cache(maxsize=4096)
def same(first: Node, second: Node, *, signed: bool = True) -> bool | None:
    """Equal wherever both are defined; without `signed`, wherever the unknowns are positive."""
    if bare(first) == bare(second):
        return True
    pairs = _pairs(first, second, signed=signed)
    return _agree(pairs) if pairs else None


def has_smaller_domain(first: Node, second: Node) -> bool:
    both = zip(_values(first, len(_RANGES), True), _values(second, len(_RANGES), True), strict=True)
    return any(one is None and other is not None for one, other in both)


def ratio(first: Node, second: Node) -> Value | None:
    """The constant, other than zero, that the first is of the second."""
    pairs = [pair for pair in _pairs(first, second, signed=True) if any(pair)]
    if not pairs or not all(one and other for one, other in pairs):
        return None
    try:
        ratios = [one / other for one, other in pairs]
        return ratios[0] if all(equal(each, ratios[0]) for each in ratios) else None
    except OverflowError:
        return None


def differ_by_constant(first: Node, second: Node) -> bool:
    gaps = [one - other for one, other in _pairs(first, second, signed=False)[:ENOUGH_POINTS]]
    return bool(gaps) and all(equal(gap, gaps[0], 100) for gap in gaps)


def is_near(first: Node, second: Node) -> bool:
    """One may be the other, rounded or cut short."""
    pairs = _pairs(first, second, signed=False)
    if not pairs:
        return False
    one, other = pairs[0]
    places = [
        len(n.text.partition(".")[2]) for n in map(unsigned, (first, second)) if "." in n.text
    ]
    if places and one and other and size(one - other) < 10.0 ** -min(places):
        is_one_decimal = len(places) == 1 or places[0] != places[1]
        if is_one_decimal:
            return True
    is_inexact = not all(isinstance(number, Fraction) for number in pairs[0])
    is_rounded = has_decimal(first) or has_decimal(second)
    is_number = Op.NUMBER in (unsigned(first).op, unsigned(second).op)
    return (is_rounded or (is_inexact and is_number)) and all(
        size(one - other) <= NEAR * size(other) for one, other in pairs[:ENOUGH_POINTS]
    )
