"""A student's whole script, with the reasons and history of each mark, for those who mark it."""

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy.orm import Session

from fewmark.exams.browsing import students
from fewmark.exams.browsing.search import FoundAnswer
from fewmark.exams.browsing.students import Total
from fewmark.jobs import reading
from fewmark.reports.appeal import Appeal
from fewmark_shared.language import Language
from fewmark_shared.tables import Input, Job


class ScriptAnswer(Struct, frozen=True):
    """Its `account` may cite other students' answers."""

    answer: FoundAnswer
    attempt: str
    account: Appeal


class Script(Struct, frozen=True):
    totals: tuple[Total, ...]
    answers: tuple[ScriptAnswer, ...]


def with_answer(session: Session, job: Job, position: int, language: Language) -> Script:
    rows, stored = (
        students.with_answer(session, job, position),
        session.get_one(Input, job.input_id),
    )
    answers = []
    for number, trail in reading.trails(session, job, rows).items():
        worded = replace(trail, outcome=replace(trail.outcome, language=language))
        answer = FoundAnswer.of(number, trail.outcome, trail.subject, stored)
        account = Appeal.of(worded, for_student=False)
        answers.append(ScriptAnswer(answer, trail.outcome.row.attempt, account))
    return Script(students.totals(rows, reading.subjects(session, job)), tuple(answers))
