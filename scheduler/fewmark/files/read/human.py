"""Tell a person's mark or label from the machine's, in a fresh file or in one that came back."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from fewmark.files import stamps
from fewmark.files.cells import number_in, quoted
from fewmark.files.checksums import is_checksum
from fewmark.files.headers import ABSENT, BY_POINT, CHECKSUM, COMMENT, STAMP, Schema, key
from fewmark.files.read.tables import Record, Table
from fewmark.results import Stamp
from fewmark_shared.errors import InputError
from fewmark_shared.explanations import plain
from fewmark_shared.records import BETWEEN_LABELS, NO_LABEL, HumanMark, LabelSet, Question, within

Value = TypeVar("Value", float, str)
_NO_LABEL = (
    *(NO_LABEL, "(无)", "（无）"),
    *("none of these", "no label", "(no label)", "都不是", "以上都不是", "无标签", "（无类别）"),
)
"""The last are what the app, the workbook and the report call it."""


class HumanColumn:
    """The `score` or `label` column of a table, read beside those that a result file adds."""

    def __init__(self, table: Table, schema: Schema, name: str) -> None:
        self.at = at = table.locate(schema)
        self._name, self._machine, self._human = name, at[f"machine_{name}"], at[f"human_{name}"]
        exact = at[name] != ABSENT and key(table.header[at[name]]) == name
        self.returned = self._machine != ABSENT or self._shows_results(table)
        """The table is a result file, though it may have lost some columns."""
        self._vouched = name in schema.chosen and not (exact and self._machine != ABSENT)
        """By naming the column, the user has said that it holds people's marks."""
        if at[CHECKSUM] != ABSENT and not any(
            is_checksum(r.cells[at[CHECKSUM]]) for r in table.preview()
        ):
            at[CHECKSUM] = ABSENT  # It is the user's own.
        if not self.returned:
            at.update(dict.fromkeys(("status", "confidence", "explanation"), ABSENT))
        elif not exact and name not in schema.chosen:
            at[name] = ABSENT  # An alias here is a column that passed through.

    @property
    def entries(self) -> set[int]:
        return {self.at[self._name], self._human}

    def all_human(self, record: Record) -> bool:
        """Whether no cell of `score`, `score:<point>` or `label` can be the machine's."""
        if not self.returned or self._vouched:
            return True
        was_human = record.cells[self.at["status"]] == "human"
        return was_human and (self._human == ABSENT or bool(record.cells[self._human]))

    def stamp(self, record: Record) -> Stamp | None:
        if not record.cells[self.at[STAMP]]:
            return None
        return record.parsed(self.at[STAMP], partial(stamps.parsed, is_label=self._name == "label"))

    def is_withdrawn(self, record: Record, parse: Callable[[str], Value]) -> bool:
        """The row showed a person's mark, which has been emptied, with no other in its place."""
        if (stamp := self.stamp(record)) is None or stamp.value is None:
            return False
        columns = self.entries - {ABSENT}
        left = [record.parsed(i, parse) for i in columns if record.cells[i]]
        written = {self._human} - {ABSENT} if stamp.value == "" else columns
        is_emptied = not all(record.cells[i] for i in written)
        return is_emptied and all(value == stamp.value for value in left)

    def read(self, record: Record, parse: Callable[[str], Value]) -> Value | None:
        if self.is_withdrawn(record, parse):
            return None
        column, cells = self.at[self._name], record.cells
        standing = record.parsed(column, parse) if cells[column] else None
        human = record.parsed(self._human, parse) if cells[self._human] else None
        if self._human == ABSENT and (stamp := self.stamp(record)) and stamp.value == "":
            human = parse(NO_LABEL)  # `label` shows it as an empty cell.
        if standing is None or standing == human:
            return human
        if not self.all_human(record) and not self.edited(record, column, self._machine, parse):
            return human
        if human is None:
            return standing
        if (stamp := self.stamp(record)) and stamp.value in (standing, human):
            return human if standing == stamp.value else standing  # The one that was changed.
        cause = f"{quoted(cells[column])} differs from human_{self._name}, "
        cause += f"{quoted(cells[self._human])}. Make them the same, or empty one"
        raise record.error(column, cause)

    def edited(
        self, record: Record, column: int, machine: int, parse: Callable[[str], Value]
    ) -> bool:
        if not record.cells[machine]:
            name = self._name
            raise record.error(
                column,
                f"this looks like a result file, and without its machine_{name} a person's {name} "
                f"cannot be told from the machine's. Restore that column, or keep people's in "
                f"human_{name} and delete this one",
                "all_human",
                name=name,
            )
        return record.parsed(column, parse) != record.parsed(machine, parse)

    def _shows_results(self, table: Table) -> bool:
        """Users have columns called `status` or `explanation` too, so their cells must show it."""
        if self._human != ABSENT or self.at["model_version"] != ABSENT:
            return True
        records = table.preview()

        def mostly(name: str, pattern: str) -> bool:
            matching = sum(
                bool(re.match(pattern, record.cells[self.at[name]])) for record in records
            )
            return matching > 0.8 * len(records)

        return mostly("status", "(human|auto|review)$") or (
            mostly(self._name, ".")
            and (mostly("confidence", r"[01]([.,]\d+)?$") or mostly("explanation", "."))
        )


