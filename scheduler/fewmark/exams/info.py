"""Where an exam stands."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from fewmark.exams import learning, markers, marks
from fewmark.exams.comments import Bank, Comment
from fewmark.exams.markers import MarkerInfo
from fewmark.exams.settling import counting
from fewmark.jobs import contradictions, info, trust
from fewmark.jobs.contradictions import ContradictedMark
from fewmark.jobs.info import MARKING_KINDS, Counts
from fewmark.jobs.trust import Trust
from fewmark.judges import notices
from fewmark.judges.notices import JudgeReport
from fewmark_shared.agreement import Agreement
from fewmark_shared.errors import NotFoundError
from fewmark_shared.methods import ModelKind
from fewmark_shared.records import Question, Subject
from fewmark_shared.store import decisions, inputs
from fewmark_shared.tables import Exam, Input, InputRow, Job, Version

# `train`, `suggest` and `compare` store their rows as exams too, but give them no results.
_IS_MARKED = exists().where(Job.exam_id == Exam.id, Job.kind.in_(MARKING_KINDS))
_FEWEST_PAIRS = 30
"""Fewer say too little of how often people differ."""


class ExamInfo(Struct, frozen=True, kw_only=True):
    """`job` is the one whose results are the exam's, once any has finished."""

    name: str
    input: str
    rows: int
    threshold: float
    double_marking: float
    job: int | None
    model_version: str | None
    is_learnt: bool
    """Its results take in every mark, row and correction to the key."""
    created_at: datetime


class Dispute(Struct, frozen=True):
    """`marks` are each marker's name with their mark or label."""

    id: str
    question_id: str
    marks: tuple[tuple[str, float | str], ...]
    position: int


class PossibleCopies(Struct, frozen=True):
    """Long answers from different students that are nearly the same. It changes no mark."""

    question_id: str
    ids: tuple[str, ...]


class SecondMarker(Struct, frozen=True):
    """People differ on `max_error` of the rows. Accepting as much would take `rows` off review."""

    max_error: float
    rows: int


class ExamDetails(Struct, frozen=True, kw_only=True):
    """`machine` is its agreement with people on marks that it had not seen; `people`, theirs."""

    exam: ExamInfo
    counts: Counts | None
    questions: dict[str, Counts]
    trust: Trust | None
    awaiting_second: int
    disputes: tuple[Dispute, ...]
    contradicted: tuple[ContradictedMark, ...]
    markers: tuple[MarkerInfo, ...]
    people: Agreement | None
    machine: Agreement | None
    second_marker: SecondMarker | None
    judge: JudgeReport | None
    comments: tuple[Comment, ...]
    possible_copies: tuple[PossibleCopies, ...]


def find(session: Session, name: str) -> Exam:
    if exam := session.scalar(select(Exam).where(Exam.name == name, _IS_MARKED)):
        return exam
    raise NotFoundError(f"there is no exam {name}", "list_exams")


def of_kind(kind: ModelKind) -> ColumnElement[bool]:
    """A condition on `Exam`."""
    marking = "grade" if kind == "grading" else "classify"
    return exists().where(Job.exam_id == Exam.id, Job.kind == marking)


def newest(
    session: Session, limit: int, *only: ColumnElement[bool], offset: int = 0
) -> list[ExamInfo]:
    found = select(Exam).where(_IS_MARKED, *only).order_by(Exam.id.desc())
    found = found.limit(limit).offset(offset)
    return [describe(session, exam) for exam in session.scalars(found).all()]


def describe(session: Session, exam: Exam) -> ExamInfo:
    stored, job = inputs.latest(session, exam.id), learning.current(session, exam.id)
    return ExamInfo(
        name=exam.name,
        input=stored.name,
        rows=stored.total,
        threshold=exam.threshold,
        double_marking=exam.double_marking,
        job=job.id if job else None,
        model_version=session.get_one(Version, job.version_id).label if job else None,
        is_learnt=job is not None and learning.changes(session, exam.id).are_in(job),
        created_at=exam.created_at,
    )


def details(session: Session, exam: Exam) -> ExamDetails:
    stored, job = inputs.latest(session, exam.id), learning.current(session, exam.id)
    questions = info.counts_by_subject(session, job) if job else {}
    each_marker, people = markers.describe(session, exam.id)
    latest = decisions.of_rows(stored)
    awaiting = select(func.count()).where(latest.c.awaits == "second")
    automatic = {name: counts.auto for name, counts in questions.items()}
    return ExamDetails(
        exam=describe(session, exam),
        counts=info.total_of(questions.values()) if job else None,
        questions=questions,
        trust=trust.describe(session, job, automatic) if job else None,
        awaiting_second=session.scalars(awaiting).one(),
        disputes=tuple(disputes(session, stored)),
        contradicted=contradictions.find(session, job) if job else (),
        markers=tuple(each_marker),
        people=people,
        machine=session.get_one(Version, job.version_id).agreement if job else None,
        second_marker=second_marker(session, job, people) if job and people else None,
        judge=notices.on_exam(session, job) if job else None,
        comments=Bank(session, exam.id).comments,
        possible_copies=tuple(_possible_copies(session, stored)),
    )


def subjects(session: Session, exam_id: int) -> list[Subject]:
    return [each.subject for each in inputs.subjects(session, inputs.latest(session, exam_id).id)]


def subject_ids(session: Session, exam_id: int) -> dict[str, str]:
    """For each row's id, its subject's."""
    names = [subject.id for subject in subjects(session, exam_id)]
    found = select(InputRow.id, InputRow.subject).where(InputRow.exam_id == exam_id)
    return {row_id: names[subject] for row_id, subject in session.execute(found)}


def second_marker(session: Session, job: Job, people: Agreement) -> SecondMarker | None:
    differ = round(1 - people.accuracy, 2)
    allowed = session.get_one(Version, job.version_id).options.max_error
    if people.count < _FEWEST_PAIRS or not allowed < differ < 1:
        return None
    freed = trust.freed_at(session, job, differ)
    return SecondMarker(differ, freed) if freed else None


def _possible_copies(session: Session, stored: Input) -> Iterator[PossibleCopies]:
    from fewmark.exams.copies import possible_copies  # Its libraries take a second to import.

    answers: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    questions = [each for each in subjects(session, stored.exam_id) if isinstance(each, Question)]
    rows = (
        select(InputRow.row).where(InputRow.exam_id == stored.exam_id).order_by(InputRow.position)
    )
    for row in session.scalars(rows) if questions else ():
        answers[row.subject_id].append((row.id, row.student_id, row.text.text))
    for question in questions:
        for ids in possible_copies(answers[question.id], question.text, question.references):
            yield PossibleCopies(question.id, tuple(ids))


def disputes(session: Session, stored: Input) -> Iterator[Dispute]:
    latest = decisions.of_rows(stored)
    found = select(latest.c.position, inputs.row_at(stored.exam_id, latest.c.position))
    rows = dict(session.execute(found.where(latest.c.awaits == "third")).all())
    past = marks.histories(session, stored.exam_id, rows)
    for position, row in sorted(rows.items()):
        counted = tuple((s.marker, s.given.value) for s in counting(past[position][1]) if s.given)
        yield Dispute(row.id, row.subject_id, counted, position)
