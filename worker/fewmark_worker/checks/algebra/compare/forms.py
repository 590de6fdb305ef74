"""Whether an expression that equals the key is also written as the question demands.

Each test is given the answer and the key. It says None where markers would differ. The key shows
how far a factorisation or a cancelling can go, so no polynomial has to be factorised here.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import combinations

from fewmark_worker.checks.algebra.compare.expressions import is_rational, ratio, same
from fewmark_worker.checks.algebra.compare.values import size, value
from fewmark_worker.checks.algebra.tree import (
    ONE,
    ZERO,
    Node,
    Op,
    bare,
    factors,
    functions,
    has,
    has_decimal,
    is_plain_number,
    is_whole,
    terms,
    unknowns,
    unsigned,
    walk,
    writing,
)

MAX_TRIAL_DIVISOR = 1000
MAX_TERMS = 30


def all_of(verdicts: Iterable[bool | None]) -> bool | None:
    found = set(verdicts)
    return False if False in found else None if None in found else True


def _integer(node: Node) -> int | None:
    return int(node.text) if node.op is Op.NUMBER and node.text.isdigit() else None


def _power(node: Node) -> tuple[Node, int]:
    """Its base and whole exponent, which is 1 if it shows none."""
    if node.op is Op.POWER and (exponent := _integer(bare(node.args[1]))) is not None:
        return unsigned(node.args[0]), exponent
    return node, 1


def _outer(node: Node) -> list[Node]:
    """Its parts that are not inside a function or an exponent."""
    inner = () if node.op is Op.FUNCTION else node.args[:1] if node.op is Op.POWER else node.args
    return [node, *(part for arg in inner for part in _outer(arg))]


def _degree(node: Node) -> int:
    if node.op is Op.POWER:
        return _degree(node.args[0]) * _power(node)[1]
    degrees = [_degree(part) for part in node.args]
    return sum(degrees) if node.op is Op.PRODUCT else max(degrees, default=len(unknowns(node)))


def _length(node: Node) -> int:
    """How many numbers and letters it has, with a plain fraction as one and no exponents."""
    if is_plain_number(node) or node.op is Op.SYMBOL:
        return 1
    return sum(map(_length, node.args[:1] if node.op in (Op.POWER, Op.FUNCTION) else node.args))


def _multiplied(parts: list[Node]) -> Node:
    return Node(Op.PRODUCT, (ONE, *parts))


def _brackets(node: Node) -> list[tuple[Node, int]]:
    """The factors that are sums, with their exponents."""
    powers = map(_power, factors(node)[0])
    return [(base, exponent) for base, exponent in powers if base.op is Op.SUM]


def _is_product(node: Node) -> bool:
    return unsigned(node).op is not Op.SUM and bool(_brackets(node))


def factorised(answer: Node, key: Node) -> bool | None:
    return _is_product(answer) and (fully_factorised(answer, key) or None)


def fully_factorised(answer: Node, key: Node) -> bool | None:
    if not _is_product(answer):
        return False
    ours, theirs = _brackets(answer), _brackets(key)
    if sum(exponent for _, exponent in ours) > sum(exponent for _, exponent in theirs):
        return None
    for bracket, _ in ours:
        if not any(ratio(bracket, other) in (1, -1) for other, _ in theirs):
            return False if is_whole(answer) and is_whole(key) and not has_decimal(key) else None
    return None if any(_is_unfinished(bracket) for bracket, _ in ours) else True


def _is_unfinished(bracket: Node) -> bool:
    return _has_like_terms(bracket) or not expanded(bracket, bracket)


def expanded(answer: Node, key: Node) -> bool | None:
    for term in terms(answer):
        top, bottom = factors(term)
        if any(_power(part)[0].op is Op.SUM for part in top):
            return None if bottom else False
    return None if _is_reducible(answer) and not _is_reducible(key) else True


def completed_square(answer: Node, key: Node) -> bool | None:
    has_bracket = any(part.op is Op.BRACKETS for part in walk(answer) if has(part, Op.SUM))
    squares = [term for term in terms(answer) if [e for _, e in _brackets(term)] == [2]]
    if len(squares) != 1:
        return None if has_bracket else False
    rest = [term for term in terms(answer) if term != squares[0]]
    variables = unknowns(_brackets(squares[0])[0][0])
    if variables <= unknowns(*rest):
        return False
    theirs = [bracket for term in terms(key) for bracket, _ in _brackets(term)]
    is_scaled_alike = any(ratio(_brackets(squares[0])[0][0], one) in (1, -1) for one in theirs)
    return True if len(rest) <= 1 and is_scaled_alike else None


def single_fraction(answer: Node, key: Node) -> bool | None:
    top, bottom = factors(answer)
    if not bottom or not all(is_whole(part) for part in top + bottom):
        return False
    bars = [part for part in walk(answer) if part.op is Op.RECIPROCAL]
    return True if len(bars) == 1 else None


def _is_cancelled(answer: Node, key: Node) -> bool:
    """It has no factor above and below that the key lacks."""
    ours, theirs = (_multiplied(factors(node)[1]) for node in (answer, key))
    if not (is_rational(ours) and is_rational(theirs) and factors(answer)[1]):
        return True
    if len(terms(key)) > 1:
        return True
    scale = ratio(ours, theirs)
    if scale is None:
        return _degree(ours) <= _degree(theirs)
    return has_decimal(key) or size(scale) <= 1


def _has_like_terms(node: Node) -> bool:
    parts = terms(node)[:MAX_TERMS]
    kinds = [letters_of(part) for part in parts]
    return len(set(kinds)) < len(kinds)


def letters_of(term: Node) -> tuple[str, ...]:
    """What is left of a term without its coefficient."""
    top, bottom = factors(term)
    if any(_power(part)[0].op is Op.SUM for part in top + bottom):
        return (str(term),)
    above, below = ([p for p in parts if p.op is not Op.NUMBER] for parts in (top, bottom))
    return *sorted(map(writing, above)), "/", *sorted(map(writing, below))


def has_spare_sign(node: Node) -> bool:
    """As `x - (-3)` and `3/-4` have."""
    outer = (part for part in walk(node) if part.op in (Op.MINUS, Op.RECIPROCAL))
    return any(bare(part.args[0]).op is Op.MINUS for part in outer)


def _is_reducible(node: Node) -> bool:
    """Something in it can surely be collected, cancelled or worked out."""
    return any(_can_be_reduced(part) for part in walk(node))


def _can_be_reduced(node: Node) -> bool:
    if node.op is Op.SUM:
        return _has_like_terms(node) or ZERO in map(unsigned, node.args)
    if node.op is Op.POWER:
        base, exponent = unsigned(node.args[0]), _power(node)[1]
        return exponent == 0 or (exponent > 1 and base.op in (Op.POWER, Op.PRODUCT))
    if node.op is Op.FUNCTION and node.text == "√":
        radicand, index = _integer(node.args[0]) or 1, _integer(node.args[1]) or 2
        return index < 10 and any(radicand % d**index == 0 for d in range(2, 100))
    if node.op is not Op.PRODUCT:
        return False
    top, bottom = factors(node)
    numbers = [[p for p in parts if p.op is Op.NUMBER and p != ONE] for parts in (top, bottom)]
    bases = [p.args[0] if p.op is Op.POWER else p for p in top + bottom if p.op is not Op.NUMBER]
    whole = [_integer(parts[0]) or 1 for parts in numbers if parts]
    return (
        any(len(parts) > 1 for parts in numbers)
        or any(bare(one) == bare(other) for one, other in combinations(bases, 2))
        or (len(whole) == 2 and math.gcd(*whole) > 1)
    )


def simplified(answer: Node, key: Node) -> bool | None:
    if writing(answer) == writing(key):
        return True
    if (_is_reducible(answer) and not _is_reducible(key)) or not _is_cancelled(answer, key):
        return False
    if is_plain_number(key):
        is_same_kind = has_decimal(answer) == has_decimal(key)
        return True if is_plain_number(answer) and is_same_kind else None
    if rationalised(key, key) and not rationalised(answer, key):
        return None
    is_split = len(terms(key)) == 1 and unknowns(*factors(key)[1])
    if len(terms(answer)) > 1 and (is_split or any(map(_brackets, terms(answer)))):
        return None
    return True if _length(answer) <= _length(key) + 1 and is_worked_out(answer, key, 1) else None


def lowest_terms(answer: Node, key: Node) -> bool | None:
    if has_decimal(answer):
        return False
    return simplified(answer, key)


def mixed_number(answer: Node, key: Node) -> bool | None:
    number = unsigned(answer)
    if number.op is not Op.MIXED_NUMBER:
        return None if number.op is Op.SUM else False
    fraction = value(number.args[1])
    if not isinstance(fraction, Fraction) or fraction >= 1:
        return False
    return None if _is_reducible(number) and not _is_reducible(key) else True


def improper_fraction(answer: Node, key: Node) -> bool | None:
    return is_plain_number(answer) and bool(factors(answer)[1]) and not has_decimal(answer)


def rationalised(answer: Node, key: Node) -> bool | None:
    for part in walk(answer):
        is_below = part.op is Op.RECIPROCAL
        if is_below and ("√" in functions(part) or any(p.text == "i" for p in walk(part))):
            return False
        if part.text == "√" and not is_whole(part):
            return False
    return None if has(answer, Op.POWER) and not has(key, Op.POWER) else True


def exact(answer: Node, key: Node) -> bool | None:
    is_irrational = not unknowns(key) and isinstance(value(key), float)
    return not (is_irrational and unsigned(answer).op is Op.NUMBER)


def _is_prime(number: int | None) -> bool:
    if number is None or number < 2:
        return False
    return all(number % d for d in range(2, min(math.isqrt(number), MAX_TRIAL_DIVISOR) + 1))


def prime_factors(answer: Node, key: Node) -> bool | None:
    top, bottom = factors(answer)
    return not bottom and all(_is_prime(_integer(_power(part)[0])) for part in top)


def index_form(answer: Node, key: Node) -> bool | None:
    bases = [_power(part)[0] for part in factors(answer)[0]]
    return has(answer, Op.POWER) and len(set(bases)) == len(bases)


def power(answer: Node, key: Node) -> bool | None:
    ours, theirs = unsigned(answer), unsigned(key)
    if ours.op is not Op.POWER:
        return False
    if not same(ours.args[0], theirs.args[0]):
        return None
    return simplified(ours.args[1], theirs.args[1])


def standard_form(answer: Node, key: Node) -> bool | None:
    top, bottom = factors(answer)
    if len(top) == 1 and ("e" in top[0].text or top[0].op is Op.POWER):
        return None
    if bottom or [part.op for part in top] != [Op.NUMBER, Op.POWER]:
        return False
    base, exponent = top[1].args
    if _integer(base) != 10 or not 1 <= float(top[0].text) < 10:
        return False
    return True if _integer(unsigned(exponent)) is not None else None


def ordinary_number(answer: Node, key: Node) -> bool | None:
    number = unsigned(answer)
    return number.op is Op.NUMBER and "e" not in number.text


def is_worked_out(answer: Node, key: Node, spare: int = 0) -> bool:
    """It leaves no more to calculate than the key does."""

    def powers(node: Node) -> int:
        return sum(p.op is Op.POWER and not unknowns(p) for p in _outer(node))

    return (
        _length(answer) <= _length(key) + spare
        and (bool(unknowns(key)) or functions(answer) <= functions(key))
        and powers(answer) <= powers(key)
    )


FORMS: dict[str, Callable[[Node, Node], bool | None]] = {
    test.__name__.replace("_", " "): test
    for test in (
        factorised,
        fully_factorised,
        expanded,
        completed_square,
        single_fraction,
        simplified,
        lowest_terms,
        mixed_number,
        improper_fraction,
        rationalised,
        exact,
        prime_factors,
        index_form,
        power,
        standard_form,
        ordinary_number,
    )
}
