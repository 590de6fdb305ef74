"""How much of each question is left for people, and what the machine is doing meanwhile."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from sqlalchemy.orm import Session

from fewmark.exams import choosing, learning
from fewmark.jobs import info, lifecycle
from fewmark.jobs.info import Counts, JobInfo
from fewmark_shared.store import inputs

Finished = Literal["marked", "trusted"]


class QuestionProgress(Struct, frozen=True):
    """`left` are the rows that want a person. An exam of texts has one question, with no id."""

    number: int
    id: str
    text: str
    max_score: float | None
    counts: Counts
    left: int
    finished: Finished | None


class Progress(Struct, frozen=True):
    """`questions` is empty until the first job is done. `job` is the last, unless it is done."""

    questions: Sequence[QuestionProgress]
    is_learnt: bool
    job: JobInfo | None


def describe(session: Session, exam_id: int) -> Progress:
    newest = session.scalars(learning.marking_jobs(exam_id).limit(1)).one()
    unfinished = None if newest.state == "done" else info.describe(session, newest)
    if not (job := learning.current(session, exam_id)):
        return Progress((), False, unfinished)
    queues = choosing.progress(session, job)
    questions = [
        QuestionProgress(
            each.position,
            (subject := each.subject).id,
            subject.text,
            subject.max_score,
            queues[subject.id].counts,
            queues[subject.id].left,
            queues[subject.id].finished,
        )
        for each in inputs.subjects(session, job.input_id)
    ]
    return Progress(questions, learning.changes(session, exam_id).are_in(job), unfinished)


def retry(session: Session, exam_id: int) -> None:
    lifecycle.retry(session, session.scalars(learning.marking_jobs(exam_id).limit(1)).one())
