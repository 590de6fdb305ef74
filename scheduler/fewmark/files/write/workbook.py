"""Lay out the sheets of an xlsx file, a row at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from fewmark.files import limits, long_cells
from fewmark.files.checksums import checksum
from fewmark.files.formats import Cell
from fewmark.files.headers import CHECKSUM, STAMP
from fewmark_shared.errors import InputError
from fewmark_shared.records import NO_LABEL, LabelSet

_EXCEL_COLUMNS = 16_384
_PROSE = {
    "question": 30,
    "reference": 34,
    "answer": 46,
    "text": 64,
    "explanation": 56,
    "comment": 30,
}
"""The columns that wrap, and their widths."""
_LINE_POINTS, _TALLEST_POINTS = 15, 409
_CONTEXT_LINES = 8
_HEADING = {"bold": True, "bg_color": "#DDE5F0", "bottom": 1}
_RULED = {"bottom": 1, "bottom_color": "#D0D0D0"}


class Worksheet:
    """`entry` names the column that people fill in. A `checked` row ends in its checksum."""

    def __init__(
        self, book: Any, title: str, header: Sequence[str], entry: str, checked: bool
    ) -> None:
        self._checked, header = checked, [*header, *[CHECKSUM] * checked]
        if len(header) > _EXCEL_COLUMNS:
            raise InputError(f"a sheet holds at most {_EXCEL_COLUMNS:,} columns: write CSV instead")
        self._sheet, self._header, self._entry = book.add_worksheet(title), list(header), entry
        self.rows, self._styles = 0, []
        self._wrapped = [(i, name) for i, name in enumerate(header) if name in _PROSE]
        self.continued: dict[str, list[tuple[str, str]]] = {}
        """The rest of each text that was too long for its cell."""
        for i, name in enumerate(header):
            align = "left" if name in _PROSE else "center"
            look = _RULED | {"align": align, "valign": "top", "text_wrap": name in _PROSE}
            heading = book.add_format(_HEADING | {"align": align})
            if name == entry:
                look["bg_color"] = "#FFF6CC"
            if name in (STAMP, CHECKSUM):
                look |= {"font_color": "#A0A0A0", "shrink": True}
            if name in _PROSE or name.endswith(("id", "label")):
                look["num_format"] = "@"  # Or editing the cell would make a number or a formula.
            self._styles.append(book.add_format(look))
            # An empty cell takes its column's look. Only the yellow must end with the rows.
            width = _PROSE.get(name, min(max(len(name) + 4, 10), 30))
            self._sheet.set_column(i, i, width, None if name == entry else self._styles[i])
            self._write(0, i, name, heading)
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)
        self._warning = book.add_format({"bg_color": "#FAD7C8"})

    def append(self, cells: Sequence[Cell]) -> None:
        self.rows += 1
        if self.rows > limits.XLSX_ROWS:
            raise InputError(f"a sheet holds at most {limits.XLSX_ROWS:,} rows: write CSV instead")
        if self._checked:
            cells = [*cells, checksum(self._header[:-1], cells, typed=True)]
        lines = max((_lines(name, cells[i]) for i, name in self._wrapped), default=1)
        if lines > 1:  # LibreOffice does not fit rows to their text by itself.
            self._sheet.set_row(self.rows, min(_LINE_POINTS * lines, _TALLEST_POINTS))
        for i, cell in enumerate(cells):
            if cell not in (None, ""):
                self._write(self.rows, i, cell, self._styles[i])
            elif self._header[i] == self._entry:
                self._sheet.write_blank(self.rows, i, None, self._styles[i])
        # Even in constant memory, XlsxWriter keeps the height of each row that it has written out.
        self._sheet.row_info.pop(self.rows - 1, None)
        self._sheet.row_sizes.pop(self.rows - 1, None)

    def extend(self, rows: Iterable[Sequence[Cell]]) -> None:
        for cells in rows:
            self.append(cells)

    def open_first(self) -> None:
        self._sheet.activate()

    def finish(self, labels: LabelSet | None) -> None:
        sheet, last = self._sheet, max(self.rows, 1)
        sheet.autofilter(0, 0, last, len(self._header) - 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        for name, criteria, value in (("status", "==", '"review"'), ("unreviewed", ">", 0)):
            if name in self._header:
                i = self._header.index(name)
                rule = {"type": "cell", "criteria": criteria, "value": value}
                sheet.conditional_format(1, i, last, i, rule | {"format": self._warning})
        for i, name in enumerate(self._header if self._entry else ()):
            if name in (self._entry, self._entry.removeprefix("human_")):
                sheet.data_validation(1, i, last, i, self._validation(labels))
            elif name == "this_student_only":
                sheet.data_validation(1, i, last, i, {"validate": "list", "source": ["yes", "no"]})

    def _validation(self, labels: LabelSet | None) -> dict[str, object]:
        if labels:
            listed = f"=Labels!$A$2:$A${len(labels.labels) + 2}"
            return {"validate": "list", "source": listed, "show_error": not labels.multi_label}
        maximum = xl_rowcol_to_cell(1, self._header.index("max_score"), col_abs=True)
        return {
            "validate": "decimal",
            "criteria": "between",
            "minimum": 0,
            "maximum": f"={maximum}",
            "error_message": "A mark is a number from 0 to max_score. 得分须在 0 与满分之间。",
        }

    def _write(self, row: int, column: int, cell: Cell, style: Any) -> None:
        if isinstance(cell, str):
            cell, rest = long_cells.split(cell)
            if rest:
                self.continued[cell] = rest
            # XlsxWriter copies `<r>…</r>` into the file as XML. A space before it keeps it text.
            self._sheet.write_string(row, column, " " * cell.startswith("<r>") + cell, style)
        else:
            self._sheet.write_number(row, column, cell, style)


class Workbook:
    def __init__(self, book: Any) -> None:
        self._book = book
        self.sheets: list[Worksheet] = []

    def sheet(
        self, title: str, header: Sequence[str], entry: str = "", *, checked: bool = False
    ) -> Worksheet:
        self.sheets.append(Worksheet(self._book, title, header, entry, checked))
        return self.sheets[-1]


@contextmanager
def workbook(path: Path, labels: LabelSet | None = None) -> Iterator[Workbook]:
    """With `labels`, the cells that people fill in offer them; otherwise those take marks."""
    try:
        with TemporaryDirectory() as scratch:
            options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
            with xlsxwriter.Workbook(path, options) as file:
                book = Workbook(file)
                yield book
                if labels:
                    rows = [(label.name, label.description) for label in labels.labels]
                    rows.append((NO_LABEL, "None of these. 以上都不是。"))
                    book.sheet("Labels", ("label", "description"), checked=True).extend(rows)
                continued = {k: v for sheet in book.sheets for k, v in sheet.continued.items()}
                if continued:
                    pieces = chain.from_iterable(continued.values())
                    book.sheet(long_cells.SHEET, long_cells.HEADER).extend(pieces)
                for sheet in book.sheets:
                    sheet.finish(labels)
    except FileCreateError as error:
        raise error.args[0] from None  # The OSError, as the other formats raise it.


@lru_cache(maxsize=256)
def _lines(name: str, cell: Cell) -> int:
    """About how many lines a cell wraps to. A Chinese character is three bytes and two wide."""
    if not isinstance(cell, str):
        return 1
    widths = ((len(line) + len(line.encode())) // 2 for line in cell.split("\n"))
    lines = sum(1 + width // (_PROSE[name] - 2) for width in widths)
    return min(lines, _CONTEXT_LINES) if name in ("question", "reference") else lines
