"""Write a spreadsheet's number or date as its format shows it, but never round a digit away.

Typing `5%`, `007` or `1/2` stores a number and a format. Only both give back what was typed.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

_DECORATION = (
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[.*?\]|[_*].'
)
_NUMBER_TOKEN = re.compile(
    rf"{_DECORATION}|(?P<fraction>(?P<whole>[#0]+\\? +)?[#0?]+/(?P<under>[1-9]\d*|[#0?]+))"
    r"|(?P<digits>General|@|[#0?.][#0?,.]*(?P<exponent>E[+-]0+)?)",
    re.IGNORECASE,
)
_DATE_TOKEN = re.compile(rf"{_DECORATION}|(?P<part>AM/PM|y+|m+|d+|h+|s+)", re.IGNORECASE)
_DATE_PARTS = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
_BY_LOCALE = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}


def formatted(value: object, code: str) -> object:
    sections = code.split(";")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):  # What `30:20` becomes.
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in code)
    if isinstance(value, int | float):
        if is_date_format(code):
            return _date(from_excel(value), sections[0])
        if value < 0 and len(sections) > 1 and sections[1]:
            return _number(-value, sections[1])
        return "-" * (value < 0) + _number(abs(value), sections[0])
    if isinstance(value, date | time) and is_date_format(code):
        return _date(value, sections[0])
    return value


def _literal(token: re.Match[str]) -> str:
    return token["quoted"] or token["escaped"] or token["currency"] or ""


def _number(value: float, code: str) -> str:
    percent = "%" in re.sub(_DECORATION, "", code)
    number = Decimal(f"{value * (100 if percent else 1):.15g}")  # A spreadsheet keeps 15 digits.
    if sum(bool(t["digits"] or t["fraction"]) for t in _NUMBER_TOKEN.finditer(code)) != 1:
        return _digits(number, "") + "%" * percent

    def write(token: re.Match[str]) -> str:
        if token["fraction"]:
            return _fraction(number, token["under"], mixed=bool(token["whole"]))
        if token["exponent"]:
            power = number.adjusted()
            mantissa = _digits(number.scaleb(-power).normalize(), token["digits"].split("E")[0])
            return f"{mantissa}E{power:+03}"
        return _digits(number, token["digits"]) if token["digits"] else _literal(token)

    return _NUMBER_TOKEN.sub(write, code)


def _digits(number: Decimal, pattern: str) -> str:
    if number >= 10**15:
        return f"{number:E}"
    whole, _, decimals = f"{number:f}".partition(".")
    before, _, after = pattern.partition(".")
    whole = f"{int(whole):,}" if "," in before else whole.zfill(before.count("0"))
    decimals = decimals.ljust(after.count("0"), "0")
    return f"{whole}.{decimals}" if decimals else whole


def _fraction(number: Decimal, under: str, *, mixed: bool) -> str:
    nearest = Fraction(number).limit_denominator(10 ** len(under))
    denominator = int(under) if under[0] in "123456789" else nearest.denominator
    numerator = round(number * denominator)
    if denominator == 1 or abs(numerator - number * denominator) > 1e-9:
        return _digits(number, "")
    whole, numerator = divmod(numerator, denominator) if mixed else (0, numerator)
    return f"{whole or ''} {numerator}/{denominator}".strip()


def _date(value: date | time, code: str) -> str:
    code = _BY_LOCALE.get(code, code)
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    lower, moment = code.lower(), value

    def write(token: re.Match[str]) -> str:
        part = (token["part"] or "").lower()
        if not part:
            return _literal(token)
        if part in _DATE_PARTS:
            return moment.strftime(_DATE_PARTS[part])
        if part == "am/pm":
            return moment.strftime("%p")
        # `m` is minutes after hours or before seconds, and the month elsewhere.
        minutes = re.search("h[^ymd]*$", lower[: token.start()]) or lower.startswith(
            ":s", token.end()
        )
        hours = "%I" if "am/pm" in lower else "%H"
        field = {"y": "%y", "m": "%M" if minutes else "%m", "d": "%d", "h": hours, "s": "%S"}
        return str(int(moment.strftime(field[part[0]]))).zfill(min(len(part), 2))

    return _DATE_TOKEN.sub(write, code)
