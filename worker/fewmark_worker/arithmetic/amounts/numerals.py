"""The value of one written number: in digits, in English words or in Chinese numerals."""

import re
from fractions import Fraction
from functools import lru_cache

import cn2an
from msgspec.structs import replace

from fewmark_worker.arithmetic.amounts.expressions import (
    MAX_DIGITS,
    Form,
    LimitError,
    Notation,
    compute,
)
from fewmark_worker.arithmetic.amounts.units import (
    Measure,
    Number,
    divide,
    magnitude,
    measure,
    whole,
)
from fewmark_worker.arithmetic.word_lists import any_of, table

Numeral = tuple[Number, Number, Notation]
"""The face value, the full value and the notation of an amount."""

DIGITS = (
    r"(?:0,\d++(?!,\d)|(?:[1-9]\d{0,2}(?:(?:,\d{3}){1,40}|(?: \d{3}){1,40}|(?:'\d{3}){1,40})(?!\d)"
    r"|[1-9]\d?(?:,\d\d){1,8},\d{3}(?!\d)|\d++)(?:\.\d++)?|(?<![\w.)%])\.\d++)(?:e[-+]?\d++)?"
)

DOT = "\u0307"
"""Above the first and last digits of a recurring decimal's period."""
RECURRING = rf"\d{{1,20}}\.\d{{1,24}}{DOT}(?:\d{{1,24}}{DOT})?"

_NUMBERS: dict[str, int] = table("words")["numbers"]
_DENOMINATORS: dict[str, int] = table("words")["denominators"]
_LARGE = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_DIGIT = any_of(word for word, value in _NUMBERS.items() if value < 10)
_TENS = any_of(word for word, value in _NUMBERS.items() if value >= 20)
_SMALL = rf"(?:{_TENS}[ -]{_DIGIT}|{any_of(_NUMBERS)})"
_HUNDREDS = rf"(?:(?:{_SMALL}[ -])?hundred\b(?: (?:and )?{_SMALL})?|{_SMALL})"
_PART = any_of(word + plural for word in _DENOMINATORS for plural in ("", "s"))

ENGLISH_START = any_of([*_NUMBERS, "hundred", "half"])
ENGLISH = (
    rf"(?:half\b|{_HUNDREDS}(?: {any_of(_LARGE)}(?:,? (?:and )?{_HUNDREDS})?){{0,3}}"
    rf"(?: point(?: {_DIGIT}){{1,12}}| and (?:a|{_DIGIT})[ -]{_PART}|[ -]{_PART})?)"
)

HAN_DIGITS = "零〇一二两三四五六七八九壹贰叁肆伍陆柒捌玖"
HAN_NUMERALS = HAN_DIGITS + "十百千万亿拾佰仟"
_HAN = rf"(?:[{HAN_NUMERALS}]{{1,40}}(?:点[{HAN_DIGITS}]{{1,12}})?)"
_EITHER = rf"(?:{_HAN}|\d{{1,20}}(?:\.\d{{1,20}})?)"
_KILO = rf"(?<![^{HAN_DIGITS}]千(?=[克米瓦伏焦帕牛欧卡赫]))"
CHINESE = rf"(?:(?:{_EITHER}又)?{_EITHER}分之{_EITHER}|一半|{_HAN}{_KILO})"
FACTOR = r"\( ?[pfa] ?/ ?[pfa] ?, ?\d{1,2}(?:\.\d{1,4})? ?% ?, ?\d{1,3} ?\)"
"""A factor from the interest tables, such as `(P/F,10%,2)`."""


@lru_cache(maxsize=8192)
def in_digits(prefix: str, digits: str, suffix: str) -> Numeral:
    """Raises `LimitError`."""
    mantissa, _, exponent = digits.partition("e")
    if len(digits) > MAX_DIGITS or magnitude(int(exponent or 0)) > MAX_DIGITS:
        raise LimitError
    if mantissa.startswith("0,"):
        mantissa = mantissa.replace(",", ".")
    units, _, decimals = mantissa.partition(".")
    shift = int(exponent or 0) - len(decimals)
    place = 10**shift if shift >= 0 else Fraction(1, 10**-shift)
    value = int(units.translate(_UNGROUPED) + decimals) * place
    text = prefix + digits + shown(suffix)
    return _numeral(value, text, "digits", place, measure(suffix, prefix))


