"""Train a named model on an exam, to mark the next one with."""

from msgspec.structs import replace
from sqlalchemy import select, true
from sqlalchemy.orm import Session

from fewmark.exams import creation, info
from fewmark.exams.requests import JobRequest
from fewmark_shared.store import decisions, inputs
from fewmark_shared.tables import Exam, InputRow


def queue(session: Session, exam: Exam, name: str, base: str | None, chunk_scale: float) -> int:
    """The job has its own copy of the rows and the marks that stand, without students' names."""
    stored = inputs.latest(session, exam.id)
    decided = decisions.of_row(stored)
    found = select(InputRow.row, decided.c.human).outerjoin(decided, true())
    found = found.where(InputRow.exam_id == exam.id).order_by(InputRow.position)
    request = JobRequest(
        kind="train",
        subjects=info.subjects(session, exam.id),
        source=exam.name,
        rows=[replace(row, human=human).bare() for row, human in session.execute(found)],
        name=name,
        base=base,
    )
    return creation.create(session, request, chunk_scale)
