"""The marking screen, and the lead's page on the team."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from msgspec import to_builtins

from fewmark.accounts import teams
from fewmark.exams import info, progress
from fewmark.exams.team import flags
from fewmark.web.api.marking import show_to_decide
from fewmark.web.api.routing import Number
from fewmark.web.context import Db, LedExam, MyExam
from fewmark.web.rendering import page

router = APIRouter()


@router.get("/exams/{exam}/mark")
def marking_screen(
    request: Request,
    session: Db,
    mine: MyExam,
    question: Number | None = None,
    answer: Number | None = None,
    after: Number | None = None,
    deciding: bool = False,
) -> Response:
    """For one `answer`, or a `question`; or else the first with work left `after` a question.

    A lead who is `deciding` goes on from an answer to the next case.
    """
    if answer is not None:
        question = mine.row(session, answer).subject
    if question is None:
        waiting = [
            each.number
            for each in progress.describe(session, mine.exam.id).questions
            if each.left and mine.may_mark(each.id) and (after is None or each.number > after)
        ]
        there = f"/mark?question={waiting[0]}" if waiting else ""
        return RedirectResponse(f"/exams/{mine.exam.name}{there}", 303)
    subject = mine.question(session, question)
    here = f"/exams/{mine.exam.name}"
    screen = {
        "exam": mine.exam.name,
        "created_at": mine.exam.created_at,
        "question": question,
        "subject": subject,
        "answer": None if answer is None else show_to_decide(answer, request, session, mine),
        "then": f"{here}/decide" if deciding else f"{here}/answers/{answer}",
    }
    return page(
        request, "marking.html", exam=mine.exam, subject=subject, screen=to_builtins(screen)
    )


@router.get("/exams/{exam}/decide")
def next_case(session: Db, exam: LedExam) -> Response:
    cases = flags.cases(session, exam.id)
    there = f"mark?answer={cases[0].number}&deciding=1" if cases else "team"
    return RedirectResponse(f"/exams/{exam.name}/{there}", 303)


@router.get("/exams/{exam}/team")
def team_page(request: Request, session: Db, exam: LedExam) -> Response:
    values = {
        "team": teams.describe(session, exam),
        "cases": flags.cases(session, exam.id),
        "questions": [each.id for each in info.subjects(session, exam.id)],
        "is_private": request.url.hostname in ("127.0.0.1", "localhost", "::1"),
    }
    return page(request, "team.html", exam=exam, tab="team", **values)
