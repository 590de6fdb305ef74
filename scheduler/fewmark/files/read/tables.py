"""Find the table in a source, and say where in it a fault lies."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from msgspec import Struct

from fewmark.files import limits
from fewmark.files.cells import is_yes, number_in, quoted
from fewmark.files.formats import Source
from fewmark.files.headers import ABSENT, BY_POINT, CHECKSUM, Schema, key
from fewmark.files.read.grids import Grid, check_size, grids_of
from fewmark_shared.errors import InputError

Value = TypeVar("Value")
Rate = Callable[[Sequence[str]], tuple[bool, int]]
"""Whether a row will do as the header, and how much like one it is."""

_TITLE_ROWS = 30
_PREVIEW_ROWS = 50


class MissingColumnError(InputError):
    column = ""
    """Our name for it, if it is one of a schema's."""


@dataclass(frozen=True)
class Table:
    grid: Grid
    header: tuple[str, ...]
    header_row: int
    rating: tuple[bool, int]
    beside: tuple["Table", ...] = ()
    """All the sheets of its file."""

    def __iter__(self) -> Iterator["Record"]:
        """The rows under the header that are not empty. It can be repeated."""
        width = len(self.header)
        for number, cells in self.grid.lines():
            if number <= self.header_row or not any(cells):
                continue
            record = Record(self, number, cells)
            if len(cells) > width and any(cells[width:]):
                cause = (
                    "there are more cells than headers. Does a text with a separator lack quotes?"
                )
                raise record.error(ABSENT, cause)
            check_size(self.grid.name, number - self.header_row)
            if len(max(cells, key=len)) > limits.CELL_CHARACTERS:
                cause = f"over the limit of {limits.CELL_CHARACTERS:,} characters"
                raise record.error(cells.index(max(cells, key=len)), cause)
            cells += [""] * max(1, width + 1 - len(cells))
            yield record

    @property
    def size(self) -> int:
        """About how many rows it has, or 0 if only reading them would tell."""
        return max(0, self.grid.size - self.header_row)

    @property
    def passed_over(self) -> list["Table"]:
        """The other sheets of its file that have a row under their header."""
        return [
            other
            for other in self.beside
            if other.grid.name != self.grid.name
            and any(
                number > other.header_row and any(cells) for number, cells in other.grid.lines()
            )
        ]

    def described(self, layout: str) -> str:
        """With its encoding if that is a guess, and with the sheets that are not read."""
        if titles := [quoted(other.grid.sheet) for other in self.passed_over]:
            return f"{layout}; sheets not read: {', '.join(titles)}"
        guess = self.grid.guess
        return f"{layout}, read as {guess.encoding} text" if guess else layout

    def require(self, column: int) -> None:
        """Refuse a row that lacks this column's key, which would be taken for a blank."""
        if row := self.grid.first_without.get(column):
            cause = f'there is no key {quoted(self.header[column])}. If it is blank, give it as ""'
            raise Record(self, row, []).error(ABSENT, cause)

    def preview(self) -> list["Record"]:
        return list(islice(self, _PREVIEW_ROWS))

    def locate(self, schema: Schema, names: Collection[str] | None = None) -> dict[str, int]:
        """The place, or ABSENT, of each of the schema's columns, or of those in `names`."""
        found = schema.candidates(self.header)
        if names is not None:
            found = {name: found[name] for name in names}
        if "comment" not in schema.chosen:
            found.pop("comment", None)  # There may be several, and each is read.
        for name, places in found.items():
            if len(places) > 1:
                rivals = " and ".join(quoted(self.header[i]) for i in places)
                raise self.error(f"{rivals} could each be the column {name!r}: rename all but one")
            if not places and (name in schema.required or name in schema.chosen):
                error = self.lacks(f"no column {quoted(schema.chosen.get(name, name))}")
                error.column = name
                raise error
        return {name: places[0] if places else ABSENT for name, places in found.items()}

    def others(self, used: Collection[int], ours: Collection[str]) -> dict[str, int]:
        """The columns that pass through, named so that none can be taken for one of `ours`."""
        preview, taken, passing = self.preview(), set(map(key, ours)), {}
        for i, title in enumerate(self.header):
            if i not in used and (title or any(record.cells[i] for record in preview)):
                name = title or f"column {i + 1}"
                while key(name) in taken or BY_POINT.match(key(name)):
                    name = f"input_{name}"
                taken.add(key(name))
                passing[name] = i
        return passing

    def error(self, cause: str, remedy: str = "", **details: object) -> InputError:
        return InputError(f"{self.grid.name}: {cause}", remedy, **details)

    def lacks(self, cause: str, remedy: str = "", **details: object) -> MissingColumnError:
        found = ", ".join(map(quoted, self.header[:20])) + ", …" * (len(self.header) > 20)
        row = "" if self.grid.keyed else f" in row {self.header_row}"
        message = f"{self.grid.name}: {cause}. The headers{row} are {found}"
        return MissingColumnError(message, remedy, **details)


