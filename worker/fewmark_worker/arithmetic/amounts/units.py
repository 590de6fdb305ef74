"""What stands beside a number: a rate (%), a scale (万, million) and a unit (元, km/h)."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts.unit_names import JOINED, NAMES, SYMBOLS, definition
from fewmark_worker.arithmetic.word_lists import any_of, inverse, table

Number = int | Fraction
"""Whole numbers stay `int`, which is many times faster."""

magnitude = cast("Callable[[Number], Number]", abs)
"""mypy loses the type of `abs` of a union."""

MONEY = frozenset({"yuan", "dollar", "euro", "rupee", "yen", "hong_kong_dollar", "franc", "pound"})


class Unit(Struct, frozen=True, gc=False):
    """Units of one `kind`, such as `meter` or `meter second^-1`, convert by their `size`."""

    kind: str
    size: Number


class Measure(Struct, frozen=True, gc=False):
    """`rate` is 100 for a percentage. `per` is what people leave unsaid, as in `$9 a year`."""

    rate: int = 1
    scale: int = 1
    unit: Unit | None = None
    per: Unit | None = None

    @property
    def size(self) -> Number:
        size = self.scale * self.unit.size if self.unit else self.scale
        return divide(size, self.per.size) if self.per else size


PLAIN = Measure()

_TABLE = table("units")
_RATES, _SCALES, _POWERS = (inverse(_TABLE[name]) for name in ("rates", "scales", "powers"))
_NO_LOOKALIKE = f"(?!{any_of(_TABLE['lookalikes'])})"
_NAME = rf"{_NO_LOOKALIKE}(?:{any_of(NAMES)}|in(?= *(?:$|[.,;)\n])))(?![$£€¥]?(?<=[$£€¥])[\d.])"
_EXPONENT = (
    r" ?\^ ?(?:\{-?[1-4]\}|\(-?[1-4]\)|-?[1-4](?![\d.]))"
    r"|(?<=[mst])[23](?![\d.,])|(?<=[a-zL])-[1-3](?![\d.,]| ?[-+*/=a-z])"
)
_FACTOR = re.compile(
    rf"(?:(?P<per> {{0,3}}{any_of(_TABLE['per'])} {{0,3}})|(?P<times>[ *])?)"
    rf"(?:(?P<power>{any_of(_POWERS)}) ?)?(?P<name>{_NAME})(?P<exponent>{_EXPONENT})?"
)
# 千克 is a unit, and not a thousand of one; either way the size is the same.
_SCALE = re.compile(rf"{_NO_LOOKALIKE}{any_of(_SCALES)}(?![A-ZΩ]|(?<=[A-Z])[a-z])")
_RATE = re.compile(rf" ?{_NO_LOOKALIKE}({any_of(_RATES)})")
_FIRST = re.escape("".join({word[0] for word in (*_RATES, *_SCALES, *_POWERS, *NAMES)}))
_OPENING = re.compile(rf" {{0,3}}(\( *)?(?=[{_FIRST}])")
_CLOSING = re.compile(r"\.? *\)")
_LONGEST_SUFFIX = 48

PREFIX = any_of(_TABLE["currencies_before"])
"""A pattern for the currency before a number."""


def divide(top: Number, bottom: Number) -> Number:
    return whole(Fraction(top, bottom))


def whole(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def suffix_at(text: str, start: int) -> str:
    """The measure that follows a number which ends at `start`. It may be in brackets, or empty."""
    if not _OPENING.match(text, start):
        return ""
    ahead = text[start : start + _LONGEST_SUFFIX]
    return ahead[: _read(ahead)[0]]


@lru_cache(maxsize=2048)
def measure(suffix: str, currency: str = "") -> Measure:
    """Read what `suffix_at` and `PREFIX` found."""
    found = _read(suffix)[1]
    if currency:
        scales = (
            m.scale for m in other_meanings(replace(found, per=None)) if m.scale > 1 and not m.unit
        )
        found = replace(found, scale=next(scales, found.scale), unit=_unit([(currency, 1)]))
    return PLAIN if found == PLAIN else found


def other_meanings(found: Measure) -> list[Measure]:
    """`5m` may be five million, and `100C` a temperature."""
    return _meanings().get(found, [])


@cache
def _meanings() -> dict[Measure, list[Measure]]:
    pairs = _TABLE["other_meanings"].items()
    return {_read(name)[1]: [_read(other)[1] for other in others] for name, others in pairs}


@lru_cache(maxsize=8192)
def _read(text: str) -> tuple[int, Measure]:
    """The measure that the text opens with, and its length. `万(元)` is `万元`."""
    end, found = 0, PLAIN
    while opening := _OPENING.match(text, end):
        stop, more = _read_plain(text, opening.end())
        closing = _CLOSING.match(text, stop) if opening[1] else None
        if stop == opening.end() or (opening[1] and not closing) or (end and not closing):
            break
        scale = found.scale if found.scale > 1 else more.scale
        found = Measure(max(found.rate, more.rate), scale, found.unit or more.unit, more.per)
        end = closing.end() if closing else stop
        if closing:
            break
    return end, found


def _read_plain(text: str, start: int) -> tuple[int, Measure]:
    scale = _SCALE.match(text, start)
    end, size = (scale.end(), int(_SCALES[scale[0]])) if scale else (start, 1)
    if rate := _RATE.match(text, end):
        return rate.end(), Measure(int(_RATES[rate[1]]), size)
    factors = list(_factors(text, end))
    if not factors:
        return end, Measure(scale=size)
    end = factors[-1].end() + text.startswith("整", factors[-1].end())
    powers = [pair for factor in factors for pair in _powers(factor)]
    unit, per = _unit(powers[:1]), _unit([(powers[-1][0], 1)])
    if len(powers) == 2 and powers[1][1] == -1 and _goes_without_saying(unit, per):
        return end, Measure(1, size, unit, per)
    return end, Measure(1, size, _unit(powers))


def _factors(text: str, start: int) -> Iterator[re.Match[str]]:
    """The first unit, those that it is divided by, and the symbols that multiply it."""
    last = None
    while factor := _FACTOR.match(text, start):
        if last is None:
            joins = not factor["per"] and factor["times"] != "*"
        else:
            symbols = {last["name"], factor["name"]} <= SYMBOLS
            joins = bool(factor["per"] or (factor["times"] and symbols))
        if not joins:
            return
        yield factor
        last, start = factor, factor.end()


def _powers(factor: re.Match[str]) -> list[tuple[str, int]]:
    name, sign = factor["name"], -1 if factor["per"] else 1
    written = _POWERS.get(factor["power"]) or (factor["exponent"] or "1").strip(" ^{}()")
    power = int(written)
    if name == "ms" and power < 0:
        return [("m", sign), ("s", sign * power)]
    *first, last = JOINED.get(name, ["inch" if name == "in" else name])
    return [*((each, sign) for each in first), (last, sign * power)]


def _goes_without_saying(unit: Unit, per: Unit) -> bool:
    """True of `$9 a year` and `5 km a day`, and not of `km/h`."""
    everyday = {unit.kind, per.kind} & {*MONEY, "count"}
    return bool(everyday) or (per.kind == "second" and per.size > _HOUR)


_HOUR = 3600


def _unit(powers: list[tuple[str, int]]) -> Unit:
    size, dimensions = Fraction(1), Counter[str]()
    for name, power in powers:
        own_size, own = _definition(name)
        size *= own_size**power
        dimensions.update({base: n * power for base, n in own.items()})
    kind = (base if n == 1 else f"{base}^{n}" for base, n in sorted(dimensions.items()) if n)
    return Unit(" ".join(kind), whole(size))


_definition = cache(definition)

_SYMBOL = rf"[a-zA-ZµμΩ]{{1,5}}+(?:{_EXPONENT})?(?: ?[/*] ?| |(?![{HAN}:=]))"
CASED = re.compile(rf"(?<=[\d)}}π]) {{0,3}}\(?(?:{_SYMBOL}){{1,4}}")
"""A pattern for what may be unit symbols after a number, in which case counts."""
