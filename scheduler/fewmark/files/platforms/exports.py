"""Where a sheet with a student a row keeps its students, questions, answers and marks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from fewmark.files.headers import (
    ABSENT,
    BARE_ID,
    EMAIL,
    NAME,
    PERSONAL,
    STUDENT_ID,
    SUMMARY,
    key,
    keys,
)
from fewmark.files.platforms.markup import with_equations
from fewmark.files.read.tables import Record


@dataclass(frozen=True)
class ItemColumns:
    """The columns of one question. `feedback` shows that a person has seen the answer."""

    answer: int
    score: int = ABSENT
    feedback: int = ABSENT
    reference: int = ABSENT


class Export:
    """Any sheet with a student a row and a question a column. Platforms differ from it."""

    name = "a sheet with one student a row"
    students: tuple[frozenset[str], ...] = (STUDENT_ID, BARE_ID, EMAIL, NAME)
    """The columns that may say who a student is, best first."""
    placeholder_zeros = False
    _general = keys(
        "id, 编号, 序号, attempt, timestamp, date, total, total score, score, 总分, 得分, "
        "提交答卷时间, 提交时间, 答题时间, 开始答题时间, 结束答题时间, 所用时间, 答题时长, "
        "来源, 来源详情, 来自IP, IP地址"
    )
    _score: tuple[str, ...] = ("{} score", "{} [score]", "score:{}", "{} mark", "{}得分", "{}分数")
    _feedback: tuple[str, ...] = ("{} comment", "{} feedback", "{} [feedback]", "{}评语", "{}反馈")

    def __init__(self, header: Sequence[str]) -> None:
        self.header, self._keys = header, [key(name) for name in header]
        self._about = {i for i, k in enumerate(self._keys) if k in PERSONAL or k in self._general}

    def fits(self) -> bool:
        return True

    def items(self) -> list[ItemColumns]:
        """Every column that might be a question's, general ones such as `Name` too."""
        places: dict[str, list[int]] = {}
        for i, name in enumerate(self._keys):
            places.setdefault(name, []).append(i)

        def beside(i: int, forms: Sequence[str]) -> int:
            found = [at for f in forms for at in places.get(key(f.format(self.header[i])), ())]
            return min(found, key=lambda at: (at < i, at), default=ABSENT)

        items = [
            ItemColumns(i, beside(i, self._score), beside(i, self._feedback))
            for i, name in enumerate(self._keys)
            if name
        ]
        attached = {column for item in items for column in (item.score, item.feedback)}
        return [item for item in items if item.answer not in attached]

    def is_general(self, item: ItemColumns) -> bool:
        return item.answer in self._about

    def attached(self, item: ItemColumns) -> Iterator[int]:
        """The columns that only say more of an item, and so do not pass through."""
        yield from (item.score, item.feedback, item.reference)

    def joined(self, records: Iterable[Record]) -> Iterable[Record]:
        """With the rows of one attempt as one."""
        return records

    def attempts(self, records: Iterable[Record]) -> Iterator[Record]:
        return filter(self.is_attempt, self.joined(records))

    def is_attempt(self, record: Record) -> bool:
        sums = any(key(record.cells[i]) in SUMMARY for i in self._about)
        is_header = tuple(record.cells[: len(self.header)]) == self.header
        return not (sums or is_header) and any(cell not in ("", "-") for cell in record.cells)

    def started(self, record: Record) -> datetime | None:
        """Only where rows may stand in another order than that of the attempts."""
        return None

    def question(self, record: Record, item: ItemColumns) -> tuple[str, str] | None:
        """The id and the text of the question that this student got, if they got one."""
        return self.header[item.answer], self.header[item.answer]

    def answer(self, record: Record, item: ItemColumns) -> str:
        return with_equations(record.cells[item.answer])

    def mark(self, record: Record, item: ItemColumns) -> tuple[str, str]:
        """The mark and the maximum, either of which may be empty."""
        return record.cells[item.score], ""

    def comment(self, record: Record, item: ItemColumns) -> str:
        return record.cells[item.feedback]

    def confirmed(self, record: Record, item: ItemColumns) -> bool:
        """Whether a 0 is somebody's decision, rather than what an unmarked answer shows."""
        return not self.placeholder_zeros or bool(record.cells[item.feedback])

    def _has(self, *headers: str) -> bool:
        return all(keys(spellings).intersection(self._keys) for spellings in headers)