@lru_cache(maxsize=1024)
def in_english(words: str, suffix: str) -> Numeral:
    number, _, decimals = words.partition(" point ")
    *counted, last = re.split("[ -]", number)
    denominator = _DENOMINATORS.get(last) or _DENOMINATORS.get(last.removesuffix("s"))
    place: Number = divide(1, 10 ** len(decimals.split()))
    if not denominator:
        digits = "".join(str(_NUMBERS[word]) for word in decimals.split())
        value = _count([*counted, last]) + int(digits or 0) * place
    elif counted[-2:-1] == ["and"]:
        value, place = _count(counted[:-2]) + divide(_NUMBERS.get(counted[-1], 1), denominator), 0
    else:
        value, place = divide(_count(counted) or 1, denominator), 0
    return _numeral(value, words + suffix, "words", place, measure(suffix))


@lru_cache(maxsize=1024)
def in_chinese(words: str, suffix: str) -> Numeral | None:
    """None where the characters make no number, as in 万一."""
    text, unit = words + shown(suffix), measure(suffix)
    if words == "一半":
        return _numeral(Fraction(1, 2), text, "words", 0, unit)
    if words[-1] in "万亿" and not {"万", "亿"} & set(words[:-1]) and "分之" not in words:
        words, unit = words[:-1], replace(unit, scale=unit.scale * measure(words[-1]).scale)
    units, _, words = words.rpartition("又")
    bottom, _, top = words.rpartition("分之")
    try:
        value, place = chinese_value(top)
        if bottom in ("百", "千", "万"):
            unit = replace(unit, rate=measure(bottom).scale)
        elif bottom:
            value, place = (
                divide(value, chinese_value(bottom)[0]) + chinese_value(units or "0")[0],
                0,
            )
    except (ValueError, ZeroDivisionError):
        return None
    return _numeral(value, text, "words", place, unit)


def recurring(digits: str, suffix: str) -> Numeral:
    head, rest = digits.split(DOT, 1)
    start, period = head[:-1], head[-1] + rest.removesuffix(DOT)
    tail = Fraction(int(period), (10 ** len(period) - 1) * 10 ** len(start.partition(".")[2]))
    value = Fraction(start + "0") + tail
    return _numeral(value, digits + shown(suffix), "recurring", 0, measure(suffix))


def interest_factor(text: str) -> Numeral:
    """Raises `LimitError` or `ZeroDivisionError`."""
    kind, percent, periods = text.strip("()").replace(" ", "").split(",")
    rate = Fraction(percent.rstrip("%")) / 100
    growth = compute("^", 1 + rate, int(periods))
    worth = {"f": 1, "p": growth, "a": compute("/", growth - 1, rate)}
    value = compute("/", worth[kind[2]], worth[kind[0]])
    # Printed tables have three or four decimals.
    return value, value, Notation(text.upper(), "constant", Fraction(1, 1000))


def shown(suffix: str) -> str:
    """`6(万元)` is quoted as `6万元`."""
    bare = suffix.replace("{", "").replace("}", "").replace("(", " ").replace(")", "").split()
    space = " " if bare and bare[0][0].isascii() and bare[0].isalpha() and " " in suffix else ""
    return space + " ".join(bare)


_UNGROUPED = str.maketrans("", "", ", '")


def _numeral(value: Number, text: str, form: Form, place: Number, unit: Measure) -> Numeral:
    if unit.rate != 1:
        value, place = divide(value, unit.rate), divide(place, unit.rate)
    face, size = whole(value), unit.size
    return face, face if size == 1 else whole(face * size), Notation(text, form, place, unit)


def _count(words: list[str]) -> int:
    total = group = 0
    for word in (word.rstrip(",") for word in words):
        if word in _LARGE:
            total, group = total + group * _LARGE[word], 0
        else:
            group = (group or 1) * 100 if word == "hundred" else group + _NUMBERS.get(word, 0)
    return total + group


def chinese_value(numeral: str) -> tuple[Number, Number]:
    """The value, and what its last digit is worth. Raises `ValueError`."""
    units, _, decimals = numeral.replace("点", ".").partition(".")
    place = divide(1, 10 ** len(decimals))
    if len(units) > 1 and all(character in HAN_DIGITS for character in units):
        if len(units) <= 4:
            raise ValueError("Digits in a row are a year or a guess, as in 三四个.")
        units = "".join(str(_chinese_integer(digit)) for digit in units)
    digits = "".join(str(_chinese_integer(digit)) for digit in decimals)
    return _chinese_integer(units) + int(digits or 0) * place, place


def _chinese_integer(numeral: str) -> int:
    return int(numeral if numeral.isdecimal() else cn2an.cn2an(numeral, "smart"))
