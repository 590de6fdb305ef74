"""Where each quiz platform's export keeps its students, questions, answers and marks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from html.parser import HTMLParser

from fewmark.files.cells import number_in, tidy, unguard
from fewmark.files.headers import (
    ABSENT,
    EMAIL,
    NAME,
    PERSONAL,
    STUDENT_ID,
    SUMMARY,
    key,
    keys,
    place_of,
)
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
    students: tuple[frozenset[str], ...] = (STUDENT_ID, keys("id, 编号"), EMAIL, NAME)
    """The columns that may say who a student is, best first."""
    placeholder_zeros = False
    _general = keys(
        "id, 编号, 序号, attempt, timestamp, date, total, total score, score, 总分, 得分"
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

    def is_attempt(self, record: Record) -> bool:
        sums = any(key(record.cells[i]) in SUMMARY for i in self._about)
        return not sums and any(cell not in ("", "-") for cell in record.cells)

    def started(self, record: Record) -> datetime | None:
        """Only where rows may stand in another order than that of the attempts."""
        return None

    def question(self, record: Record, item: ItemColumns) -> tuple[str, str] | None:
        """The id and the text of the question that this student got, if they got one."""
        return self.header[item.answer], self.header[item.answer]

    def answer(self, record: Record, item: ItemColumns) -> str:
        return record.cells[item.answer]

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


class Moodle(Export):
    name = "a Moodle quiz export"
    students = (EMAIL, STUDENT_ID | keys("id number"), keys("username, 用户名"))
    _unfinished = keys("in progress, overdue, never submitted, not started, 进行中, 从未提交")
    _times = ("%d %B %Y %I:%M %p", "%A %d %B %Y %I:%M %p", "%d %B %Y %H:%M", "%Y年%m月%d日 %H:%M")

    def __init__(self, header: Sequence[str]) -> None:
        super().__init__(header)
        self._state = place_of(keys("status, state, 状态"), header)
        self._started = place_of(keys("started, started on, 开始时间"), header)
        texts = self._numbered("question|试题|题目|问题")
        references = self._numbered("rightanswer|正确答案")
        answers = self._numbered("response|作答|答案|回答")
        self._items = [
            ItemColumns(i, reference=references.get(n, ABSENT)) for n, i in answers.items()
        ]
        self._texts = {i: texts.get(n, ABSENT) for n, i in answers.items()}

    def fits(self) -> bool:
        graded = any(re.fullmatch(r"(grade|成绩)/[\d.,]+", name) for name in self._keys)
        return bool(self._items) and (graded or ABSENT not in (self._state, self._started))

    def items(self) -> list[ItemColumns]:
        return self._items

    def attached(self, item: ItemColumns) -> Iterator[int]:
        yield from (item.answer, item.reference, self._texts.get(item.answer, ABSENT))

    def is_attempt(self, record: Record) -> bool:
        state = record.cells[self._state]
        return super().is_attempt(record) and state != "-" and key(state) not in self._unfinished

    def started(self, record: Record) -> datetime | None:
        for form in self._times:
            with suppress(ValueError):
                return datetime.strptime(record.cells[self._started].replace(",", ""), form)
        return None

    def question(self, record: Record, item: ItemColumns) -> tuple[str, str] | None:
        text = record.cells[self._texts.get(item.answer, ABSENT)]
        return None if text == "-" else (self.header[item.answer], text)

    def answer(self, record: Record, item: ItemColumns) -> str:
        return "" if record.cells[item.answer] == "-" else unguard(record.cells[item.answer])

    def _numbered(self, words: str) -> dict[str, int]:
        found = (re.fullmatch(rf"(?:{words})(\d+)", name) for name in self._keys)
        return {match[1]: i for i, match in enumerate(found) if match}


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
        text = record.cells[item.answer]
        is_html = key(record.cells[item.answer - 1]) == "essay" and re.search(r"</\w+>|<br", text)
        return _Essay(text).text if is_html else text

    def comment(self, record: Record, item: ItemColumns) -> str:
        return ""

    def confirmed(self, record: Record, item: ItemColumns) -> bool:
        return key(record.cells[item.feedback]) == "graded"


class GoogleForms(Export):
    name = "a Google Forms export"
    students = (STUDENT_ID, EMAIL, keys("username, 用户名"), NAME)
    placeholder_zeros = True
    _general = keys("timestamp, total score, score, username, 时间戳记, 总得分, 得分, 分数, 用户名")
    _score = ("{} [Score]", "{} [得分]")
    _feedback = ("{} [Feedback]", "{} [反馈]")

    def fits(self) -> bool:
        return self._has("timestamp, 时间戳记")

    def mark(self, record: Record, item: ItemColumns) -> tuple[str, str]:
        mark, _, maximum = record.cells[item.score].partition("/")
        return mark.strip(), maximum.strip()


class MicrosoftForms(Export):
    name = "a Microsoft Forms export"
    students = (STUDENT_ID, EMAIL, NAME)
    placeholder_zeros = True
    _general = keys(
        "id, start time, completion time, total points, quiz feedback, last modified time, "
        "grade posted time, 开始时间, 完成时间, 总分, 测验反馈, 上次修改时间"
    )
    _score = ("Points - {}", "分数 - {}")
    _feedback = ("Feedback - {}", "反馈 - {}")

    def fits(self) -> bool:
        return self._has("start time, 开始时间", "completion time, 完成时间")


def export_with(header: Sequence[str]) -> Export:
    kinds = (CanvasNew, CanvasClassic, Moodle, MicrosoftForms, GoogleForms, Export)
    return next(export for kind in kinds if (export := kind(header)).fits())


class _Essay(HTMLParser):
    """The text of an essay. Powers and equations keep their meaning."""

    _BLOCKS = frozenset(("p", "br", "div", "li", "tr", "pre", "h1", "h2", "h3", "h4"))

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._parts: list[str] = []
        self.feed(markup.replace("<![", "&lt;!["))  # HTMLParser raises on a malformed one.
        self.close()
        self.text = "\n".join(filter(None, map(tidy, "".join(self._parts).splitlines())))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "img":
            given = dict(attrs)
            self._parts.append(given.get("data-equation-content") or "[image]")
        else:
            inline = {"sup": "^(", "td": " "}.get(tag, "")
            self._parts.append("\n" if tag in self._BLOCKS else inline)

    def handle_endtag(self, tag: str) -> None:
        self._parts.append("\n" if tag in self._BLOCKS else ")" * (tag == "sup"))

    def handle_data(self, data: str) -> None:
        self._parts.append(data)
