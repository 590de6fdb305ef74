"""Canvas's Student Analysis, of a classic quiz and of New Quizzes."""

import re
from collections.abc import Iterator
from contextlib import suppress

from fewmark.files.cells import number_in
from fewmark.files.headers import key, keys
from fewmark.files.platforms.exports import Export, ItemColumns
from fewmark.files.platforms.markup import from_html
from fewmark.files.read.tables import Record


class CanvasClassic(Export):
    name = "a Canvas classic quiz export"
    students = (keys("id"),)
    placeholder_zeros = True

    def fits(self) -> bool:
        return self._has("id") and bool(self.items())

    def items(self) -> list[ItemColumns]:
        items = []
        for i, name in enumerate(self.header[:-1]):
            with suppress(ValueError):
                if re.match(r"\d+:", name) and number_in(self.header[i + 1]) >= 0:
                    items.append(ItemColumns(i, i + 1))
        return items

    def question(self, record: Record, item: ItemColumns) -> tuple[str, str] | None:
        question_id, _, text = self.header[item.answer].partition(":")
        shown = record.cells[item.answer] or record.cells[item.score]
        return (question_id, text.strip()) if shown else None

    def mark(self, record: Record, item: ItemColumns) -> tuple[str, str]:
        return record.cells[item.score], self.header[item.score]


class CanvasNew(Export):
    """Each question is five columns: ItemID, ItemType, its text, EarnedPoints and Status."""

    name = "a Canvas New Quizzes export"
    students = (keys("id"),)
    placeholder_zeros = True

    def fits(self) -> bool:
        return bool(self.items())

    def items(self) -> list[ItemColumns]:
        names = self._keys
        return [
            ItemColumns(i + 2, i + 3, i + 4)
            for i in range(len(names) - 4)
            if (names[i], names[i + 1], names[i + 3]) == ("itemid", "itemtype", "earnedpoints")
        ]

    def attached(self, item: ItemColumns) -> Iterator[int]:
        yield from range(item.answer - 2, item.answer + 3)

    def question(self, record: Record, item: ItemColumns) -> tuple[str, str] | None:
        question_id = record.cells[item.answer - 2]
        return (question_id, self.header[item.answer]) if question_id else None

    def answer(self, record: Record, item: ItemColumns) -> str:
        text = super().answer(record, item)
        return from_html(text) if key(record.cells[item.answer - 1]) == "essay" else text

    def comment(self, record: Record, item: ItemColumns) -> str:
        return ""

    def confirmed(self, record: Record, item: ItemColumns) -> bool:
        return key(record.cells[item.feedback]) == "graded"
