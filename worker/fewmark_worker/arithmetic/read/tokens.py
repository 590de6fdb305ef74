"""Split cleaned text into amounts, signs and runs of words."""

import math
import re
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts import numerals
from fewmark_worker.arithmetic.amounts.expressions import Amount, LimitError, Notation
from fewmark_worker.arithmetic.amounts.numerals import (
    CHINESE,
    DIGITS,
    ENGLISH,
    FACTOR,
    HAN_NUMERALS,
    RECURRING,
)
from fewmark_worker.arithmetic.amounts.units import (
    PLAIN,
    PREFIX,
    divide,
    follows_currency,
    measure,
    suffix_at,
)
from fewmark_worker.arithmetic.read.cleaning import FRACTION
from fewmark_worker.arithmetic.word_lists import any_of, listed, phrases, table

MAX_TOKENS = 4000

Kind = Literal["amount", "operator", "onward", "equals", "open", "close", "prefix", "words", "stop"]
"""An `onward` operator applies to all before it ("…, then times 3"). A `prefix` is √ or \\frac."""


class Token(Struct, frozen=True, gc=False):
    """A closing bracket has an `amount` where a measure follows it: one of that measure."""

    kind: Kind
    text: str
    start: int
    end: int
    amount: Amount | None = None


def tokenize(text: str) -> list[Token]:
    """Raises `LimitError` or `ZeroDivisionError`."""
    tokens: list[Token] = []
    at = count = 0
    while match := _TOKEN.match(text, at):
        group, count = match.lastgroup or "", count + 1
        start, at = match.span(group)
        suffix = suffix_at(text, at) if group in _MEASURED else ""
        if suffix and match["currency"] and not follows_currency(suffix):
            suffix = ""
        if kind := _SIGNS.get(group):
            tokens.append(Token(kind, match[group].strip() or "\n", start, at))
        elif group == "close":
            after, at = _measure_after(at, suffix), at + len(suffix)
            tokens.append(Token("close", text[start], start, at, after))
        elif group != "words" and _add_amount(tokens, group, match, suffix):
            at += len(suffix)
        else:
            if tokens and tokens[-1].kind == "words":
                start = tokens.pop().start
            tokens.append(Token("words", text[start:at], start, at))
        if count > MAX_TOKENS * 10 or len(tokens) > MAX_TOKENS:
            raise LimitError
    return tokens


_SIGNS: dict[str, Kind] = {
    "operator": "operator", "equals": "equals", "open": "open", "root": "prefix", "stop": "stop",
}  # fmt: skip
_MEASURED = frozenset({"number", "recurring", "chinese", "english", "close", "pi"})
DATE = (
    r"(?:2[*x]\d\d|20[*x]\d|20[*x]{2})(?:年度?(?! ?=)|[./-]\d\d?[./-]\d\d?)|(?:19|20)\d\d ?年度?"
    r"|\d\d?(?:[-~至]\d\d?)?月(?:\d\d?[日号])?(?<!\d月(?=[*/=]))|\d+(?:st|nd|rd|th)\b"
    r"|(?:19|20)\d\d(?P<a>[-/.])[01]?\d(?P=a)[0-3]?\d(?![\d.]| ?[-+*/=])"
    r"|[0-3]?\d(?P<b>[/.])[0-3]?\d(?P=b)(?:19|20)\d\d(?!\d| ?[-+*/=])"
    rf"|[0-3]?\d {listed('months')}(?<!may)(?: (?:19|20)\d\d)?"
)
_TIMES = rf"x(?![a-z])(?= *(?:[\d($£€¥{FRACTION}]|\.\d)| -\d)"
_LATIN = rf"(?!{numerals.ENGLISH_START}|{PREFIX}\.? ?\d|{_TIMES})[a-z]++(?:['/-][a-z]++)*+"
_WORDS = (
    rf"(?:(?:[a-wyz]\d\d?(?![\d.,%]))|(?:below zero|p\.a|i\.e|e\.g|[ds]\.[pf])\b"
    rf"|{_LATIN}|第 ?[\d{HAN_NUMERALS}]++"
    rf"|[^\W\da-zπ{HAN_NUMERALS}第]++|[\"'#|_`]++)"
)
_TOKEN = re.compile(
    rf" *+(?:(?P<equals>\s{{0,40}}[=≈→]=*\s*)|(?=\d)(?P<date>{DATE})"
    rf"|(?=[{HAN_NUMERALS}]|[\d.又]{{1,40}}分之)(?P<chinese>{CHINESE})"
    rf"|(?P<recurring>{RECURRING})"
    rf"|(?P<number>(?:(?P<currency>{PREFIX})\.?? ?(?P<minus>-)?)?"
    rf"(?P<digits>{DIGITS}))"
    rf"|(?P<operator>\n?[+÷]\s*|[*^]\s*|/(?![a-z]{{2}}|[{HAN}]{{1,2}}(?![{HAN}\d]))"
    rf"|-(?!-|(?<=\S-)[a-z]{{3}})|{_TIMES}|(?<=\d):(?=\d)|(?<=\d ):(?= \d))"
    rf"|(?P<words>(?:[/-](?=[a-z{HAN}]))?{_WORDS}(?: *+{_WORDS})*+)"
    rf"|(?P<factor>{FACTOR})|(?P<open>[$£€¥]?[(\[{{])|(?P<close>[)\]}}])"
    rf"|(?P<english>{ENGLISH})|(?P<pi>π)"
    rf"|(?P<root>[√∛{FRACTION}])|(?P<other>[a-z]++|[{HAN}])|(?P<stop>-+|\s+|.))",
    re.DOTALL,
)
_PI = Fraction(math.pi).limit_denominator(10**12)
_INDEXED = tuple(phrases("indexed", "months"))
_INDEX = re.compile(rf"(?P<each>{listed('each')} )?{listed('indexed', 'months')}(?<!may)$")
_OPERATOR_AHEAD = re.compile(r" *(?:[-+*/÷^]|x )")
_SPOKEN = any_of(
    [*phrases("equals"), *(w for ws in table("words")["operators"].values() for w in ws)]
)
_HAN_BEFORE = re.compile(rf"(?:^|[^{HAN}]|{_SPOKEN}|负|有)$")
# 十分 is "very" before an adjective, but ten marks or minutes after a verb or an hour.
_NO_NUMBER = re.compile(
    rf"{listed('no_numbers')}"
    rf"|(?<![点时得了是为扣加减共有])十分(?![钟之钱位{HAN_NUMERALS}]|{_SPOKEN})[{HAN}]"
)
_HAN_AFTER = re.compile(rf"$|[^{HAN}]|{_SPOKEN}")


