"""Read a finished job from the store, and make its report."""

from collections.abc import Iterator
from typing import get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark.exams import missing_labels
from fewmark.jobs import info, reading
from fewmark.models.info import learnt_texts
from fewmark.reports import page
from fewmark.reports.checks import Checker
from fewmark.reports.page import Heading
from fewmark.reports.tally import Tally
from fewmark_shared.errors import InputError
from fewmark_shared.language import Language
from fewmark_shared.store import versions
from fewmark_shared.tables import Audit, Decision, Input, Job, Version


def render(
    session: Session, job: Job, group: str | None, language: Language | None
) -> Iterator[str]:
    """The page, a piece at a time. The pieces need the session no longer."""
    if language not in (None, *get_args(Language)):
        raise InputError(f"a report is in zh or en, not in {language!r}")
    heading, tally = _read(session, job, group)
    return page.render(heading, tally, language or reading.language(session, job))


def _read(session: Session, job: Job, group: str | None) -> tuple[Heading, Tally]:
    stored, version = session.get_one(Input, job.input_id), session.get_one(Version, job.version_id)
    samples = versions.samples(session, version.id)
    held_out = {sample.id: sample.held_out for sample in samples if sample.held_out}
    tally = Tally(reading.subjects(session, job), held_out, stored.columns, group)
    later = select(Decision.position).where(
        Decision.exam_id == job.exam_id,
        Decision.id > job.last_decision,
        Decision.position < stored.total,
    )
    drawn = session.get(Audit, job.id)
    checker = Checker(
        learnt_texts(session, version),
        stored.total,
        session.scalars(later.execution_options(yield_per=10_000)),
        drawn.positions if drawn else (),
    )
    for position, outcome in enumerate(reading.outcomes(session, job)):
        tally.count(outcome, checker.check(position, outcome))
    for check in checker.stand_ins(sample.row for sample in samples):
        tally.stand_in(check)
    described = info.describe(session, job, count=True)
    heading = Heading(
        job.id,
        stored.name,
        version.label,
        job.finished_at or job.created_at,
        version.options.max_error,
        described.audit,
        checker.left_out,
        described.trust,
        missing_labels.find(session, job) if job.kind == "classify" else (),
    )
    return heading, tally
