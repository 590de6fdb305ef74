"""Whether one amount is the reference's result, in value, sign, unit and precision."""

import re
from collections.abc import Iterator
from enum import IntEnum
from fractions import Fraction

from fewmark_shared.records import Tolerance
from fewmark_worker.arithmetic.amounts.expressions import Amount, rounded
from fewmark_worker.arithmetic.amounts.unit_names import TEMPERATURES, temperature
from fewmark_worker.arithmetic.amounts.units import (
    MONEY,
    PLAIN,
    Measure,
    Number,
    Unit,
    divide,
    magnitude,
    other_meanings,
)
from fewmark_worker.arithmetic.read.context import Cues, cues_of
from fewmark_worker.arithmetic.read.statements import ParsedText, Statement
from fewmark_worker.arithmetic.read.steps import stated
from fewmark_worker.arithmetic.reference.question import ParsedQuestion, squeezed
from fewmark_worker.arithmetic.reference.targets import Target
from fewmark_worker.arithmetic.word_lists import phrases, terms


class Match(IntEnum):
    """From the worst to the best. The five in the middle name what keeps it from being right."""

    WRONG = 0
    ROUNDING = 1
    UNIT = 2
    SIGN = 3
    FORM = 4
    UNFINISHED = 5
    LIKELY = 6
    TOLERATED = 7
    RIGHT = 8


def match(
    reading: ParsedText, statement: Statement, target: Target, asked: ParsedQuestion
) -> Match:
    best = _match(statement.amount, reading, statement, target, asked)
    # In `0.6 = 60%` or `200/3 ≈ 66.67 ≈ 67`, the result was given before the last sign too.
    later = statement.chain.terms[-1]
    for step in reversed(statement.steps):
        if best >= Match.TOLERATED or not step.true or step.right is not later:
            break
        later = step.left
        if best == Match.WRONG and later.face == step.right.face:
            continue
        earlier = stated(step.left)
        found = _match(earlier, reading, statement, target, asked)
        same_form = earlier.notation.form == target.amount.notation.form
        if same_form and found >= Match.TOLERATED and (step.exact or not asked.demands.precision):
            return found if best != Match.UNIT else best
        if (
            found > Match.FORM
            and best <= Match.ROUNDING
            and not step.exact
            and not asked.demands.precision
        ):
            best = Match.LIKELY
    return best


def same_amount(
    amount: Amount, wanted: Amount, tolerance: Tolerance | None, asked: ParsedQuestion
) -> bool:
    """For a journal line, where neither rounding nor words come into it."""
    conversions = _conversions(amount.notation.measure, wanted.notation.measure, asked)
    if wanted.notation.measure == asked.measure == PLAIN and amount.face == wanted.face:
        return True
    allowed = _allowed(wanted, tolerance) if tolerance else 0
    return any(
        quality == Match.RIGHT and magnitude(amount.face * factor - wanted.face) <= allowed
        for factor, quality in conversions
    )


def _allowed(wanted: Amount, tolerance: Tolerance) -> Number:
    """Beside 5%, a tolerance of 0.1 is a tenth of a percentage point."""
    base = (
        magnitude(wanted.face) if tolerance.relative else Fraction(1, wanted.notation.measure.rate)
    )
    return Fraction(str(tolerance.amount)) * base


def _match(
    amount: Amount, reading: ParsedText, statement: Statement, target: Target, asked: ParsedQuestion
) -> Match:
    best = Match.WRONG
    for value, size, quality in _readings(amount, target, asked):
        closeness = _closeness(magnitude(value), amount, size, target, asked)
        if closeness > Match.ROUNDING or quality > Match.LIKELY:
            best = max(best, min(quality, closeness))
    if best < Match.LIKELY:
        return best
    sign = _sign(amount, cues_of(reading, statement), target, asked)
    return min(best, sign, _form(amount, target, asked))


