"""Rewrite everyday quantities, such as `三块五` and `2 and a half`, in plain digits."""

import re
from collections.abc import Callable

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts.expressions import decimal
from fewmark_worker.arithmetic.amounts.numerals import DOT, HAN_DIGITS, chinese_value
from fewmark_worker.arithmetic.read.cleaning import Cleaned, rewritten


def with_plain_quantities(cleaned: Cleaned) -> Cleaned:
    if _ANY.search(cleaned.text):
        for pattern, plain in _IDIOMS:
            if pattern.search(cleaned.text):
                cleaned = rewritten(cleaned.text, pattern, plain, cleaned)
    return cleaned


def _digits(numeral: str) -> str:
    try:
        return decimal(chinese_value(numeral)[0])
    except ValueError:
        return numeral


def _each_digit(numerals: str) -> str:
    return "".join(map(_digits, numerals))


def _money(found: re.Match[str]) -> str:
    tenths, hundredths = found["tenths"] or "0", found["hundredths"] or found["cents"] or ""
    return f"{_digits(found['whole'])}.{_each_digit(tenths + hundredths)}元"


def _recurring(found: re.Match[str]) -> str:
    """An ellipsis shows a period only where the digits repeat."""
    decimals = found["decimals"]
    for start in range(len(decimals)):
        if period := _REPEATED.fullmatch(decimals, start):
            return f"{found['whole']}.{decimals[:start]}{_dotted(period[1])}"
    if len(decimals) == 1 and found["word"]:
        return f"{found['whole']}.{_dotted(decimals)}"
    return found[0]


def _dotted(period: str) -> str:
    return period[0] + DOT + (period[1:] + DOT if period[1:] else "")


_REPEATED = re.compile(r"(\d+?)\1+")
_DIGIT = rf"[\d{HAN_DIGITS}]"
_NUMERAL = f"{HAN_DIGITS}十百千"
_WHOLE = rf"(?<![\d.{_NUMERAL}万])(?P<whole>\d{{1,9}}|[{HAN_DIGITS}十][{_NUMERAL}]{{0,8}})"
_ENDS = rf"(?![\d.%{HAN_DIGITS}十百千万{HAN}]|[-+*/÷=)])"
_HALVED = "小时|钟头|分钟|天|年|月|米|公里|公斤|斤|吨|升|块|元|岁|周"
_IDIOMS: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], str]], ...] = tuple(
    (re.compile(pattern), plain)
    for pattern, plain in (
        (
            rf"{_WHOLE}(?:个半(?P<a>小时|月|星期)|个?(?P<b>{_HALVED})半(?![径圆年]))",
            lambda m: f"{_digits(m['whole'])}.5{(m['a'] or m['b']).replace('钟头', '小时')}",
        ),
        (r"(?<![\d上下前后一每])半个?(小时|月)", lambda m: f"0.5{m[1]}"),
        (
            rf"{_WHOLE}[块元](?:(?P<tenths>{_DIGIT})(?:[毛角]?(?P<hundredths>{_DIGIT})分?)?{_ENDS}"
            rf"|(?:零|(?=.分))(?P<cents>{_DIGIT})分?{_ENDS})",
            _money,
        ),
        (
            rf"{_WHOLE}米(?P<rest>{_DIGIT}{{1,2}}){_ENDS}",
            lambda m: f"{_digits(m['whole'])}.{_each_digit(m['rest'])}米",
        ),
        (
            rf"(?<![\d.])(\d+) (pounds?|dollars?|euros?) (\d\d){_ENDS}(?! ?[a-z])",
            lambda m: f"{m[1]}.{m[3]} {m[2]}",
        ),
        (rf"(时零?[\d{HAN_DIGITS}十]{{1,3}})分(?![钟之])", lambda m: f"{m[1]}分钟"),
        (rf"(?<![\d.点])({_DIGIT})({_DIGIT})折", lambda m: f"{_digits(m[1])}.{_digits(m[2])}折"),
        (r"(?<![\d./])(\d+) +(?:and|&) +(?:a|one) half", lambda m: f"{m[1]} 1/2"),
        (r"(?<![\d./])(\d+) +and +(?=\d+/\d+ ?(?:$|[a-z.,;\n]))", lambda m: f"{m[1]} "),
        (
            rf"(?<=[\d{_NUMERAL})])的(?P<minus>[负-])?(?P<power>[\d{_NUMERAL}]{{1,3}})次[方幂]",
            lambda m: f"^{{{'-' if m['minus'] else ''}{_digits(m['power'])}}}",
        ),
        (r"(?<=\d)(?: e ?|e )([-+]?\d{1,3})(?![\d.a-z])", lambda m: f"e{m[1]}"),
        (
            r"(?<![\d.])([1-9](?:\.\d+)? ?[x*] ?10)-(\d\d?)(?![\d.]| ?[-+*/=])",
            lambda m: f"{m[1]}^-{m[2]}",
        ),
        (
            r"(?<![\d.])(?P<whole>\d+)\.(?P<decimals>\d{1,24})"
            r"(?: ?(?:\.{3,}|…+)|(?P<word>r(?![a-z]| ?\d)| ?recurring|循环))",
            _recurring,
        ),
    )
)
_ANY = re.compile(r"[半块元米分折次循…]|\d(?: and|  and| ?e| pound| dollar|r| r|\.\.\.)|10-")
