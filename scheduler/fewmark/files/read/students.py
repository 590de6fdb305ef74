"""Say whose a row is, so that one student has one id, and no two share it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from fewmark.files.cells import quoted
from fewmark.files.headers import (
    ABSENT,
    FAMILY_NAME,
    GIVEN_NAME,
    NAME,
    SECTION,
    key,
    place_of,
)
from fewmark.files.read.ids import checked_id, shortened
from fewmark.files.read.tables import Record, Table
from fewmark.folding import folded

_ALIKE = 0.8
_NOBODY = ("", "anonymous", "匿名")
_AS_DECIMAL = re.compile(r"(\d+)\.0+")
"""A student's number, once a spreadsheet or pandas has taken it for an amount."""


def names_someone(record: Record, column: int) -> bool:
    return record.cells[column] not in _NOBODY


def best_column(records: Sequence[Record], columns: Iterable[int]) -> int:
    """The first column that names everybody, or else the first that names somebody."""

    def cover(column: int) -> tuple[bool, bool]:
        named = [names_someone(record, column) for record in records]
        return all(named), any(named)

    return max(columns, key=cover)


class Students:
    """By the cell in `column`; where that is ABSENT, by the given and the family name.

    A name holds only within its class. So does a number, if it proves to be used again in another.
    With `or_name`, a row whose cell is blank goes by its name.
    """

    def __init__(
        self, table: Table, column: int, records: Iterable[Record], *, or_name: bool = False
    ) -> None:
        header = table.header
        self._column, self._class = column, place_of(SECTION, header)
        self._name_parts = [place_of(GIVEN_NAME, header), place_of(FAMILY_NAME, header)]
        self._name, self._or_name = place_of(NAME, header), or_name
        is_by_name = column == ABSENT or key(header[column]) in NAME
        self._within_class = self._class != ABSENT and (is_by_name or self._is_reused(records))
        self._first_seen: dict[str, tuple[str, int]] = {}
        self._has_names = not is_by_name and self._are_of_students(table.preview())

    def of(self, record: Record) -> str:
        student = self._id(record)
        if self._has_names and student and "@" not in student and (name := self._named(record)):
            first, row = self._first_seen.setdefault(student, (name, record.row))
            if name != first and _differ(name, first):
                cause = (
                    f"{quoted(student)} is {quoted(name)} here, but {quoted(first)} in row {row}"
                )
                raise record.error(self._column, f"{cause}: mend the id, or the name")
        return student

    def is_blank(self, record: Record) -> bool:
        """As under a merged cell. A row that says `anonymous` is not."""
        return not (record.cells[self._column] or self._given(record))

    def lacks_id(self, record: Record) -> bool:
        is_blank = self._column != ABSENT and not record.cells[self._column]
        return self._or_name and is_blank and bool(self._named(record))

    def _id(self, record: Record) -> str:
        is_name, group = self.lacks_id(record), record.cells[self._class]
        student = shortened(self._named(record)) if is_name else self._given(record)
        if student and group and (is_name or self._within_class) and "@" not in student:
            return shortened(f"{student} ({group})")
        return student

    def _named(self, record: Record) -> str:
        name = record.cells[self._name] or self._full_name(record)
        return "" if name in _NOBODY else name

    def _are_of_students(self, records: Sequence[Record]) -> bool:
        """Whether names mostly go with ids one to one. A column `name` may be the question's."""
        pairs = {(self._id(record), name) for record in records if (name := self._named(record))}
        fewest = min(len({student for student, _ in pairs}), len({name for _, name in pairs}))
        return bool(pairs) and 2 * len(pairs) <= 3 * fewest + 1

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


def _differ(one: str, other: str) -> bool:
    """Each has a word like none of the other's. `Ann`, `A Lee` and `Lee, Anne` do not differ."""

    def has_own(words: Sequence[str], others: Sequence[str]) -> bool:
        initials = {word[0] for word in others}
        return any(w not in initials and not get_close_matches(w, others, 1, _ALIKE) for w in words)

    first, second = (re.findall(r"\w+", name.casefold()) for name in (one, other))
    shorter, longer = sorted(map(folded, (one, other)), key=len)
    return has_own(first, second) and has_own(second, first) and shorter not in longer