def _readings(
    amount: Amount, target: Target, asked: ParsedQuestion
) -> Iterator[tuple[Number, Number, Match]]:
    """The amount in the target's terms, the factor that takes it there, and how safe that is."""
    given, wanted = amount.notation.measure, target.amount.notation.measure
    if given is wanted or given == wanted:
        yield amount.face, 1, Match.RIGHT
        return
    given = _as_meant(given, wanted)
    wanted = _as_meant(wanted, given) if given.unit else wanted
    if given.unit and wanted.unit and {given.unit.kind, wanted.unit.kind} < TEMPERATURES.keys():
        value = temperature(Fraction(amount.face), given.unit.kind, wanted.unit.kind)
        # Schools take 0 °C as 273 K.
        yield (
            target.amount.face if abs(value - target.amount.face) < _KELVIN_SLACK else value,
            1,
            Match.RIGHT,
        )
    for factor, quality in _conversions(given, wanted, asked):
        yield amount.face if factor == 1 else amount.face * factor, factor, quality


def _as_meant(measure: Measure, other: Measure) -> Measure:
    """`分` is minutes beside hours, and `m` is millions beside money or a bare number."""
    kind = other.unit.kind if other.unit else None
    for meaning in other_meanings(measure):
        if meaning.unit.kind == kind if meaning.unit else kind in MONEY:
            return meaning
    return measure


def _conversions(
    given: Measure, wanted: Measure, asked: ParsedQuestion
) -> Iterator[tuple[Number, Match]]:
    if (
        given.rate != wanted.rate
        and 1 in (given.rate, wanted.rate)
        and not (given.unit or wanted.unit)
    ):
        yield divide(given.rate, wanted.rate), Match.RIGHT if asked.percent else Match.LIKELY
    if wanted == PLAIN and asked.measure != PLAIN:
        wanted = asked.measure
    if given.unit and wanted.unit:
        yield from _between_units(given, wanted)
    else:
        yield divide(given.scale, wanted.scale) if given.scale != wanted.scale else 1, Match.RIGHT
    if given == PLAIN:
        yield 1, Match.RIGHT
        if wanted.unit and wanted.unit in (_KILOGRAM, _KILOMETRE):
            yield divide(1, 1000), Match.LIKELY  # 6560, for 6.56 kg
    elif wanted == PLAIN:
        # A bare reference may be in the question's 万元, or in dollars where the answer has cents.
        yield 1, Match.RIGHT if given.scale in asked.scales else Match.LIKELY
        yield from ((divide(given.scale, scale), Match.LIKELY) for scale in asked.scales)
        if given.unit and given.unit.kind in MONEY:
            yield given.size, Match.LIKELY
    else:
        yield 1, Match.UNIT
    if not wanted.unit:
        scales = (meaning.scale for meaning in other_meanings(given) if not meaning.unit)
        yield from ((divide(scale, wanted.scale), Match.RIGHT) for scale in scales)  # 5m


def _between_units(given: Measure, wanted: Measure) -> Iterator[tuple[Number, Match]]:
    """A missing "per year" is forgiven like a missing unit."""
    if not (given.unit and wanted.unit) or given.unit.kind != wanted.unit.kind:
        return
    if given.per and wanted.per:
        if given.per.kind == wanted.per.kind:
            yield divide(given.size, wanted.size), Match.RIGHT
        return
    yield divide(given.scale * given.unit.size, wanted.scale * wanted.unit.size), Match.RIGHT


def _closeness(
    size: Number, amount: Amount, factor: Number, target: Target, asked: ParsedQuestion
) -> Match:
    wanted = magnitude(target.amount.face)
    if (
        asked.demands.rounding
        and not target.tolerance
        and size == rounded(wanted, asked.demands.rounding.due(target.amount))
    ):
        shown = (
            asked.demands.rounding.is_shown_by(amount)
            or amount.notation.place == target.amount.notation.place
        )
        # In a longer problem, the figures are for those results that need rounding.
        exempt = size == wanted and target.amount.notation.place > asked.demands.rounding.due(
            target.amount
        )
        return Match.RIGHT if shown or exempt else Match.ROUNDING
    if size == wanted:
        unrounded = (
            asked.demands.rounding
            and rounded(wanted, asked.demands.rounding.due(target.amount)) != wanted
        )
        return Match.LIKELY if unrounded else Match.RIGHT
    notation = target.amount.notation
    if target.tolerance:
        allowed = _allowed(target.amount, target.tolerance)
        return Match.TOLERATED if magnitude(size - wanted) <= allowed else Match.WRONG
    if 2 * size < wanted or size > 2 * wanted:
        return Match.WRONG
    place = amount.notation.place * factor
    if not notation.place:
        return _against_exact(size, place, wanted)
    has_decimals = notation.has_decimals
    if place < notation.place and rounded(size, notation.place) == wanted:
        return (
            _extra_digits(size, place, target, has_decimals)
            if not asked.demands.precision
            else Match.ROUNDING
        )
    coarser = place > notation.place and rounded(wanted, place) == size
    beside = (has_decimals or target.rounded) and magnitude(size - wanted) <= max(
        notation.place, wanted / 2000
    )
    return Match.ROUNDING if coarser or beside else Match.WRONG


