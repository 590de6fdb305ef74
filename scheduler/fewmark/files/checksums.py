"""The last cell of a row that fewmark writes, by which it knows the cells that were typed over.

It holds a short hash of each filled cell with its header, so that rows may be sorted, and columns
moved or deleted. It catches slips, and is no proof against someone who means to deceive.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from zlib import crc32

from fewmark.files.cells import number_in, text_of
from fewmark.files.formats import Cell
from fewmark.files.headers import key
from fewmark_shared.explanations import plain

_WRITTEN = re.compile(r"k(?:[0-9a-f]{4})+")
"""The letter keeps a spreadsheet from taking it for a number."""
_NUMERIC = re.compile(r"[\d.,eE+-]+")
_CONVERTED = re.compile(
    r"(?=.*\d)(?=.{1,40}$)[\W\d年月日时分秒]*(?:[a-z]{1,9}+[\W\d]*){0,2}|true|false", re.IGNORECASE
)
"""Text that a spreadsheet may turn into a number, a date or a truth value as it opens CSV."""


def checksum(header: Sequence[str], cells: Sequence[Cell], typed: bool) -> str:
    """Unless the format is `typed`, a cell that a spreadsheet may convert is free to change."""
    filled = zip(header, cells, strict=True)
    return "k" + "".join([_written(name, c, typed) for name, c in filled if c not in (None, "")])


def is_checksum(text: str) -> bool:
    return bool(_WRITTEN.fullmatch(text))


def changed(
    header: Sequence[str], cells: Sequence[str], among: Iterable[int], written: str
) -> Iterator[int]:
    """The columns `among` these that are filled with something else than was written."""
    if is_checksum(written):
        hashes = {written[i : i + 4] for i in range(1, len(written), 4)}
        for i in among:
            name, cell = header[i], cells[i]
            if cell and _hash(name, cell) not in hashes and _hash(name, "") not in hashes:
                yield i


@lru_cache(maxsize=4096)
def _written(name: str, cell: str | float, typed: bool) -> str:
    if not isinstance(cell, str):
        return _hash(name, plain(cell))
    is_free = not typed and name != "machine_label" and _CONVERTED.fullmatch(cell)
    return _hash(name, "" if is_free else text_of(cell))


@lru_cache(maxsize=4096)
def _hash(name: str, text: str) -> str:
    """Blind to spacing, and to how a number is spelt."""
    if _NUMERIC.fullmatch(text):
        with suppress(ValueError):
            text = plain(number_in(text))
    return f"{crc32(''.join((key(name), '=', *text.split())).encode()) & 0xFFFF:04x}"
