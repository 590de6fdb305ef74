"""Find the human marks that go against the key, the rules or the other marks."""

from msgspec import Struct
from sqlalchemy import Text, cast, select
from sqlalchemy.orm import Session

from fewmark.jobs import reading
from fewmark_shared.evidence.grading import SampleContradicted
from fewmark_shared.store import decisions, inputs, results
from fewmark_shared.tables import Input, InputRow, Job


class ContradictedMark(Struct, frozen=True):
    """It stands on its own row, and copies of its answer are sent to review."""

    id: str
    question_id: str
    score: float


def find(session: Session, job: Job) -> tuple[ContradictedMark, ...]:
    """In input order, less those since settled. Only the rows that people marked are looked at."""
    judged = decisions.of_rows(session.get_one(Input, job.input_id))
    holder = results.stored_under(session, job.version_id, job.input_id, InputRow.subject)
    result = inputs.row_at(job.exam_id, judged.c.position, results.of(holder, InputRow.key))
    mentioned = cast(result, Text).contains(SampleContradicted.__name__)
    among = inputs.at_positions(session.scalars(select(judged.c.position).where(mentioned)))
    return tuple(
        ContradictedMark(outcome.row.id, outcome.row.subject_id, outcome.score)
        for outcome in reading.outcomes(session, job, among)
        if (mark := outcome.row.human) and not mark.this_student_only
        if any(
            isinstance(fact, SampleContradicted) and fact.score == mark.value
            for fact in outcome.result.evidence
        )
    )
