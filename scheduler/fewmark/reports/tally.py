"""Count, in one pass over a job's rows, all that its report shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fewmark.files.headers import key
from fewmark.reports.checks import Check, CheckSource
from fewmark.reports.frequent import Frequent
from fewmark.reports.mistakes import Mistakes, quote
from fewmark.reports.tradeoff import Bands
from fewmark.results import RowOutcome, Status
from fewmark_shared.errors import InputError
from fewmark_shared.records import Result, Subject

_MOST_GROUPS = 100
_TEXTS_TRACKED = 30_000
"""Shared between the questions."""
_TEXTS_A_QUESTION = 30


@dataclass(slots=True)
class LevelCounts:
    """Of marks or of labels: those that stand, and the checked `pairs` of person and machine."""

    standing: Counter[tuple[Any, Status]] = field(default_factory=Counter)
    pairs: Counter[tuple[Any, Any]] = field(default_factory=Counter)
    checked: Counter[CheckSource] = field(default_factory=Counter)
    right: Counter[CheckSource] = field(default_factory=Counter)

    @staticmethod
    def sum(parts: "Iterable[LevelCounts]") -> "LevelCounts":
        whole = LevelCounts()
        for part in parts:
            whole.standing.update(part.standing)
            whole.pairs.update(part.pairs)
            whole.checked.update(part.checked)
            whole.right.update(part.right)
        return whole

    @property
    def rows(self) -> int:
        return self.standing.total()

    @property
    def accuracy(self) -> float | None:
        return self.right.total() / self.checked.total() if self.checked else None

    @property
    def by_status(self) -> Counter[Status]:
        statuses: Counter[Status] = Counter()
        for (_, status), rows in self.standing.items():
            statuses[status] += rows
        return statuses


class SubjectTally:
    """A stored version's samples are in no group, and are counted under None."""

    def __init__(self, subject: Subject, capacity: int, held_out: Mapping[str, Result]) -> None:
        self.subject = subject
        self.by_group: dict[str | None, LevelCounts] = defaultdict(LevelCounts)
        self.bands = Bands()
        self.mistakes = Mistakes(capacity, held_out)
        self.confusions: Frequent[tuple[str, str, str]] = Frequent(capacity)
        """A person's label, the machine's other label, and a text that had both."""
        self._full_marks = subject.max_score

    def count(self, outcome: RowOutcome, check: Check | None, group: str) -> None:
        standing = (outcome.row.human or outcome.result).value
        self.by_group[group].standing[standing, outcome.status] += 1
        self.bands.count(check.result if check else outcome.result, outcome.status != "human")
        if self._full_marks is not None:
            self.mistakes.add(outcome, self._full_marks)
        if check:
            self.check(check, group)

    def check(self, check: Check, group: str | None) -> None:
        right, counts = self.subject.is_right(check.human, check.result), self.by_group[group]
        human, machine = pair = check.human.value, check.result.value
        counts.pairs[pair] += 1
        counts.checked[check.source] += 1
        counts.right[check.source] += right
        self.bands.check(check, right)
        if isinstance(human, str) and isinstance(machine, str) and not right:
            self.confusions.add(pair, (human, machine, quote(check.row.text.text)))


class Tally:
    """`group` is one of `columns`, the names of each row's cells."""

    def __init__(
        self,
        subjects: Mapping[str, Subject],
        held_out: Mapping[str, Result],
        columns: Sequence[str],
        group: str | None,
    ) -> None:
        capacity = max(_TEXTS_A_QUESTION, _TEXTS_TRACKED // len(subjects))
        self.subjects = {
            name: SubjectTally(each, capacity, held_out) for name, each in subjects.items()
        }
        self._place = None if group is None else _place_of(group, columns)
        self.column = None if self._place is None else columns[self._place]
        self._groups: set[str] = set()

    def count(self, outcome: RowOutcome, check: Check | None) -> None:
        group = "" if self._place is None else outcome.row.cells[self._place].strip()
        self._groups.add(group)
        if len(self._groups) > _MOST_GROUPS:
            raise InputError(
                f"the column {self.column!r} has more than {_MOST_GROUPS} different values: "
                "group by a column such as class or school"
            )
        self.subjects[outcome.row.subject_id].count(outcome, check, group)

    def stand_in(self, check: Check) -> None:
        if subject := self.subjects.get(check.row.subject_id):
            subject.check(check, None)


def _place_of(group: str, columns: Sequence[str]) -> int:
    if group in columns:
        return columns.index(group)
    if key(group) in (keys := list(map(key, columns))):
        return keys.index(key(group))
    choice = f"choose from {', '.join(map(repr, columns))}" if columns else "it has none of its own"
    raise InputError(f"the job's input has no column {group!r} to group by: {choice}")
