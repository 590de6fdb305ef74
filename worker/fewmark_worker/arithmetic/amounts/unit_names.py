"""Every way to write one unit, with its size and dimensions. Pint knows the physical ones."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from fewmark_worker.arithmetic.word_lists import inverse, table

Dimensions = dict[str, int]
TEMPERATURES = {"celsius": "degC", "fahrenheit": "degF", "kelvin": "kelvin"}


def definition(name: str) -> tuple[Fraction, Dimensions]:
    """Of one of `NAMES`. The size is in SI's base units, or in the unit of its own kind."""
    if name in _OF_KINDS:
        kind, size = _OF_KINDS[name]
        return Fraction(size), {kind: 1}
    base = _registry().Quantity(_PHYSICAL[name]).to_base_units()
    return Fraction(base.magnitude), {u: int(n) for u, n in base.unit_items() if u != "count"}


def temperature(value: Fraction, given: str, wanted: str) -> Fraction:
    """From one of `TEMPERATURES` to another, which takes more than a factor."""
    quantity = _registry().Quantity(value, TEMPERATURES[given])
    return Fraction(quantity.to(TEMPERATURES[wanted]).magnitude)


@cache
def _registry() -> Any:
    import pint  # Half a second, which money and counts need not pay.

    return pint.UnitRegistry(non_int_type=Fraction)


def _metric() -> Iterator[tuple[str, str]]:
    for unit, forms in _TABLE["metric"].items():
        for prefix in ("", *forms["prefixes"].split()):
            *letters, han = _TABLE["prefixes"].get(prefix, ["", ""])
            names = [letter + symbol for letter in letters for symbol in forms["symbols"]]
            for word in forms["words"]:
                names += [prefix + word, f"{prefix}{word}s"] if word.isascii() else [han + word]
            yield from ((name, prefix + unit) for name in names)


_TABLE = table("units")
_PHYSICAL = dict(_metric()) | inverse(_TABLE["physical"])
_OF_KINDS = {
    name: (kind, size)
    for kind, sizes in _TABLE["kinds"].items()
    for name, size in inverse(sizes).items()
}
JOINED: dict[str, list[str]] = _TABLE["joined"]
NAMES = frozenset([*_PHYSICAL, *_OF_KINDS, *JOINED])
SYMBOLS = frozenset(
    name for name in (*_PHYSICAL, *JOINED, "K", "dB") if len(name) <= 3 or not name.islower()
) - {name for name in _PHYSICAL if "\u3400" <= name[-1] <= "\u9fff"}
"""The names that may be multiplied by writing them side by side, as in `kg m/s`."""