def _measure_after(start: int, suffix: str) -> Amount | None:
    if not suffix:
        return None
    face, full, notation = numerals.in_digits("", "1", suffix)
    return Amount(face, full, start, start + len(suffix), replace(notation, text=notation.text[1:]))


def _add_amount(tokens: list[Token], group: str, match: re.Match[str], suffix: str) -> bool:
    """False where the match is a date, a name or a word after all."""
    numeral = _numeral(group, match, suffix)
    if numeral is None:
        return False
    face, full, notation = numeral
    start, end = match.start(group), match.end(group) + len(suffix)
    if match["minus"]:
        face, full, notation = -face, -full, replace(notation, text=f"-{notation.text}")
    amount = Amount(face, full, start, end, notation)
    last = tokens[-1] if tokens else None
    if last and last.kind == "words" and last.text.endswith(_INDEXED):
        if _is_index(last.text, amount, match.string):
            return False
    elif notation.measure is not PLAIN or (last and last.end == start):
        amount = _joined(tokens, amount)
    tokens.append(Token("amount", "", amount.start, end, amount))
    return True


def _numeral(group: str, match: re.Match[str], suffix: str) -> numerals.Numeral | None:
    match group:
        case "number":
            return numerals.in_digits(match["currency"] or "", match["digits"], suffix)
        case "recurring":
            return numerals.recurring(match[group], suffix)
        case "english":
            return numerals.in_english(match[group], suffix)
        case "chinese" if _counts(match, suffix):
            return numerals.in_chinese(match[group], suffix)
        case "factor":
            return numerals.interest_factor(match[group])
        case "pi":
            # Schools use 3.14 and 22/7.
            unit, text = measure(suffix), f"π{numerals.shown(suffix)}"
            return _PI, _PI * unit.size, Notation(text, "constant", Fraction(1, 250), unit)
    return None


def _counts(match: re.Match[str], suffix: str) -> bool:
    """Whether Chinese numerals are a number here, and no part of a word such as 一般 or 统一."""
    words, text, (start, end) = match["chinese"], match.string, match.span("chinese")
    if words[0] in "百千万亿佰仟" and "分之" not in words:
        return False
    if _NO_NUMBER.match(text, start):
        return False
    if len(words) > 1 or suffix:
        return True
    return bool(_HAN_BEFORE.search(text[max(0, start - 4) : start]) and _HAN_AFTER.match(text, end))


def _is_index(words: str, amount: Amount, text: str) -> bool:
    """As in "year 2", but not in "each year 20 are sold"."""
    noun = _INDEX.search(words[-24:])
    small = amount.notation.text.isdecimal() and amount.face <= 31
    return bool(small and noun and not noun["each"] and not _OPERATOR_AHEAD.match(text, amount.end))


def _joined(tokens: list[Token], amount: Amount) -> Amount:
    """Take the larger part of the amount off `tokens`, if it is there."""
    back = 2 if len(tokens) > 1 and tokens[-1].text in ("and", "零", "又") else 1
    last = tokens[-back] if tokens else None
    if last and last.kind == "amount" and last.amount and (joined := _join(last.amount, amount)):
        del tokens[-back:]
        return joined
    return amount


def _join(first: Amount, second: Amount) -> Amount | None:
    """`3万5千`, `1万5`, `3元5角` and `1 hour 30 minutes` are one amount each."""
    large, small = first.notation.measure, second.notation.measure
    if large is PLAIN or not isinstance(first.face, int) or small.rate != 1 or large.per:
        return None
    rest, unit = second.full, large.unit
    if large.scale > 1 and not unit and first.end == second.start:
        unit, rest = small.unit, second.face * small.scale
        if small.scale == 1 and len(second.notation.text.rstrip("元")) == 1:
            rest = second.face * large.scale // 10
    elif not (unit and small.unit and small.unit.kind == unit.kind and small.size < unit.size):
        return None
    if not 0 < rest < large.size:
        return None
    joint = replace(large, unit=unit)
    face = first.face + divide(rest, large.size)
    text = first.notation.text + " " * (second.start > first.end) + second.notation.text
    return Amount(
        face, face * joint.size, first.start, second.end, Notation(text, "digits", 0, joint)
    )
