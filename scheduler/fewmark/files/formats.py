"""The files that fewmark reads and writes, and what their rows hold."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from fewmark_shared.errors import InputError

Source = str | os.PathLike[str] | Iterable[Mapping[str, object]]
Lines = Iterator[tuple[int, list[str]]]
"""Each row's number, as a spreadsheet would show it, and its cells."""
Cell = str | float | None


def check_format(path: Path) -> None:
    """Refuse a file whose extension names no format that fewmark reads and writes."""
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson"):
        raise InputError(f"{path}: the file must be .csv, .tsv, .xlsx or .jsonl")


def name_of(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return "the rows given"
    return os.fsencode(Path(source).name).decode(errors="replace")
