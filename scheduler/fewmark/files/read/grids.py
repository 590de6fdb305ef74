"""A source as grids of text, before anything is known of its header."""

import csv
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fewmark.files import limits
from fewmark.files.cells import text_of, tidy, unguard
from fewmark.files.formats import Lines, Source, check_format, name_of
from fewmark_shared.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "cp1252"]
_GUESSES = {"gb18030": "GBK", "cp1252": "Windows-1252"}
_OPENING_BYTES = 200
_SAMPLE_BYTES = 2**16


@dataclass(frozen=True)
class Grid:
    """Grids with one name are rival readings of one file, by different separators."""

    name: str
    lines: Callable[[], Lines]
    keyed: bool = False
    """Its first line is certainly the header."""
    guess: str = ""
    """Its encoding, if that had to be guessed."""

    def described(self, layout: str) -> str:
        return f"{layout}, read as {self.guess} text" if self.guess else layout


def grids_of(source: Source) -> list[Grid]:
    if not isinstance(source, str | os.PathLike):
        rows = list(enumerate(source, 1))
        return [_keyed(name_of(source), lambda: rows)]
    path = Path(source)
    try:
        return _file_grids(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _file_grids(path: Path) -> list[Grid]:
    size = path.stat().st_size
    check_format(path)
    if not 0 < size <= limits.FILE_BYTES:
        cause = f"is over the limit of {limits.FILE_BYTES >> 30} GiB" if size else "is empty"
        raise InputError(f"{path}: the file {cause}")
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        from fewmark.files.read.xlsx import sheets_of  # openpyxl is slow to import.

        return [Grid(f"{path}, sheet {title!r}", lines) for title, lines in sheets_of(path)]
    encoding = _encoding(path)
    guess = _GUESSES.get(encoding, "")
    if suffix in (".csv", ".tsv"):
        separators = ",;\t" if suffix == ".csv" else "\t,;"
        readings = (partial(_separated, path, encoding, separator) for separator in separators)
        return [Grid(str(path), lines, guess=guess) for lines in readings]
    return [_keyed(str(path), partial(_json_lines, path, encoding), guess)]


def _encoding(path: Path) -> str:
    from charset_normalizer import from_bytes

    # A whole file may not fit in memory, and past its opening, ASCII lines say nothing new.
    sample = bytearray()
    with path.open("rb") as file:
        for line in file:
            if len(sample) < _OPENING_BYTES or not line.isascii() or b"\0" in line:
                sample += line
                if len(sample) > _SAMPLE_BYTES and len(sample) % 4 == 0:  # Whole UTF-16/32 units.
                    break
    # Working such as `x² ÷ €20` is a mess by the library's measure, so that may neither rule an
    # encoding out nor rank another above UTF-8.
    matches = from_bytes(sample, threshold=99, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    if not matches:
        raise _undecodable(path)
    return min(matches, key=lambda match: match.encoding != "utf_8").encoding


def _undecodable(path: Path) -> InputError:
    return InputError(f"{path}: not text in one known encoding. Save it as CSV UTF-8 or as xlsx")


def _text_lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with path.open(encoding=encoding) as file:
            first = file.readline()
            if "\0" in first:
                raise _undecodable(path)
            yield first.lstrip("\ufeff")
            yield from file
    except UnicodeError as error:
        raise _undecodable(path) from error


def _separated(path: Path, encoding: str, separator: str) -> Lines:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS + 1))
    # Were it not strict, one unclosed quotation mark would swallow the rows after it.
    reader = csv.reader(
        _text_lines(path, encoding), delimiter=separator, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if cells != ["```"]:  # The end of a table that was pasted with its code fence.
                yield number, [cell and unguard(tidy(cell)) for cell in cells]
    except csv.Error as error:
        cause = "a quotation mark is not closed, or is not doubled inside a quoted cell"
        if "limit" in str(error):
            cause = f"a cell is over the limit of {limits.CELL_CHARACTERS:,} characters, or {cause}"
        raise InputError(f"{path}, row {number + 1}: {cause}") from error


def _json_lines(path: Path, encoding: str) -> Iterator[tuple[int, object]]:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)  # `1.50` stays as it was written.
    for number, line in enumerate(_text_lines(path, encoding), 1):
        try:
            if line.strip():
                yield number, decoder.decode(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, row {number}: not one JSON object on one line") from error


def _keyed(name: str, rows: Callable[[], Iterable[tuple[int, object]]], guess: str = "") -> Grid:
    """Rows may leave keys out, so the header takes a pass of its own."""

    def mappings() -> Iterator[tuple[int, Mapping[object, object]]]:
        for number, row in rows():
            if not isinstance(row, Mapping):
                raise InputError(f"{name}, row {number}: not a mapping of column names to values")
            yield number, row

    keys = list({key: None for _, row in mappings() for key in row})

    def lines() -> Lines:
        yield 0, [text_of(key) for key in keys]
        for number, row in mappings():
            yield number, [text_of(row.get(key)) for key in keys]

    return Grid(name, lines, keyed=True, guess=guess)