class MarkReader:
    """Reads the human mark of a row of answers, with its marks by point and its comment."""

    def __init__(self, table: Table, decided: HumanColumn) -> None:
        self._scores = decided
        self._points: dict[str, int] = {}
        self._machine_points: dict[str, int] = {}
        for i, name in enumerate(table.header):
            if found := BY_POINT.fullmatch(key(name)):
                places = self._machine_points if found[1] == "machinescore" else self._points
                if places.setdefault(found[2], i) != i:
                    raise table.error(f"the column {quoted(name)} is there twice")
        self._comments = self._comment_columns(table)
        self.entries = {*self._points.values(), *self._comments, *decided.entries}
        """The columns in which people write."""
        self.entries |= {decided.at["marker"], decided.at["this_student_only"]}
        self.columns = {*self.entries, *self._machine_points.values()}

    def read(self, record: Record, question: Question) -> HumanMark | None:
        mark = (
            None if self._scores.is_withdrawn(record, number_in) else self._read(record, question)
        )
        if mark and (mark.score or self._scores.returned):
            self._check_maximum(record, question)
        return mark

    def _check_maximum(self, record: Record, question: Question) -> None:
        column = self._scores.at["max_score"]
        try:
            out_of = number_in(record.cells[column])
        except ValueError:
            return  # The file does not say.
        if not math.isclose(out_of, question.max_score):
            cause = f"this mark is out of {plain(out_of)}, but question {quoted(question.id)} "
            cause += f"has the maximum {plain(question.max_score)}"
            raise record.error(column, cause, "changed_maximum")

    def _read(self, record: Record, question: Question) -> HumanMark | None:
        at, total = self._scores.at, self._scores.read(record, _mark_up_to(question.max_score))
        points = self._by_point(record, question) if self._points else ()
        if points:
            try:
                total = question.total(points, total)
            except ValueError as error:
                raise record.error(at["score"], str(error)) from None
        this_student_only = record.says_yes(at["this_student_only"])
        commented = [i for i in self._comments if record.cells[i]]
        if total is not None:
            comment = "\n".join(dict.fromkeys(record.cells[i] for i in commented))
            return HumanMark(total, points, record.cells[at["marker"]], this_student_only, comment)
        if commented:
            advice = (
                "Fill in human_score, even with the machine's mark"
                if self._scores.returned
                else "Fill in score, or rename the column if it is not for students"
            )
            raise record.error(commented[0], f"a comment needs a person's mark. {advice}")
        if this_student_only:
            cause = "this row has no mark of a person's. Give it one, or empty this cell"
            raise record.error(at["this_student_only"], cause)
        return None

    def _comment_columns(self, table: Table) -> list[int]:
        """Where no column holds marks, comments are not a marker's, and pass through."""
        at = self._scores.at
        if "comment" in at:
            return [at["comment"]]
        if at["score"] == at["human_score"] == ABSENT and not self._points:
            return []
        ours = set(at.values())
        return [i for i, name in enumerate(table.header) if key(name) in COMMENT and i not in ours]

    def _by_point(self, record: Record, question: Question) -> tuple[float | None, ...]:
        filled = {name: i for name, i in self._points.items() if record.cells[i]}
        if not filled or not self._are_human(record, filled):
            return ()
        marks = []
        for place, point in enumerate(question.points, 1):
            column = filled.pop(f"#{place}", ABSENT)
            column = filled.pop(f":{key(point.name)}", ABSENT) if column == ABSENT else column
            parse = _mark_up_to(point.max_score)
            marks.append(None if column == ABSENT else record.parsed(column, parse))
        if filled:
            cause = f"question {quoted(question.id)} has no such point"
            raise record.error(min(filled.values()), cause)
        return tuple(marks)

    def _are_human(self, record: Record, filled: Mapping[str, int]) -> bool:
        """Whoever changes one point has accepted the others, for the new total rests on them."""
        return self._scores.all_human(record) or any(
            self._scores.edited(record, i, self._machine_points.get(name, ABSENT), number_in)
            for name, i in filled.items()
        )


def label_among(labels: LabelSet) -> Callable[[str], str]:
    """Reads a cell's label or labels, whatever their case. It raises for what is not listed."""
    names = dict.fromkeys(_NO_LABEL, "")
    names |= {label.name.casefold(): label.name for label in labels.labels}
    names |= {label.name: label.name for label in labels.labels}

    def name_in(text: str) -> str:
        if (name := names.get(text, names.get(text.casefold()))) is not None:
            return name
        if BETWEEN_LABELS in text:
            raise InputError(f"{quoted(text)} holds several labels", "multi_label")
        cause = f"{quoted(text)} is not in the labels file. For a text that fits none, write"
        raise ValueError(f"{cause} {NO_LABEL}")

    def label_in(text: str) -> str:
        parts = labels.split(text.replace("｜", BETWEEN_LABELS) if labels.multi_label else text)
        found = {name_in(part.strip()) for part in parts if part.strip()}
        if not found or (len(found) > 1 and "" in found):
            raise ValueError(f"{quoted(text)} must name labels, or be {NO_LABEL} alone")
        return labels.join(found)

    return label_in


def _mark_up_to(maximum: float) -> Callable[[str], float]:
    return lambda text: within(number_in(text), maximum)
