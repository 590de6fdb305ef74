"""The text of one cell, and the number in it."""

import json
import math
import re
from unicodedata import normalize

from fewmark.folding import folded

FORMULA = re.compile(r"'*[=+\-@]")
"""Text that a spreadsheet would run, with any apostrophes that already guard it."""

_NUMBER = re.compile(r"([+-]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d{1,2})?)\s*分?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_FULL_WIDTH = str.maketrans("．，＋－", ".,+-")
_YES = ("yes", "y", "true", "1", "是")
_NO = ("", "no", "n", "false", "0", "否")


def tidy(text: str) -> str:
    """Remove differences that no one can see, and NUL, which Postgres refuses."""
    return normalize("NFC", text.replace("\0", "").replace("\xa0", " ")).strip()


def unguard(text: str) -> str:
    """Take off the apostrophe that kept a text from being a formula."""
    return text[1:] if text[:1] == "'" and FORMULA.match(text) else text


def text_of(value: object) -> str:
    """A value from JSON or from Python as a cell. NaN is how pandas says that one is empty."""
    match value:
        case str():
            if not value.isascii():  # UTF-16 joins surrogate pairs and replaces lone ones.
                value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            return tidy(value.replace("\r\n", "\n").replace("\r", "\n"))
        case None:
            return ""
        case float():
            return "" if math.isnan(value) else str(value).removesuffix(".0")
        case list() | tuple():
            return ", ".join(map(text_of, value))
        case dict():
            return text_of(json.dumps(value, ensure_ascii=False, default=str))
    return text_of(str(value))


def number_in(text: str) -> float:
    """Takes a decimal comma and full-width digits. A ValueError says what is wrong."""
    found = _NUMBER.fullmatch(text.translate(_FULL_WIDTH))
    if not found:
        raise ValueError(f"{quoted(text)} is not a number" if text else "a number is needed")
    if _THOUSANDS.fullmatch(found[1]):
        raise ValueError(f"{quoted(text)} could be a decimal or thousands: leave out the comma")
    return float(found[1].replace(",", ".")) + 0.0


def is_yes(text: str) -> bool:
    """An empty cell means no. A ValueError says what is wrong."""
    if folded(text) not in _YES + _NO:
        raise ValueError(f"{quoted(text)} is neither yes nor no")
    return folded(text) in _YES


def quoted(text: str) -> str:
    """Short, and with no control characters, for a message."""
    return repr(text if len(text) <= 60 else text[:59] + "…")
