"""Say whose a row is, so that one student has one id, and no two share it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from fewmark.files.headers import ABSENT, FAMILY_NAME, GIVEN_NAME, NAME, SECTION, key, place_of
from fewmark.files.read.ids import checked_id, shortened
from fewmark.files.read.tables import Record
from fewmark.folding import folded

_NOBODY = ("", "anonymous", "匿名")
_AS_DECIMAL = re.compile(r"(\d+)\.0+")
"""A student's number, once a spreadsheet or pandas has taken it for an amount."""


def best_column(records: Sequence[Record], columns: Iterable[int]) -> int:
    """The first column that names everybody, or else the first that names somebody."""

    def cover(column: int) -> tuple[bool, bool]:
        named = [record.cells[column] not in _NOBODY for record in records]
        return all(named), any(named)

    return max(columns, key=cover)


class Students:
    """By the cell in `column`; where that is ABSENT, by the given and the family name.

    A name holds only within its class. So does a number, if it proves to be used again in another.
    """

    def __init__(self, header: Sequence[str], column: int, records: Iterable[Record]) -> None:
        self._column, self._class = column, place_of(SECTION, header)
        self._name_parts = [place_of(GIVEN_NAME, header), place_of(FAMILY_NAME, header)]
        self._name = place_of(NAME, header)
        self._within_class = self._class != ABSENT and (
            column == ABSENT or key(header[column]) in NAME or self._is_reused(records)
        )

    def of(self, record: Record) -> str:
        student, group = self._given(record), record.cells[self._class]
        if student and group and self._within_class and "@" not in student:
            return shortened(f"{student} ({group})")
        return student

    def is_blank(self, record: Record) -> bool:
        """As under a merged cell. A row that says `anonymous` is not."""
        return not (record.cells[self._column] or self._given(record))

    def _given(self, record: Record) -> str:
        if self._column == ABSENT:
            return shortened(self._full_name(record))
        student = checked_id(record, self._column)
        if student.endswith("0") and (found := _AS_DECIMAL.fullmatch(student)):
            return found[1]
        return "" if student in _NOBODY else student.lower() if "@" in student else student

    def _full_name(self, record: Record) -> str:
        return " ".join(filter(None, (record.cells[i] for i in self._name_parts)))

    def _is_reused(self, records: Iterable[Record]) -> bool:
        """One number and one name in two classes is a student who is in both."""
        seen: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        for record in records:
            if (student := self._given(record)) and (group := record.cells[self._class]):
                name = record.cells[self._name] or self._full_name(record) or group
                seen[student].add((folded(group), folded(name)))
        return any(
            len({group for group, _ in found}) > 1 and len({name for _, name in found}) > 1
            for student, found in seen.items()
            if "@" not in student
        )
