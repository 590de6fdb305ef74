"""The list of exams, and where one stands."""

from fastapi import APIRouter, Request, Response

from fewmark.exams import advice, learning, missing_labels
from fewmark.jobs import info
from fewmark.web.api.exams import list_exams, show_progress
from fewmark.web.api.routing import Paging
from fewmark.web.context import Db, Learn, Me, MyExam
from fewmark.web.rendering import page
from fewmark_shared.store import inputs
from fewmark_shared.tables import Input

router = APIRouter()

_ROWS_A_SECOND = 5000


def poll_seconds(stored: Input) -> int:
    """A page may take passes over its exam, so that of a large one is fetched again less often."""
    return 1 + stored.total // _ROWS_A_SECOND


@router.get("/")
def home(request: Request, session: Db, user: Me, paging: Paging) -> Response:
    return page(request, "home.html", exams=list_exams(session, user, paging), paging=paging)


@router.get("/exams/{exam}")
def overview(request: Request, session: Db, mine: MyExam, learn: Learn) -> Response:
    progress = show_progress(session, mine, learn)
    job = learning.current(session, mine.exam.id) if mine.leads and progress.questions else None
    stored = inputs.latest(session, mine.exam.id)
    is_marks = inputs.subjects(session, stored.id, range(1))[0].subject.kind == "grading"
    return page(
        request,
        "overview.html",
        exam=mine.exam,
        leads=mine.leads,
        tab="overview",
        is_marks=is_marks,
        progress=progress,
        counts=info.total_of(q.counts for q in progress.questions) if progress.questions else None,
        advice=job and advice.on(session, job, progress),
        missing=missing_labels.find(session, job) if job and not is_marks else (),
        poll_seconds=poll_seconds(stored) if progress.questions else 1,
    )
