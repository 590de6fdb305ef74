"""Whether each `=` of a chain is true."""

from fractions import Fraction
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from fewmark_worker.arithmetic.amounts.expressions import (
    Amount,
    Expression,
    Form,
    Notation,
    Operation,
    operands,
    show,
)
from fewmark_worker.arithmetic.amounts.units import PLAIN, Number, magnitude, whole
from fewmark_worker.arithmetic.read.grammar import Chain


class Step(Struct, frozen=True, gc=False):
    """In a run-on chain, `5-2=3×4=12`, the first step's `right` is only the 3."""

    left: Expression
    right: Expression
    true: bool
    exact: bool

    def __str__(self) -> str:
        return (
            f"{show(self.left)} {'≈' if self.true and not self.exact else '='} {show(self.right)}"
        )


def steps_of(chain: Chain) -> list[Step]:
    steps = []
    for index, (left, right) in enumerate(pairwise(chain.terms)):
        link, goes_on = chain.links[index], index + 2 < len(chain.terms)
        step = _step(left, right, "≈" in link)
        if not step.true and isinstance(right, Operation):
            step = _run_on(left, right, goes_on) or step
        if step.true or index or not _is_a_name(left, right, link, goes_on):
            steps.append(step)
    return steps


def stated(term: Expression) -> Amount:
    """The term as one amount. Its form is `sum` unless it is a way of writing a number."""
    if isinstance(term, Amount):
        return term
    form, place = _form(term)
    last: Expression = term
    while isinstance(last, Operation):
        last = last.right
    # The unit of `3/4 km` or `3×10^5 m` is read with the last number, and belongs to the whole.
    measure = PLAIN if form == "sum" and term.operator != "unit" else last.notation.measure
    if term.operator != "unit":
        measure = replace(measure, rate=1)
    full = term.full if form == "sum" else whole(term.face * measure.size)
    return Amount(term.face, full, term.start, term.end, Notation(show(term), form, place, measure))


def _form(term: Expression) -> tuple[Form, Number]:
    if isinstance(term, Amount):
        return term.notation.form, term.notation.place
    left, right = term.left, term.right
    match term.operator:
        case "neg":
            return _form(right)
        case "unit":
            form, place = _form(left)
            bracketed = isinstance(left, Amount) and left.end - left.start > len(show(left))
            return "bracketed" if bracketed else form, place * right.face
        case "mixed":
            return "fraction", 0
        case ":":
            return "ratio", 0
        case "/" if _is_count(left) and isinstance(right, Amount) and isinstance(right.face, int):
            return "fraction", 0
        case "*" if isinstance(left, Amount) and _is_power_of_ten(right):
            return "power", left.notation.place * right.face
    return ("power", 0) if _is_power_of_ten(term) else ("sum", 0)


def _is_count(term: Expression) -> bool:
    return isinstance(term, Amount) and isinstance(term.face, int) and term.full == term.face


def _is_power_of_ten(term: Expression) -> bool:
    return isinstance(term, Operation) and term.operator == "^" and term.left.face == 10


def _is_a_name(left: Expression, right: Expression, link: str, goes_on: bool) -> bool:
    """`20% = 50`, `1 box = 3×4 = 12` and "3/5 is 72" say what a number stands for."""
    if isinstance(left, Amount):
        return goes_on or _form(right)[0] != "sum"
    return link not in ("=", "≈") and _form(left)[0] != "sum"


def _step(left: Expression, right: Expression, roughly: bool) -> Step:
    if left.face == right.face:
        return Step(left, right, true=True, exact=True)
    first, second = stated(left), stated(right)
    pairs = _readings(left, first, second)
    if any(value == claim for value, claim, _ in pairs):
        return Step(left, right, true=True, exact=True)
    slack = _slack(left) + (_slack(right) if isinstance(right, Operation) else 0)
    # Nobody rounds 600 + 0.01 without saying so.
    adds = isinstance(left, Operation) and _only_adds(left) and not roughly
    for value, claim, place in pairs:
        if not claim or not left.face:
            continue
        if roughly and isinstance(claim, int) and place:
            place *= 10 ** min(
                len(str(claim)) - len(str(claim).rstrip("0")), len(str(magnitude(claim))) - 1
            )
        gap = magnitude(value - claim) - slack * magnitude(Fraction(value) / left.face)
        cut_short = place < 1 and gap < place and magnitude(claim) < magnitude(value)
        if gap <= 0 or cut_short or (2 * gap <= place and not (adds and place >= 1)):
            return Step(left, right, true=True, exact=False)
    return Step(left, right, true=False, exact=False)


def _only_adds(term: Expression) -> bool:
    if isinstance(term, Amount):
        return True
    return term.operator in "+-" and _only_adds(term.left) and _only_adds(term.right)


def _readings(
    left: Expression, first: Amount, second: Amount
) -> list[tuple[Number, Number, Number]]:
    """The left side's value, the right side's, and its last place, for each way to take units."""
    place, measure = second.notation.place, second.notation.measure
    claims = {(second.face, place), (second.full, place * measure.size)}
    claims.add((second.face * measure.scale, place * measure.scale))
    if measure.unit and measure.unit.kind == "kilogram":
        claims.add((second.full * 1000, place * measure.size * 1000))  # Working may be in grams.
    if second.notation.form == "bracketed":
        claims |= {(-claim, place) for claim, place in claims}
    values = {first.face, first.full, left.full}
    if measure.rate > 1 and any(amount.face == 100 for amount in operands(left)):
        values.add(Fraction(left.face, 100))  # 20/50×100 = 40%
    if measure.rate == 1 and _is_in_points(left):
        values.add(left.face * 100)  # 20/50×100% = 40
    return [(value, claim, place) for value in values for claim, place in claims]


def _is_in_points(term: Expression) -> bool:
    if isinstance(term, Amount):
        return False
    percents = [amount.notation.measure.rate == 100 for amount in operands(term)]
    return all(percents) or (percents[-1] and term.operator == "*" and term.right.face == 1)


def _slack(term: Expression) -> Number:
    """How far the value may be off because an operand, such as 0.8264, was itself rounded."""
    if isinstance(term, Amount):
        place = term.notation.place
        is_rounded = (
            0 < place * term.notation.measure.rate * 100 <= 1
            and magnitude(term.face) >= 100 * place
        )
        return Fraction(place, 2) if is_rounded or term.notation.form == "constant" else 0
    left, right = _slack(term.left), _slack(term.right)
    if term.operator in ("+", "-", "neg", "mixed") or not (left or right):
        return left + right
    if not (term.left.face and term.right.face):
        return 0
    weight = min(magnitude(term.right.face), 10) if term.operator == "^" else 1
    return magnitude(term.face) * (
        weight * Fraction(left, magnitude(term.left.face))
        + Fraction(right, magnitude(term.right.face))
    )


def _run_on(left: Expression, right: Operation, goes_on: bool) -> Step | None:
    """Read `right` as the result of `left`, with more working tacked on."""
    heads: list[Expression] = [right]
    while isinstance(heads[-1], Operation) and heads[-1].operator not in ("neg", "√"):
        heads.append(heads[-1].left)
    for head in (*heads[:0:-1], right.right):
        if (step := _step(left, head, roughly=False)).true and not isinstance(left, Amount):
            return step
    # A false step is laid at the nearer of the two readings.
    nearer = magnitude(heads[-1].face - left.face) < magnitude(right.face - left.face)
    if goes_on and nearer and isinstance(left, Operation):
        return Step(left, heads[-1], true=False, exact=False)
    return None
