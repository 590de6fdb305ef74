"""A source as grids of text, before anything is known of its header."""

import csv
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fewmark.files import limits
from fewmark.files.cells import text_of, tidy, unguard
from fewmark.files.encodings import Guess, TextFile
from fewmark.files.formats import Lines, Source, check_readable, is_workbook, name_of
from fewmark_shared.errors import InputError

_BLOCK_CHARACTERS = 2**20


@dataclass(frozen=True)
class Grid:
    """Grids with one name are rival readings of one file, by different separators."""

    name: str
    lines: Callable[[], Lines]
    size: int = 0
    """About how many lines it has, if that can be told without parsing them."""
    guess: Guess | None = None
    keyed: bool = False
    """Its first line is certainly the header."""
    first_without: Mapping[int, int] = field(default_factory=dict)
    """By column, the first row that leaves its key out."""
    sheet: str = ""
    """Its title, in a workbook."""


def grids_of(source: Source) -> list[Grid]:
    if not isinstance(source, str | os.PathLike):
        rows = list(enumerate(source, 1))
        return [_keyed(name_of(source), lambda: rows, len(rows))]
    path = Path(source)
    check_readable(path)
    if is_workbook(path):
        from fewmark.files.read.xlsx import sheets_of  # openpyxl is slow to import.

        return [
            Grid(f"{path}, sheet {title!r}", lines, sheet=title) for title, lines in sheets_of(path)
        ]
    file = source if isinstance(source, TextFile) else TextFile(path)
    separators = {".csv": ",;\t", ".tsv": "\t,;", ".txt": "\t,;"}.get(path.suffix.lower())
    size = _count_lines(file, has_quoting=bool(separators))
    if not separators:
        return [_keyed(str(path), partial(_json_lines, file), size, file.guess)]
    readings = (partial(_separated, file, separator) for separator in separators)
    return [Grid(str(path), lines, size, file.guess) for lines in readings]


def check_size(name: str, rows: int) -> None:
    if rows > limits.ROWS:
        raise InputError(f"{name}: over the limit of {limits.ROWS:,} rows")


def _count_lines(file: TextFile, *, has_quoting: bool) -> int:
    """A hundred times as fast as parsing, so that a file with too many is refused at once."""
    lines = quotes = 0
    with file.open() as text:
        while block := text.read(_BLOCK_CHARACTERS):
            pieces = block.split('"') if has_quoting else [block]
            unquoted = '"'.join(pieces[quotes % 2 :: 2])
            quotes += len(pieces) - 1
            lines += unquoted.count("\n") - unquoted.count("\n\n")
            check_size(str(file), lines - 1)
    return lines


def _text_lines(file: TextFile) -> Iterator[str]:
    lines = file.lines()
    yield next(lines).lstrip("\ufeff")
    yield from lines


def _separated(file: TextFile, separator: str) -> Lines:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS + 1))
    # Were it not strict, one unclosed quotation mark would swallow the rows after it.
    reader = csv.reader(_text_lines(file), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if separator == "\t" and _swallows_rows(cells):
                cause = "a quotation mark seems to join it to the rows below. Save the file as xlsx"
                raise InputError(f"{file}, row {number}: {cause}")
            if cells != ["```"]:  # The end of a table that was pasted with its code fence.
                yield number, [cell and unguard(tidy(cell)) for cell in cells]
    except csv.Error as error:
        cause = "a quotation mark is not closed, or is not doubled inside a quoted cell"
        if "limit" in str(error):
            cause = f"a cell is over the limit of {limits.CELL_CHARACTERS:,} characters, or {cause}"
        raise InputError(f"{file}, row {number + 1}: {cause}") from error


def _swallows_rows(cells: Sequence[str]) -> bool:
    """Tab-separated text is often written with no quoting, so a student's `"` may open a cell."""
    first, *rest = "\t".join(cells).split("\n")
    tabs = len(cells) - 1
    are_rows = all(line.count("\t") == tabs and line[:1] != "\t" for line in (first, *rest))
    return bool(rest and tabs) and are_rows


def _json_lines(file: TextFile) -> Iterator[tuple[int, object]]:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)  # `1.50` stays as it was written.
    for number, line in enumerate(_text_lines(file), 1):
        try:
            if line.strip():
                yield number, decoder.decode(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{file}, row {number}: not one JSON object on one line") from error


def _keyed(
    name: str,
    rows: Callable[[], Iterable[tuple[int, object]]],
    size: int,
    guess: Guess | None = None,
) -> Grid:
    """Rows may leave keys out, so the header takes a pass of its own."""

    def mappings() -> Iterator[tuple[int, Mapping[object, object]]]:
        for number, row in rows():
            if not isinstance(row, Mapping):
                raise InputError(f"{name}, row {number}: not a mapping of column names to values")
            yield number, row

    first_with: dict[tuple[object, ...], int] = {}
    for number, row in mappings():
        first_with.setdefault(tuple(row), number)
    keys = list({key: None for given in first_with for key in given})
    first_without: dict[int, int] = {}
    for given, number in first_with.items():
        present = set(given) or set(keys)  # An empty row is skipped.
        first_without = {i: number for i, k in enumerate(keys) if k not in present} | first_without

    def lines() -> Lines:
        yield 0, [text_of(key) for key in keys]
        for number, row in mappings():
            yield number, [text_of(row.get(key)) for key in keys]

    return Grid(name, lines, size, guess, keyed=True, first_without=first_without)
