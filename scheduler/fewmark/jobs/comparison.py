"""Hold two versions against the same human marks, none of which either is shown having learnt.

For one of its own samples a version is credited with its cross-validated result. Rows that it
learnt from in any other way are left out for both.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy.orm import Session

from fewmark.jobs import reading, submit
from fewmark.jobs.chunking import Stage
from fewmark.models.info import learnt_texts
from fewmark_shared.agreement import Agreement, measure
from fewmark_shared.errors import InputError
from fewmark_shared.records import Result, Row
from fewmark_shared.store import inputs, versions
from fewmark_shared.tables import Input, Job, Version


class Comparison(Struct, frozen=True):
    first: str
    second: str
    of_first: Agreement
    of_second: Agreement

    @property
    def second_is_worse(self) -> bool:
        """By QWK for marks, and then by accuracy."""
        first, second = (
            (round(a.qwk or 0, 9), a.accuracy) for a in (self.of_first, self.of_second)
        )
        return second < first


def queue(
    session: Session,
    first: Version,
    second: Version,
    rows: Iterable[Row] | None,
    chunk_scale: float,
) -> int:
    """A job that applies both to the marked ones of `rows`, or else to both versions' samples."""
    theirs, ours = versions.parts(session, first.id), versions.parts(session, second.id)
    subjects = [
        part.subject
        for name, part in ours.items()
        if name in theirs and theirs[name].subject.max_score == part.subject.max_score
    ]
    if rows is None:
        older_first = sorted((first, second), key=lambda version: version.id)
        known = (sample.row for v in older_first for sample in versions.samples(session, v.id))
        rows = {(row.subject_id, row.text): row for row in known}.values()
    shared = {subject.id for subject in subjects}
    judged = [row.bare() for row in rows if row.human and row.subject_id in shared]
    if not judged:
        raise _nothing_shared(first, second)
    name = f"{first.label} against {second.label}"
    stored = Input(exam_id=submit.new_exam(session).id, name=name, layout="", columns=())
    inputs.load(session, stored, subjects, (replace(r, id=str(i)) for i, r in enumerate(judged)))
    job = Job(kind="compare")
    submit.queue(session, job, stored, [Stage("apply", first), Stage("apply", second)], chunk_scale)
    return job.id


def conclude(session: Session, job: Job, first: Version, second: Version) -> Comparison:
    subjects = reading.subjects(session, job)
    rows = [outcome.row for outcome in reading.outcomes(session, job)]
    blind = [_blind(session, job, version) for version in (first, second)]
    fair = [(row, (a, b)) for row, a, b in zip(rows, *blind, strict=True) if a and b]
    of_first, of_second = (
        measure(
            (subjects[row.subject_id], row.human, both[side]) for row, both in fair if row.human
        )
        for side in (0, 1)
    )
    if not of_first or not of_second:
        raise _nothing_shared(first, second)
    return Comparison(first.label, second.label, of_first, of_second)


def _blind(session: Session, job: Job, version: Version) -> Sequence[Result | None]:
    learnt = learnt_texts(session, version)
    applied = reading.outcomes(session, job, version_id=version.id)
    return [learnt.get((each.row.subject_id, each.row.text), each.result) for each in applied]


def _nothing_shared(first: Version, second: Version) -> InputError:
    return InputError(
        f"{first.label} and {second.label} have no marked rows to be fairly compared on: "
        "give some that neither has learnt from",
        "give_marks",
    )
