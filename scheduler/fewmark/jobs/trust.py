"""What is known of the error among a job's automatic results, and the blind checks that show it.

Each row has a fixed random number, and those with the lowest are the exam's random sample. People
mark all of it: some rows in review, and the automatic ones as checks. So whichever version is
current, the sample's rows that it would leave automatic are a fair sample of its automatic rows.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from random import Random
from statistics import fmean

from msgspec import Struct
from sqlalchemy import ColumnElement, Text, func, select
from sqlalchemy.orm import Session

from fewmark.jobs import audit, reading
from fewmark.results import RowOutcome
from fewmark_shared.evidence.grading import Unsure
from fewmark_shared.store import inputs
from fewmark_shared.tables import Input, InputRow, InputSubject, Job, Part, VersionSample

_MOST_CHECKED = 0.05
_ROWS_TO_ESTIMATE = 2000


class Trust(Struct, frozen=True):
    """`expected_error` is the model's own estimate. The rest is from blind checks.

    `bound` is None while any are `due`: those left unmarked might be the hard ones.
    """

    expected_error: float
    checked: int
    wrong: int
    due: int
    bound: float | None

    def __str__(self) -> str:
        said = f"The model expects {self.expected_error:.1%} of the automatic ones to be wrong."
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


def describe(session: Session, job: Job, automatic: Mapping[str, int]) -> Trust | None:
    """`automatic` is how many such rows each subject has. None if there are next to none."""
    doubts = [1 - o.result.confidence for o in _surveyed(session, job) if o.status == "auto"]
    if not doubts:
        return None
    subjects = reading.subjects(session, job)
    sample = list(reading.outcomes(session, job, to_check(session, job)))
    marked = {o.row.id: o.row for o in sample if o.row.human}
    learnt = select(VersionSample.id, VersionSample.held_out).where(
        VersionSample.version_id == job.version_id, VersionSample.id.in_(marked)
    )
    # A version gives its own samples their marks back, so those count as it saw them held out.
    unseen = {o.row.id: o.result for o in sample} | dict(session.execute(learnt).all())
    right = [
        subjects[row.subject_id].is_right(row.human, result)
        for row in marked.values()
        if row.human and (result := unseen[row.id]) and not result.review
    ]
    due, wrong, bound = sum(o.status == "auto" for o in sample), right.count(False), None
    if right and not due:
        population = len(right) + sum(automatic[name] for name in _modelled(session, job))
        bound = audit.upper_bound(population, len(right), wrong)
    return Trust(fmean(doubts), len(right), wrong, due, bound)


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
    named = select(Part.subject_id).where(
        Part.version_id == job.version_id, func.json_array_length(Part.pretrained) > 0
    )
    subject_id = func.json_extract_path_text(InputSubject.subject, "id", type_=Text)
    found = select(subject_id, InputSubject.position).where(InputSubject.input_id == job.input_id)
    names = set(session.scalars(named))
    return {name: position for name, position in session.execute(found) if name in names}
