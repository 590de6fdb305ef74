"""Choose the rows that most need a person: disputes, second marks, then the rest in review."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from unicodedata import normalize

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark.exams.settling import is_same_person
from fewmark.jobs import reading, submit
from fewmark.jobs.chunking import Stage
from fewmark.results import RowOutcome
from fewmark_shared.errors import InputError
from fewmark_shared.records import Row
from fewmark_shared.store import decisions, inputs
from fewmark_shared.tables import Decision, Input, InputRow, Job, Version

_MOST_ROWS = 1000
_COPIES_THAT_SETTLE = 2
"""One mark settles a text's copies, or two if the first is contradicted. Copies that are still in
review after that need a mark each."""
_URGENCY = {"third": 0, "second": 1, None: 2}

Copy = tuple[str, str, str, str]


class Waiting:
    """A finished job's rows in review that a marker may have, by subject, one of each text."""

    def __init__(self, session: Session, job: Job, count: int, marker: str = "") -> None:
        if not 0 < count <= _MOST_ROWS:
            raise InputError(f"the count is from 1 to {_MOST_ROWS:,} a question")
        self._job, self._count = job, count
        own = _marked_by(session, job, marker)
        in_review = session.scalars(reading.with_status(session, job, "review", InputRow.position))
        rows = reading.outcomes(session, job, inputs.at_positions(in_review))
        theirs = (outcome for outcome in rows if not (outcome.awaits and outcome.row.id in own))
        self._rows: dict[str, list[RowOutcome]] = {
            name: [] for name in reading.subjects(session, job)
        }
        for outcome in _distinct(sorted(theirs, key=_urgency), _marked_copies(session, job)):
            self._rows[outcome.row.subject_id].append(outcome)

    def ask_model(self, session: Session, chunk_scale: float) -> int | None:
        """A job that ranks the rows of the subjects with more than are wanted, if any has."""
        job = self._job
        version = session.get_one(Version, job.version_id)
        crowded = {
            each.position
            for each in inputs.subjects(session, job.input_id)
            if self._has_a_choice(self._rows[each.subject.id])
        }
        if not crowded or not version.method.suggests:
            return None
        asked = Job(kind="suggest", parent_id=job.id, priority=job.priority, picks=self._count)
        stored, stages = session.get_one(Input, job.input_id), [Stage("suggest", version, crowded)]
        submit.queue(session, asked, stored, stages, chunk_scale)
        asked.last_decision = job.last_decision
        return asked.id

    def first(self, suggested: Sequence[Row] = ()) -> list[RowOutcome]:
        """By question. Of the rows with no mark, those suggested and then the least sure."""
        ranks = {_copy(row): rank for rank, row in enumerate(suggested)}

        def order(outcome: RowOutcome) -> tuple[int, int]:
            return _URGENCY[outcome.awaits], ranks.get(_copy(outcome.row), len(suggested))

        return [
            outcome
            for rows in self._rows.values()
            for outcome in islice(sorted(rows, key=order), self._count)
        ]

    def _has_a_choice(self, rows: Sequence[RowOutcome]) -> bool:
        return len(rows) > self._count and not rows[self._count - 1].awaits


def _urgency(outcome: RowOutcome) -> tuple[int, float]:
    return _URGENCY[outcome.awaits], outcome.result.confidence


def _distinct(rows: Sequence[RowOutcome], marked: Mapping[Copy, int]) -> Iterator[RowOutcome]:
    """A row that someone has, or may have, marked needs a person whatever its copies get."""
    seen: set[Copy] = set()
    for outcome in rows:
        copy = _copy(outcome.row)
        is_own_case = outcome.awaits or outcome.row.exported_zero
        if is_own_case or copy not in seen or marked[copy] >= _COPIES_THAT_SETTLE:
            yield outcome
        seen.add(copy)


def _copy(row: Row) -> Copy:
    """Rows that differ only in width, case or spacing are copies."""
    text = "".join(normalize("NFKC", row.text.text).casefold().split())
    return row.subject_id, text, row.text.entity, row.text.concept


def _marked_copies(session: Session, job: Job) -> Counter[Copy]:
    everything = range(len(reading.subjects(session, job)))
    judged = decisions.judged_rows(session, job.exam_id, everything, job.last_decision)
    return Counter(_copy(row) for row in judged if row.human and not row.human.this_student_only)


def _marked_by(session: Session, job: Job, marker: str) -> Collection[str]:
    """The ids of the rows that wait for someone other than this marker."""
    latest = decisions.of_rows(session.get_one(Input, job.input_id))
    found = select(
        Decision.marker,
        Decision.number,
        latest.c.counting,
        inputs.row_at(job.exam_id, latest.c.position, InputRow.id),
    ).join(
        latest, (Decision.exam_id == latest.c.exam_id) & (Decision.position == latest.c.position)
    )
    return {
        row_id
        for name, number, counting, row_id in session.execute(
            found.where(latest.c.awaits.is_not(None))
        )
        if number in counting and is_same_person(marker, name)
    }
