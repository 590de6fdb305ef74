"""Bound the error of a job's automatic results, from a random sample that people mark blind."""

from bisect import bisect_left
from math import exp, lgamma

from msgspec import Struct
from sqlalchemy import func
from sqlalchemy.orm import Session

from fewmark.jobs import reading
from fewmark.results import RowOutcome
from fewmark_shared.errors import InputError, JobError
from fewmark_shared.records import Row
from fewmark_shared.tables import Audit, InputRow, Job

CONFIDENCE = 0.95
_MOST_ROWS = 10_000


class AuditInfo(Struct, frozen=True):
    """Of `population` automatic results, `drawn` were picked, and `marked` have come back.

    `bound` is None until all have: those left unmarked might be the hard ones.
    """

    population: int
    drawn: int
    marked: int
    wrong: int
    bound: float | None


def draw(session: Session, job: Job, count: int) -> list[Row]:
    """The rows to mark. A job is drawn from once: a luckier second draw would void the bound."""
    if not 0 < count <= _MOST_ROWS:
        raise InputError(f"an audit draws from 1 to {_MOST_ROWS:,} rows")
    if earlier := session.get(Audit, job.id):
        if left := [o.row for o in _drawn(session, job, earlier) if not o.row.human]:
            return left
        raise JobError(f"job {job.id} has been audited", "show_audit", job=job.id)
    automatic = reading.with_status(session, job, "auto", InputRow.position, func.count().over())
    if not (picked := session.execute(automatic.order_by(func.random()).limit(count)).all()):
        raise JobError(f"job {job.id} has no automatic results to audit")
    positions = tuple(position for position, _ in picked)
    session.add(audit := Audit(job_id=job.id, population=picked[0][1], positions=positions))
    return [outcome.row for outcome in _drawn(session, job, audit)]


def describe(session: Session, job: Job) -> AuditInfo | None:
    if not (audit := session.get(Audit, job.id)):
        return None
    subjects, drawn = reading.subjects(session, job), _drawn(session, job, audit)
    right = [
        subjects[o.row.subject_id].is_right(o.row.human, o.result) for o in drawn if o.row.human
    ]
    wrong = right.count(False)
    bound = upper_bound(audit.population, len(drawn), wrong) if len(right) == len(drawn) else None
    return AuditInfo(audit.population, len(drawn), len(right), wrong, bound)


def upper_bound(population: int, drawn: int, wrong: int) -> float:
    """The highest error rate under which so few wrong in the sample is not a one-in-20 chance.

    Exact, by the hypergeometric distribution: the rows are drawn without replacement.
    """

    def too_many(errors: int) -> bool:
        # Not by scipy.stats, whose import would add most of a second to each round of marking.
        right = population - errors
        counts = range(max(0, drawn - right), min(wrong, errors) + 1)
        ways = (_log_choices(errors, k) + _log_choices(right, drawn - k) for k in counts)
        return sum(exp(each - _log_choices(population, drawn)) for each in ways) < 1 - CONFIDENCE

    return (bisect_left(range(population + 1), True, key=too_many) - 1) / population


def _log_choices(of: int, chosen: int) -> float:
    return lgamma(of + 1) - lgamma(chosen + 1) - lgamma(of - chosen + 1)


def _drawn(session: Session, job: Job, audit: Audit) -> list[RowOutcome]:
    return list(reading.outcomes(session, job, InputRow.position.in_(audit.positions)))
