"""Moodle's quiz report, Responses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from fewmark.files.cells import unguard
from fewmark.files.headers import (
    ABSENT,
    EMAIL,
    FAMILY_NAME,
    GIVEN_NAME,
    STUDENT_ID,
    key,
    keys,
    place_of,
)
from fewmark.files.platforms.exports import Export, ItemColumns
from fewmark.files.platforms.shuffling import unshuffled
from fewmark.files.read.tables import Record

_NOTHING = ("", "-")
_FINISHED = keys("finished, submitted, 完成, 已完成, 已结束, 已提交")
_UNFINISHED = keys("in progress, overdue, never submitted, not started, 进行中, 逾期, 从未提交")
_DATES = (
    "%d %B %Y",
    "%A %d %B %Y",
    "%B %d %Y",
    "%A %B %d %Y",
    "%d %b %Y",
    "%Y年%m月%d日",
    "%Y-%m-%d",
)
_TIMES = [f"{date} {time}" for date in _DATES for time in ("%I:%M %p", "%H:%M", "%H:%M:%S")]


class Moodle(Export):
    name = "a Moodle quiz export"
    students = (EMAIL, STUDENT_ID | keys("id number, id号"), keys("username, 用户名"))

    def __init__(self, header: Sequence[str]) -> None:
        super().__init__(header)
        self._state = place_of(keys("status, state, 状态, 狀態"), header)
        self._started = place_of(keys("started, started on, 开始时间"), header)
        self._completed = place_of(keys("completed, 完成时间"), header)
        self._email = place_of(EMAIL, header)
        self._of_attempt = [
            self._started,
            *(place_of(k, header) for k in (FAMILY_NAME, GIVEN_NAME)),
        ]
        texts = self._numbered("question|试题|题目|问题|試題|題目|問題")
        references = self._numbered("rightanswer|正确答案|标准答案|正確答案|標準答案")
        answers = self._numbered("response|作答|答案|回答")
        self._items = [
            ItemColumns(i, reference=references.get(n, ABSENT)) for n, i in answers.items()
        ]
        self._texts = {i: texts.get(n, ABSENT) for n, i in answers.items()}
        self._wordings: dict[str, str] = {}

    def fits(self) -> bool:
        graded = any(re.fullmatch(r"(grade|成绩|成績|评分)/[\d.,]+", name) for name in self._keys)
        numbered = any(re.search(r"\d", self._keys[item.answer]) for item in self._items)
        return (
            bool(self._items) if graded else numbered and ABSENT not in (self._state, self._started)
        )

    def items(self) -> list[ItemColumns]:
        return self._items

    def attached(self, item: ItemColumns) -> Iterator[int]:
        yield from (item.answer, item.reference, self._texts.get(item.answer, ABSENT))

    def joined(self, records: Iterable[Record]) -> Iterator[Record]:
        """With "All tries", each try is a row, and a question counts as it was last answered.

        Only the first row has the email address, and only the last has a status.
        """
        held = None
        for record in records:
            if held and self._continues(held, record):
                pairs = zip(held.cells, record.cells, strict=False)
                cells = [old or new if new in _NOTHING else new for old, new in pairs]
                record = Record(record.table, record.row, cells)
            elif held:
                yield held
            held = record
        if held:
            yield held

    def is_attempt(self, record: Record) -> bool:
        state = record.cells[self._state]
        # A status in words that we do not know shows by its lack of a time of completion.
        is_open = record.cells[self._completed] == "-" and key(state) not in _FINISHED
        unfinished = is_open or state == "-" or key(state) in _UNFINISHED
        return super().is_attempt(record) and not unfinished

    def started(self, record: Record) -> datetime | None:
        for form in _TIMES:
            with suppress(ValueError):
                return datetime.strptime(record.cells[self._started].replace(",", ""), form)
        return None

    def question(self, record: Record, item: ItemColumns) -> tuple[str, str] | None:
        text = record.cells[self._texts.get(item.answer, ABSENT)]
        if text == "-":
            return None
        return self.header[item.answer], self._wordings.setdefault(unshuffled(text), text)

    def answer(self, record: Record, item: ItemColumns) -> str:
        text = super().answer(record, item)
        return "" if text == "-" else unguard(text)

    def _continues(self, earlier: Record, record: Record) -> bool:
        is_open = self._state != ABSENT and not earlier.cells[self._state]
        same = all(earlier.cells[i] == record.cells[i] for i in self._of_attempt)
        return is_open and same and not record.cells[self._email]

    def _numbered(self, words: str) -> dict[tuple[str, int], int]:
        """Teachers number questions as they like: `2a`, `3.1`, `B`, and two alike if they will."""
        places: dict[tuple[str, int], int] = {}
        for i, name in enumerate(self._keys):
            if found := re.fullmatch(rf"(?:{words})(.{{1,16}})", name):
                places[found[1], sum(number == found[1] for number, _ in places)] = i
        return places