def _against_exact(size: Number, place: Number, wanted: Number) -> Match:
    """For a wanted such as 11/15 or 36π, which three figures stand for and two may."""
    if not place or magnitude(size - wanted) > max(place, wanted / 1000):
        return Match.WRONG
    if rounded(wanted, place) != size or size < 10 * place:
        return Match.ROUNDING
    endless = 10**30 % wanted.denominator or wanted.denominator > 10**9
    return Match.RIGHT if endless and size >= 100 * place else Match.LIKELY


def _extra_digits(size: Number, place: Number, target: Target, has_decimals: bool) -> Match:
    if target.exact is not None:
        return Match.RIGHT if magnitude(size - magnitude(target.exact)) <= place else Match.LIKELY
    if target.rounded:
        return Match.RIGHT
    # A bare 66.67 may well have been rounded, though nothing shows it.
    return Match.LIKELY if has_decimals else Match.ROUNDING


def _sign(amount: Amount, context: Cues, target: Target, asked: ParsedQuestion) -> Match:
    if not amount.face:
        return Match.RIGHT
    bracketed = amount.notation.form == "bracketed"
    negative = amount.face < 0 or bracketed or context.direction < 0
    if target.amount.face < 0:
        return Match.RIGHT if negative else _unsigned(context, asked)
    if target.direction < 0:
        if negative or (asked.fall and not context.direction):
            return Match.RIGHT
        return Match.SIGN if context.direction else Match.RIGHT if context.linked else Match.LIKELY
    if amount.face < 0:
        return Match.SIGN
    if context.direction < 0 and (context.pointed or target.direction):
        return Match.RIGHT if asked.fall and not target.direction else Match.SIGN
    return Match.LIKELY if bracketed else Match.RIGHT


def _unsigned(context: Cues, asked: ParsedQuestion) -> Match:
    """ParsedQuestion by how much profit fell, 585 may do for -585."""
    return Match.LIKELY if asked.topic & _FALL and not context.direction else Match.SIGN


def _form(amount: Amount, target: Target, asked: ParsedQuestion) -> Match:
    given, wanted = amount.notation, target.amount.notation
    if given.text == wanted.text:
        return Match.RIGHT
    if given.form == "sum" and wanted.form != "sum":
        return Match.UNFINISHED
    if given.form == "fraction" and wanted.form != "fraction" and _is_division(amount, target):
        return Match.UNFINISHED
    rewritten = given.form in _COMPOSITE and _DIGITS.findall(given.text) != _DIGITS.findall(
        wanted.text
    )
    other_rate = given.measure.rate != wanted.measure.rate and amount.face == target.amount.face
    differs = rewritten or other_rate or given.form != wanted.form
    converted = given.measure.unit and wanted.measure.unit and amount.face != target.amount.face
    copied = (differs or converted) and squeezed(given.text) in asked.written
    if (asked.demands.form and differs) or (copied and given.form != "words"):
        return Match.FORM
    return Match.LIKELY if rewritten and given.form == "ratio" else Match.RIGHT


def _is_division(fraction: Amount, target: Target) -> bool:
    """`45000/5` is a sum that is still to do, where `1/20` is a way to write 5%."""
    parts = _DIGITS.findall(fraction.notation.text.replace(",", ""))
    return isinstance(fraction.face, int) or all(int(part) in target.known for part in parts)


_KILOGRAM, _KILOMETRE = Unit("kilogram", 1), Unit("meter", 1000)
_KELVIN_SLACK = Fraction(1, 5)
_FALL = terms(" ".join(phrases("down")))
_COMPOSITE = ("fraction", "ratio", "sum", "power")
_DIGITS = re.compile(r"\d+")
