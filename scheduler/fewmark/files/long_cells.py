"""A text too long for an xlsx cell goes on in another sheet, and is joined again on reading."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

SHEET = "Long texts"
HEADER = ("text_number", "continued")

_EXCEL_UNITS = 32_767
_PIECE = 16_000
"""Characters that fit a cell even if each is two UTF-16 units, as Excel counts."""
_POINTER = re.compile(rf"… \[continued on the sheet {SHEET}: (t[0-9a-f]{{16}})\]")
_POINTER_LENGTH = len(f"… [continued on the sheet {SHEET}: t]") + 16


def split(text: str) -> tuple[str, list[tuple[str, str]]]:
    """What stands in the cell, and any rows of the sheet. Dots guard the spaces at their ends."""
    fits = len(text) <= _PIECE or len(text.encode("utf-16-le")) < 2 * _EXCEL_UNITS
    if fits and not _pointer(text):
        return text, []
    number = f"t{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    rest = [text[i : i + _PIECE] for i in range(_PIECE, len(text), _PIECE)] or [""]
    opening = f"{text[:_PIECE]}… [continued on the sheet {SHEET}: {number}]"
    return opening, [(number, f"…{piece}…") for piece in rest]


def continuations(rows: Iterable[Sequence[str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for number, piece, *_ in (row for row in rows if len(row) > 1):
        found[number] = found.get(number, "") + piece[1:-1]
    return found


def joined(cell: str, rest: Callable[[], Mapping[str, str]]) -> str:
    """A KeyError says that the rest of the text is gone."""
    pointer = _pointer(cell)
    return cell[:-_POINTER_LENGTH] + rest()[pointer[1]] if pointer else cell


def _pointer(text: str) -> re.Match[str] | None:
    return _POINTER.fullmatch(text[-_POINTER_LENGTH:]) if text.endswith("]") else None
