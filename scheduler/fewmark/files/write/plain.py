"""Write rows as CSV, TSV, JSON Lines or one plain sheet, with no text live as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from fewmark.files.cells import FORMULA
from fewmark.files.formats import Cell, check_format, is_workbook
from fewmark.files.write.workbook import workbook
from fewmark_shared.explanations import plain

_IDS = {"answer_id", "question_id", "student_id", "id", "label", "machine_label", "human_label"}
_HARMLESS_ID = re.compile(r"[+-][\w.-]*")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    check_format(path)
    suffix = path.suffix.lower()
    if is_workbook(path):
        with workbook(path) as book:
            book.sheet("Sheet1", header).extend(rows)
    elif suffix in (".csv", ".tsv"):
        # Without the byte-order mark, Excel garbles Chinese.
        with path.open("w", encoding="utf-8-sig", newline="") as text:
            writer = csv.writer(text, delimiter="," if suffix == ".csv" else "\t")
            are_ids = [name in _IDS for name in header]
            writer.writerow(_guarded(name, False) for name in header)
            writer.writerows(map(_guarded, row, are_ids) for row in rows)
    else:
        with path.open("wb") as file:
            for row in rows:
                file.write(msgspec.json.encode(dict(zip(header, row, strict=True))) + b"\n")


def _guarded(cell: Cell, is_id: bool) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else plain(cell)
    if FORMULA.match(cell) and not (is_id and _HARMLESS_ID.fullmatch(cell)):
        return "'" + cell
    return cell
