"""Add up each student's marks, an attempt at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fewmark.files.formats import Cell
from fewmark.files.headers import PERSONAL, key
from fewmark.results import RowOutcome
from fewmark_shared.records import Question, Row

_MOST_QUESTION_COLUMNS = 200


@dataclass
class Attempt:
    row: Row
    """Its first answer, which says whose it is."""
    scores: dict[str, float] = field(default_factory=dict)
    max_score: float = 0
    unreviewed: int = 0
    feedback: list[str] = field(default_factory=list)

    @property
    def total(self) -> float:
        return round(sum(self.scores.values()), 9)


class Totals:
    def __init__(self, questions: Mapping[str, Question]) -> None:
        self._questions = questions
        self.attempts: dict[tuple[str, str], list[Attempt]] = {}
        """By student and attempt. A question answered again starts another entry of the list."""

    def add(self, outcome: RowOutcome) -> Attempt:
        row = outcome.row
        sittings = self.attempts.setdefault((row.student_id, row.attempt), [])
        attempt = next((a for a in sittings if row.subject_id not in a.scores), None)
        if attempt is None:
            sittings.append(attempt := Attempt(row))
        attempt.scores[row.subject_id] = outcome.score
        attempt.max_score += self._questions[row.subject_id].max_score
        attempt.unreviewed += outcome.status == "review"
        return attempt

    def table(self, columns: Sequence[str]) -> tuple[list[str], Iterator[list[Cell]]]:
        """The totals sheet. `columns` are those that passed through, for the students' names."""
        places = [i for i, name in enumerate(columns) if key(name) in PERSONAL]
        questions = self._questions if len(self._questions) <= _MOST_QUESTION_COLUMNS else {}
        header = ["student_id", *(columns[i] for i in places), "attempt", "total", "out_of"]
        header += ["unreviewed", *(f"{name} score" for name in questions)]

        def line(attempt: Attempt) -> list[Cell]:
            row = attempt.row
            who = [row.student_id, *(row.cells[i] for i in places), row.attempt]
            sums = [attempt.total, round(attempt.max_score, 9), attempt.unreviewed]
            return [*who, *sums, *map(attempt.scores.get, questions)]

        return header, (line(a) for sittings in self.attempts.values() for a in sittings)
