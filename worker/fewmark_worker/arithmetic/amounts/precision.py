"""The rounding that a question demands, and whether a number is written to it."""

import math
import re
from fractions import Fraction

from msgspec import Struct

from fewmark_worker.arithmetic.amounts.expressions import Amount
from fewmark_worker.arithmetic.amounts.numerals import HAN_DIGITS, chinese_value
from fewmark_worker.arithmetic.amounts.units import Number, divide, magnitude, whole
from fewmark_worker.arithmetic.word_lists import any_of, table


class Precision(Struct, frozen=True):
    """To so many significant `figures`, or else to multiples of `place`."""

    phrase: str
    figures: int = 0
    place: Number = 0

    def is_shown_by(self, amount: Amount) -> bool:
        """`3.40` has two places and `3.4` has one. `1000` may have one figure, or four."""
        place = amount.notation.place
        if not place or not amount.face:
            return bool(place)
        due = self.due(amount)
        return place == due or (place == 1 < due and amount.face % due == 0)

    def due(self, amount: Amount) -> Number:
        """What the amount's last digit should be worth."""
        if self.figures and amount.face:
            return whole(_place_of_first(amount.face) / 10 ** (self.figures - 1))
        return divide(self.place, amount.notation.measure.rate)


def precision_in(text: str) -> Precision | None:
    """None unless the cleaned text names exactly one."""
    found = {_precision(match) for match in DEMAND.finditer(text)}
    return found.pop() if len({(each.figures, each.place) for each in found}) == 1 else None


_NUMBERS: dict[str, int] = table("words")["numbers"]
_NEAREST = {
    word: Fraction(size) for size, words in table("words")["nearest"].items() for word in words
}
DEMAND = re.compile(
    rf"(?P<count>\d\d?|{any_of(_NUMBERS)}|[{HAN_DIGITS}]) ?(?:(?P<places>decimal places?|decimals"
    r"|d\.? ?p\b|位小数)|significant (?:figures?|digits?)|sig\.? figs?|s\.? ?f\b|位有效数字)"
    rf"|(?:nearest |精确到|保留)(?P<nearest>{any_of(_NEAREST)})(?![\d.])"
)


def _precision(match: re.Match[str]) -> Precision:
    if match["nearest"]:
        return Precision(match[0], place=whole(_NEAREST[match["nearest"]]))
    count = int(
        _NUMBERS.get(match["count"]) or chinese_value(match["count"].replace("zero", "0"))[0]
    )
    if match["places"]:
        return Precision(match[0], place=divide(1, 10**count))
    return Precision(match[0], figures=max(1, count))


def _place_of_first(value: Number) -> Fraction:
    size = Fraction(magnitude(value))
    power = math.floor(math.log10(size.numerator) - math.log10(size.denominator) + 1e-12)
    return Fraction(10) ** power
