"""What is known of the error among a job's automatic results, and the blind checks that show it.

Each row has a fixed random number, and those with the lowest are the exam's random sample. People
mark all of it: some rows in review, and the automatic ones as checks. So whichever version is
current, the sample's rows that it would leave automatic are a fair sample of its automatic rows.
A copy of a marked text has a person's mark, so it is no check of the model.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from random import Random
from statistics import fmean
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, Select, Text, cast, func, select, true
from sqlalchemy.orm import Session

from fewmark.jobs import audit, reading
from fewmark.results import RowOutcome
from fewmark_shared.evidence.grading import SameAsSample, Unsure
from fewmark_shared.records import Result, Row, Subject
from fewmark_shared.store import decisions, inputs, results, versions
from fewmark_shared.tables import (
    Input,
    InputRow,
    Job,
    StoredResult,
    VersionSample,
)

_MOST_CHECKED = 0.05
_FEWEST_CHECKED = 10
"""Fewer give a bound such as 94%, which alarms and tells nothing."""
_ROWS_TO_ESTIMATE = 2000


class Trust(Struct, frozen=True):
    """`expected_error` is the model's own estimate. The rest is from blind checks.

    `bound` is None while any are `due`: those left unmarked might be the hard ones. It is None
    too where they are `too_few`.
    """

    expected_error: float
    checked: int
    wrong: int
    due: int
    bound: float | None

    @property
    def too_few(self) -> bool:
        """The checks are done, and cannot measure the error."""
        return not self.due and 0 < self.checked < _FEWEST_CHECKED

    def __str__(self) -> str:
        said = f"The model expects {self.expected_error:.1%} of the automatic ones to be wrong."
        if self.too_few:
            return (
                f"{said} It may be more: blind checks found {self.wrong:,} wrong in "
                f"{self.checked:,}, which is too few to measure it by."
            )
        if self.bound is None:
            return f"{said} It may be more: blind checks have not measured it."
        return (
            f"{said} Blind checks found {self.wrong:,} wrong in {self.checked:,}, "
            f"so with 95% confidence it is at most {self.bound:.1%}."
        )


def to_check(session: Session, job: Job) -> ColumnElement[bool]:
    """Whether an `InputRow` is in the random sample, which grows as the root of the exam's size.

    Empty answers are left out, as are questions that the rules mark with no model.
    """
    total = session.get_one(Input, job.input_id).total
    drawn = _drawn(total, min(_MOST_CHECKED, total**-0.5))
    modelled = inputs.at_positions(_modelled(session, job).values(), InputRow.subject)
    return inputs.at_positions(drawn) & modelled & (InputRow.size > 0)


def due(
    session: Session, job: Job, *columns: Any, subject: int | None = None
) -> Select[*tuple[Any, ...]]:
    """These columns of the sample's automatic rows, less the copies of marked texts."""
    holder = results.stored_under(session, job.version_id, job.input_id, InputRow.subject)
    result = results.of(holder, InputRow.key, cast(StoredResult.result, Text))
    judged = decisions.of_rows(session.get_one(Input, job.input_id), subject=subject)
    keys = select(inputs.row_at(job.exam_id, judged.c.position, InputRow.key))
    is_marked = InputRow.key.in_(keys.select_from(judged).where(judged.c.human.is_not(None)))
    is_copy = is_marked | result.contains(f'"type":"{SameAsSample.__name__}"')
    own = true() if subject is None else InputRow.subject == subject
    automatic = reading.with_status(session, job, "auto", *columns)
    return automatic.where(own, to_check(session, job), ~is_copy)


def describe(session: Session, job: Job, automatic: Mapping[str, int]) -> Trust | None:
    """`automatic` is how many such rows each subject has. None if there are next to none."""
    doubts = [1 - o.result.confidence for o in _surveyed(session, job) if o.status == "auto"]
    if not doubts:
        return None
    subjects = reading.subjects(session, job)
    sample = list(reading.outcomes(session, job, to_check(session, job)))
    marked = {o.row.id: o.row for o in sample if o.row.human}
    learnt = select(VersionSample.id, VersionSample.held_out).where(
        versions.learnt_by(job.version_id), VersionSample.id.in_(marked)
    )
    # A version gives its own samples their marks back, so those count as it saw them held out.
    unseen = {o.row.id: o.result for o in sample} | dict(session.execute(learnt).all())
    right = _checks(subjects, marked.values(), unseen)
    left = session.scalars(due(session, job, func.count())).one()
    wrong, bound = right.count(False), None
    if len(right) >= _FEWEST_CHECKED and not left:
        population = len(right) + sum(automatic[name] for name in _modelled(session, job))
        bound = audit.upper_bound(population, len(right), wrong)
    return Trust(fmean(doubts), len(right), wrong, left, bound)


def freed_at(session: Session, job: Job, max_error: float) -> int:
    """About how many rows would leave review if this much error were accepted."""
    surveyed = _surveyed(session, job)
    by_subject = defaultdict(list)
    for outcome in surveyed:
        unsure = Unsure() in outcome.result.evidence and not outcome.decisions
        if unsure or outcome.status == "auto":
            by_subject[outcome.row.subject_id].append((unsure, 1 - outcome.result.confidence))
    freed = 0
    for rows in map(sorted, by_subject.values()):
        room = accumulate(max_error - doubt for _, doubt in rows)
        freed += sum(unsure and left >= 0 for (unsure, _), left in zip(rows, room, strict=True))
    return round(freed * session.get_one(Input, job.input_id).total / len(surveyed))


def _checks(
    subjects: Mapping[str, Subject], marked: Iterable[Row], unseen: Mapping[str, Result | None]
) -> list[bool]:
    """Whether the model was right, once for each text that it would have left automatic."""
    right: dict[tuple[str, object], bool] = {}
    for row in marked:
        result = unseen[row.id]
        if not (row.human and result) or result.review:
            continue
        if not any(isinstance(fact, SameAsSample) for fact in result.evidence):
            text = row.subject_id, row.text
            is_right = subjects[row.subject_id].is_right(row.human, result)
            right[text] = right.get(text, True) and is_right
    return [*right.values()]


def _surveyed(session: Session, job: Job) -> list[RowOutcome]:
    """All the rows of a small exam, and a random few of a large one."""
    total = session.get_one(Input, job.input_id).total
    drawn = _drawn(total, _ROWS_TO_ESTIMATE / total)
    return list(reading.outcomes(session, job, inputs.at_positions(drawn)))


@lru_cache(maxsize=32)
def _drawn(total: int, share: float) -> Sequence[int]:
    """Late scripts leave the earlier rows' numbers as they were."""
    number = Random(0).random
    return [position for position in range(total) if number() < share]


def _modelled(session: Session, job: Job) -> dict[str, int]:
    """The positions of the subjects that a model marks, by id."""
    sources = enumerate(results.sources(session, job.version_id, job.input_id))
    return {each.subject_id: position for position, each in sources if each.is_modelled}
