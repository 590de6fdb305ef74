"""Refuse what was typed into a file of fewmark's where it would count for nothing."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from fewmark.files import checksums
from fewmark.files.cells import quoted
from fewmark.files.headers import CHECKSUM, REVIEW
from fewmark.files.read.tables import Record, Table
from fewmark_shared.errors import InputError


def edit_in(record: Record, columns: Iterable[int], advice: str) -> InputError | None:
    """The refusal of the first of these cells that is not as fewmark wrote it, if there is one."""
    header, cells = record.table.header, record.cells
    written = cells[header.index(CHECKSUM)] if CHECKSUM in header else ""
    if (column := next(checksums.changed(header, cells, columns, written), None)) is None:
        return None
    return record.error(
        column, f"{quoted(cells[column])} was typed where it cannot count. {advice}"
    )


class Edits:
    """Watches a table's rows. People write in `entries`, and may correct the `inputs`."""

    def __init__(
        self, table: Table, entries: Collection[int], inputs: Collection[int], entry: str
    ) -> None:
        ours = [i for i, name in enumerate(table.header) if name != CHECKSUM and i not in entries]
        self._inputs = [] if is_review(table) else [i for i in ours if i in inputs]
        self._others = [i for i in ours if i not in self._inputs]
        self._table, self._advice = table, f"Undo it or delete the column, and write in {entry}"
        self.of_input: list[InputError] = []
        """The first edit so far that counts only where the file is read as a new input."""

    def __iter__(self) -> Iterator[Record]:
        checked = CHECKSUM in self._table.header
        for record in self._table:
            if checked and (refusal := edit_in(record, self._others, self._advice)):
                raise refusal
            if checked and not self.of_input:
                advice = f"{self._advice}; or give the file as a new input"
                self.of_input += filter(None, [edit_in(record, self._inputs, advice)])
            yield record


def is_review(table: Table) -> bool:
    """The Review sheet of a workbook that has all the rows too."""
    others = (other for other in table.beside if other.grid is not table.grid)
    return table.grid.name.endswith(f"'{REVIEW}'") and any(other.rating[0] for other in others)


def check_other_sheets(read: Sequence[Table]) -> None:
    """Those that are only written, such as Totals."""
    advice = "This sheet is not read: mark the rows themselves, and undo this or delete the sheet"
    names = {table.grid.name for table in read}
    for sheet in read[0].beside:
        if CHECKSUM in sheet.header and sheet.grid.name not in names:
            columns = [i for i, name in enumerate(sheet.header) if name != CHECKSUM]
            for record in sheet:
                if refusal := edit_in(record, columns, advice):
                    raise refusal
