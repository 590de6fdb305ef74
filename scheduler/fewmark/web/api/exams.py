"""Exams as wholes."""

from fewmark.accounts import access
from fewmark.exams import deletion, info
from fewmark.exams.info import ExamDetails, ExamInfo
from fewmark.web.api.routing import ApiRouter, Page, Paging
from fewmark.web.context import Db, LedExam, Me

router = ApiRouter("exams")


@router.get("/exams")
def list_exams(session: Db, user: Me, paging: Paging) -> Page[ExamInfo]:
    """The newest first."""
    mine = access.visible_to(user)
    return paging.of(lambda limit, offset: info.newest(session, limit, mine, offset=offset))


@router.get("/exams/{exam}")
def show_exam(session: Db, exam: LedExam) -> ExamDetails:
    return info.details(session, exam)


@router.delete("/exams/{exam}")
def delete_exam(session: Db, exam: LedExam) -> list[str]:
    """Returns the model versions that still hold its words, as they are promoted or in use."""
    return deletion.remove(session, exam.id)
