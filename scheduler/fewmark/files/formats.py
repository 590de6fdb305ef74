"""The files that fewmark reads and writes, and what their rows hold."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from fewmark.files import limits
from fewmark_shared.errors import InputError

Source = str | os.PathLike[str] | Iterable[Mapping[str, object]]
Lines = Iterator[tuple[int, list[str]]]
"""Each row's number, as a spreadsheet would show it, and its cells."""
Cell = str | float | None


def check_format(path: Path, *also: str) -> None:
    """Refuse a file whose extension names no format that fewmark reads and writes."""
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", *also):
        raise InputError(f"{path}: the file must be .csv, .tsv, .xlsx or .jsonl")


def check_readable_format(path: Path) -> None:
    check_format(path, ".txt")  # As Excel names its "Unicode text".


def check_readable(path: Path) -> None:
    try:
        size = path.stat().st_size
        check_readable_format(path)
        if not 0 < size <= limits.FILE_BYTES:
            cause = f"is over the limit of {limits.FILE_BYTES >> 30} GiB" if size else "is empty"
            raise InputError(f"{path}: the file {cause}")
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def check_room(path: Path, rows: int) -> None:
    """Refuse a file that cannot hold so many rows, before the work of making them."""
    if is_workbook(path) and rows > limits.XLSX_ROWS:
        cause = f"a sheet holds at most {limits.XLSX_ROWS:,} rows, not {rows:,}"
        raise InputError(f"cannot write {path.name}: {cause}. Write CSV instead")


def name_of(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return "the rows given"
    return os.fsencode(Path(source).name).decode(errors="replace")
