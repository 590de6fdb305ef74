"""Add up each student's marks, an attempt at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from sqlite3 import Connection

from msgspec import msgpack

from fewmark.files.formats import Cell
from fewmark.files.headers import PERSONAL, key
from fewmark.results import RowOutcome
from fewmark_shared.records import Question

_MOST_QUESTION_COLUMNS = 200
_BY_ATTEMPT = """
    SELECT
        min(rowid) OVER (PARTITION BY student, attempt) AS first,
        row_number() OVER (PARTITION BY student, attempt, question ORDER BY rowid) AS sitting,
        student, attempt, cells, question, score, unreviewed, feedback
    FROM marks ORDER BY first, sitting, rowid
"""


@dataclass(frozen=True)
class Attempt:
    student_id: str
    number: str
    is_repeat: bool
    """Its questions were answered before, by the same student under the same number."""
    cells: Sequence[str]
    """Those that passed through with its first answer."""
    scores: Mapping[str, float]
    unreviewed: int
    feedback: Sequence[str]

    @property
    def total(self) -> float:
        return round(sum(self.scores.values()), 9)


class Totals:
    def __init__(self, scratch: Connection) -> None:
        self._scratch = scratch
        self.is_empty = True
        scratch.execute(
            "CREATE TABLE marks (student, attempt, cells, question, score, unreviewed, feedback)"
        )

    def add(self, outcome: RowOutcome, feedback: str = "") -> None:
        row, self.is_empty = outcome.row, False
        who = (row.student_id, row.attempt, msgpack.encode(row.cells))
        mark = (row.subject_id, outcome.score, outcome.status == "review", feedback)
        self._scratch.execute("INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?)", who + mark)

    def __iter__(self) -> Iterator[Attempt]:
        """In the order of their first answers."""
        for (_, sitting), rows in groupby(self._scratch.execute(_BY_ATTEMPT), itemgetter(0, 1)):
            _, _, students, numbers, cells, questions, scores, unreviewed, feedback = zip(
                *rows, strict=True
            )
            yield Attempt(
                student_id=students[0],
                number=numbers[0],
                is_repeat=sitting > 1,
                cells=msgpack.decode(cells[0]),
                scores=dict(zip(questions, scores, strict=True)),
                unreviewed=sum(unreviewed),
                feedback=feedback,
            )

    def table(
        self, questions: Mapping[str, Question], columns: Sequence[str]
    ) -> tuple[list[str], Iterator[list[Cell]]]:
        """The totals sheet. `columns` are those that passed through, for the students' names."""
        places = [i for i, name in enumerate(columns) if key(name) in PERSONAL]
        maxima = {name: question.max_score for name, question in questions.items()}
        listed = questions if len(questions) <= _MOST_QUESTION_COLUMNS else {}
        header = ["student_id", *(columns[i] for i in places), "attempt", "total", "out_of"]
        header += ["unreviewed", *(f"{name} score" for name in listed)]

        def line(attempt: Attempt) -> list[Cell]:
            who = [attempt.student_id, *(attempt.cells[i] for i in places), attempt.number]
            out_of = round(sum(maxima[name] for name in attempt.scores), 9)
            sums = [attempt.total, out_of, attempt.unreviewed]
            return [*who, *sums, *map(attempt.scores.get, listed)]

        return header, map(line, self)