class Record(Struct, frozen=True):
    table: Table
    row: int
    cells: list[str]

    def number(self, column: int) -> float:
        return self.parsed(column, number_in)

    def says_yes(self, column: int) -> bool:
        return bool(self.cells[column]) and self.parsed(column, is_yes)

    def parsed(self, column: int, parse: Callable[[str], Value]) -> Value:
        try:
            return parse(self.cells[column])
        except ValueError as error:
            raise self.error(column, str(error)) from None
        except InputError as error:
            raise self.error(column, str(error), error.remedy) from None

    def filled(self, column: int) -> str:
        if not self.cells[column]:
            raise self.error(column, "the cell is empty, or is merged with another")
        return self.cells[column]

    def error(self, column: int, cause: str, remedy: str = "", **details: object) -> InputError:
        where = "" if column == ABSENT else f", column {quoted(self.table.header[column])}"
        return InputError(
            f"{self.table.grid.name}, row {self.row}{where}: {cause}", remedy, **details
        )


def tables_in(source: Source, rate: Rate) -> list[Table]:
    """The sheets that have a fit header, best first; or else the one that comes nearest."""
    grids = grids_of(source)
    readings = [table for grid in grids if (table := _table(grid, rate))]
    read = {table.grid.name for table in readings}
    for grid in grids:
        if grid.name not in read:
            next(grid.lines(), None)  # A sheet may be empty, but this raises if it is damaged.
    if not readings:
        raise InputError(f"{grids[0].name if grids else source}: there are no rows")
    readings.sort(key=lambda t: (t.rating, -t.header_row, len(t.header)), reverse=True)
    sheets: dict[str, Table] = {}
    for table in readings:
        sheets.setdefault(table.grid.name, table)
    fit = [table for table in sheets.values() if table.rating[0]] or readings[:1]
    if any(len(table.header) > limits.COLUMNS and CHECKSUM not in table.header for table in fit):
        raise fit[0].error(f"over the limit of {limits.COLUMNS:,} columns")
    filled = [table for table in fit if not table.rating[0] or next(iter(table), None)]
    if not filled:
        raise fit[0].error("there are no rows under the header")
    return [replace(table, beside=tuple(sheets.values())) for table in filled]


def only(tables: Sequence[Table]) -> Table:
    if len(tables) > 1:
        names = " and ".join(table.grid.name for table in tables)
        raise InputError(f"{names} could each be the table to read: keep one, or join them")
    return tables[0]


def _table(grid: Grid, rate: Rate) -> Table | None:
    top = []
    with suppress(InputError):  # A wrong separator breaks quoting; the right one reports it later.
        for number, cells in islice(grid.lines(), 1 if grid.keyed else _TITLE_ROWS):
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                top.append(Table(grid, tuple(cells), number, rate(cells)))
    return max(top, key=lambda t: (t.rating, sum(map(bool, t.header))), default=None)
