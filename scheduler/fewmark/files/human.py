"""Tell a person's mark or label from the machine's, in a fresh file or in one that came back."""

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

from fewmark.files.cells import quoted
from fewmark.files.headers import ABSENT, Schema, key
from fewmark.files.tables import Record, Table
from fewmark_shared.explanations import plain
from fewmark_shared.records import HumanMark, Question

Value = TypeVar("Value", float, str)

_BY_POINT = re.compile(r"(score|得分|machinescore):(.+)")
_ROUNDING = 1e-6


class Verdicts:
    """The `score` or `label` column of a table, read beside those that a result file adds."""

    def __init__(self, table: Table, schema: Schema, name: str) -> None:
        self.at = at = table.locate(schema)
        self._name, self._machine, self._human = name, at[f"machine_{name}"], at[f"human_{name}"]
        exact = at[name] != ABSENT and key(table.header[at[name]]) == name
        self.returned = self._machine != ABSENT or self._shows_results(table)
        """The table is a result file, though it may have lost some columns."""
        self._vouched = name in schema.chosen and not (exact and self._machine != ABSENT)
        """By naming the column, the user has said that it holds people's marks."""
        if not self.returned:
            at.update(dict.fromkeys(("status", "confidence", "explanation"), ABSENT))
        elif not exact and name not in schema.chosen:
            at[name] = ABSENT  # An alias here is a column that passed through.

    def all_human(self, record: Record) -> bool:
        """Whether no cell of `score`, `score:<point>` or `label` can be the machine's."""
        if not self.returned or self._vouched:
            return True
        was_human = record.cells[self.at["status"]] == "human"
        return was_human and (self._human == ABSENT or bool(record.cells[self._human]))

    def read(self, record: Record, parse: Callable[[Record, int], Value]) -> Value | None:
        column, cells = self.at[self._name], record.cells
        standing = parse(record, column) if cells[column] else None
        human = parse(record, self._human) if cells[self._human] else None
        if standing is None or standing == human:
            return human
        if not self.all_human(record) and not self.edited(record, column, self._machine, parse):
            return human
        if human is None:
            return standing
        cause = f"{quoted(cells[column])} differs from human_{self._name}, "
        cause += f"{quoted(cells[self._human])}. Make them the same, or empty one"
        raise record.error(column, cause)

    def edited(
        self, record: Record, column: int, machine: int, parse: Callable[[Record, int], Value]
    ) -> bool:
        if not record.cells[machine]:
            name = self._name
            raise record.error(
                column,
                f"this looks like a result file, and without its machine_{name} a person's {name} "
                f"cannot be told from the machine's. Restore that column, or keep people's in "
                f"human_{name} and delete this one. If all are people's, pass "
                f"--column {name}={name}",
            )
        return parse(record, column) != parse(record, machine)

    def _shows_results(self, table: Table) -> bool:
        """Users have columns called `status` or `explanation` too, so their cells must show it."""
        if self._human != ABSENT or self.at["model_version"] != ABSENT:
            return True
        records = table.preview()

        def mostly(name: str, pattern: str) -> bool:
            alike = sum(bool(re.match(pattern, record.cells[self.at[name]])) for record in records)
            return alike > 0.8 * len(records)

        return mostly("status", "(human|auto|review)$") or (
            mostly(self._name, ".")
            and (mostly("confidence", r"[01]([.,]\d+)?$") or mostly("explanation", "."))
        )


class Marks:
    """Reads the human mark of a row of answers, with its marks by point."""

    def __init__(self, table: Table, verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        self._points: dict[str, int] = {}
        self._machine_points: dict[str, int] = {}
        for i, name in enumerate(table.header):
            if found := _BY_POINT.fullmatch(key(name)):
                places = self._machine_points if found[1] == "machinescore" else self._points
                if places.setdefault(found[2], i) != i:
                    raise table.error(f"the column {quoted(name)} is there twice")
        self.columns = {*self._points.values(), *self._machine_points.values()}

    def read(self, record: Record, question: Question) -> HumanMark | None:
        maximum = question.max_score
        total = self._verdicts.read(record, lambda r, column: _mark_in(r, column, maximum))
        points = self._by_point(record, question) if self._points else ()
        if points:
            total = self._total(record, question, points, total)
        at = self._verdicts.at
        this_student_only = record.says_yes(at["this_student_only"])
        if total is not None:
            return HumanMark(total, points, record.cells[at["marker"]], this_student_only)
        if this_student_only:
            cause = "this row has no mark of a person's. Give it one, or empty this cell"
            raise record.error(at["this_student_only"], cause)
        return None

    def _by_point(self, record: Record, question: Question) -> tuple[float | None, ...]:
        filled = {name: i for name, i in self._points.items() if record.cells[i]}
        if not filled or not self._are_human(record, filled):
            return ()
        marks = tuple(
            _mark_in(record, filled.pop(key(point.name)), point.max_score)
            if key(point.name) in filled
            else None
            for point in question.points
        )
        if filled:
            cause = f"question {quoted(question.id)} has no such point"
            raise record.error(min(filled.values()), cause)
        return marks

    def _are_human(self, record: Record, filled: Mapping[str, int]) -> bool:
        """Whoever changes one point has accepted the others, for the new total rests on them."""
        return self._verdicts.all_human(record) or any(
            self._verdicts.edited(record, i, self._machine_points.get(name, ABSENT), Record.number)
            for name, i in filled.items()
        )

    def _total(
        self,
        record: Record,
        question: Question,
        marks: tuple[float | None, ...],
        total: float | None,
    ) -> float:
        column = self._verdicts.at["score"]
        least = round(sum(mark or 0 for mark in marks), 9)
        unmarked = [p for p, mark in zip(question.points, marks, strict=True) if mark is None]
        if total is None and unmarked:
            cause = f"the point {quoted(unmarked[0].name)} has no mark. Mark it, or give the total"
            raise record.error(column, cause)
        most = least + sum(point.max_score for point in unmarked)
        if total is not None and not least - _ROUNDING <= total <= most + _ROUNDING:
            cause = f"the mark is {plain(total)}, but the marks by point add up to {plain(least)}"
            raise record.error(column, cause)
        return least if total is None else total


def _mark_in(record: Record, column: int, maximum: float) -> float:
    return within(record, column, record.number(column), maximum)


def within(record: Record, column: int, mark: float, maximum: float) -> float:
    if not 0 <= mark <= maximum + _ROUNDING:
        cause = "below 0" if mark < 0 else f"above the maximum of {plain(maximum)}"
        raise record.error(column, f"{plain(mark)} is {cause}")
    return min(mark, maximum)
