"""Read a workbook's cells as the spreadsheet shows them."""

import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from msgspec import msgpack
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from fewmark.files import limits, long_cells
from fewmark.files.cells import quoted, text_of
from fewmark.files.formats import Lines
from fewmark.files.read.number_formats import formatted
from fewmark_shared.errors import InputError

# Dates and times that Chinese Excel stores by number alone, and openpyxl does not know.
_CHINESE_FORMATS = {
    **dict.fromkeys((27, 36, 50, 52, 57), 'yyyy"年"m"月"'),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), 'm"月"d"日"'),
    **dict.fromkeys((32, 34, 55), 'h"时"mm"分"'),
    **dict.fromkeys((33, 35, 56), 'h"时"mm"分"ss"秒"'),
    30: "m-d-yy",
    31: 'yyyy"年"m"月"d"日"',
}
_ROWS_AT_ONCE = 50
_BATCH = msgpack.Decoder(list[tuple[int, list[str]]])


def sheets_of(path: Path) -> list[tuple[str, Callable[[], Lines]]]:
    content = path.read_bytes()  # So that no file stays open behind a stream that is dropped.
    with _reading(path):
        unpacked = sum(part.file_size for part in ZipFile(BytesIO(content)).infolist())
    if unpacked > limits.UNPACKED_XLSX_BYTES:
        limit = limits.UNPACKED_XLSX_BYTES >> 30
        raise InputError(f"{path}: unpacked, it is over the limit of {limit} GiB. Save it as CSV")

    @cache
    def book(values: bool) -> Any:
        return load_workbook(BytesIO(content), read_only=True, data_only=values, keep_links=False)

    @cache
    def rest() -> dict[str, str]:
        if long_cells.SHEET not in book(False):
            return {}
        return long_cells.continuations(cells for _, cells in lines(long_cells.SHEET))

    def whole(text: str) -> str:
        try:
            return long_cells.joined(text, rest)
        except KeyError:
            cause = f"the sheet {long_cells.SHEET!r} has lost the rest of {quoted(text)}"
            raise InputError(f"{path}: {cause}. Restore that sheet") from None

    # An export takes several passes, and parsing is most of each. Packed, a sheet's rows take
    # about the memory of its file.
    parsed: dict[str, list[bytes]] = {}

    def lines(title: str) -> Lines:
        if title in parsed:
            for packed in parsed[title]:
                yield from _BATCH.decode(zlib.decompress(packed))
            return
        rows, kept = _lines(lambda values: book(values)[title], whole), []
        while True:
            with _reading(path):
                batch = list(islice(rows, _ROWS_AT_ONCE))
            if not batch:
                break
            kept.append(zlib.compress(msgpack.encode(batch), 1))
            yield from batch
        parsed[title] = kept

    with _reading(path):
        titles = [sheet.title for sheet in book(False).worksheets]
    return [(title, partial(lines, title)) for title in titles if title != long_cells.SHEET]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """openpyxl warns of features that it would not save, and has no one error for damage."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except InputError:
        raise
    except Exception as error:
        cause = "it is damaged, has a password, or is another kind of file"
        raise InputError(f"{path}: cannot be read as xlsx: {cause}") from error


def _lines(sheet: Callable[[bool], Any], whole: Callable[[str], str]) -> Lines:
    """A formula gives its stored value. With none, or an error, it is an answer such as `=x+1`."""

    def rows(values: bool) -> Iterator[tuple[int, Any]]:
        sheet(values).reset_dimensions()  # Some programs store a wrong size, which cuts rows off.
        yield from enumerate(sheet(values).iter_rows(), 1)

    computed = rows(True)  # Never opened unless there is a formula.
    for number, cells in rows(False):
        if any(cell.data_type == "f" for cell in cells):
            values = next(row for at, row in computed if at == number)
            cells = [v if _computed(v) else c for c, v in zip(cells, values, strict=True)]
        yield number, [_text(cell, whole) for cell in cells]


def _computed(cell: Any) -> bool:
    return cell.data_type != "e" and (cell.value is not None or cell.data_type == "str")


def _text(cell: Any, whole: Callable[[str], str]) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return text_of(whole(unescape(value) if "_x" in value else value))
    code = _CHINESE_FORMATS.get(cell.style_array.numFmtId) or cell.number_format
    return _shown(value, code)


@lru_cache(maxsize=4096, typed=True)
def _shown(value: Any, code: str) -> str:
    return text_of(formatted(value, code))
