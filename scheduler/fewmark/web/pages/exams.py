"""The list of exams, and where one stands."""

from fastapi import APIRouter, Request, Response

from fewmark.web.api.exams import list_exams
from fewmark.web.api.routing import Paging
from fewmark.web.context import Db, Me, MyExam
from fewmark.web.rendering import page

router = APIRouter()


@router.get("/")
def home(request: Request, session: Db, user: Me, paging: Paging) -> Response:
    return page(request, "home.html", exams=list_exams(session, user, paging), paging=paging)


@router.get("/exams/{exam}")
def overview(request: Request, mine: MyExam) -> Response:
    return page(request, "exam.html", exam=mine.exam, leads=mine.leads, tab="overview")
