"""Search an exam's answers and students, and read a student's script. For its leads alone."""

from typing import Annotated

from fastapi import Depends, Query, Request

from fewmark.exams import learning, pruning
from fewmark.exams.browsing import search, students
from fewmark.exams.browsing.search import Credit, FoundAnswer, Search
from fewmark.exams.browsing.students import Student
from fewmark.reports.students import script
from fewmark.reports.students.script import Script
from fewmark.results import Status
from fewmark.web.api.routing import ApiRouter, Line, Number, Page, Paging
from fewmark.web.context import Db, LedExam
from fewmark.web.wording import Wording

router = ApiRouter("results")


async def _search(
    text: Annotated[
        Line, Query(description="Words that must all be in its text or id, or its student's name.")
    ] = "",
    question: Annotated[Number | None, Query(description="Its position, from 0.")] = None,
    status: Status | None = None,
    credit: Credit | None = None,
    label: Annotated[Line | None, Query(description="`(none)` finds texts with no label.")] = None,
) -> Search:
    return Search(text, question, status, credit, label)


Searched = Annotated[Search, Depends(_search)]


@router.get("/exams/{exam}/answers")
def search_answers(
    session: Db, exam: LedExam, wanted: Searched, paging: Paging
) -> Page[FoundAnswer]:
    """Answers or texts in input order, each with the mark or label that stands."""
    job = learning.with_results(session, exam)
    found = paging.of(lambda limit, offset: search.positions(session, job, wanted, limit, offset))
    return Page(search.answers_at(session, job, found.items), found.next)


@router.get("/exams/{exam}/answers/{number}/script")
def show_script(number: Number, request: Request, session: Db, exam: LedExam) -> Script:
    """All the answers of the student who wrote this one, with each mark's reasons and history."""
    job = learning.with_results(session, exam)
    pruning.keep(session, job.id)  # It names the version, and may be printed for an appeal.
    return script.with_answer(session, job, number, Wording.of(request).language)


@router.get("/exams/{exam}/students")
def list_students(session: Db, exam: LedExam, paging: Paging, text: Line = "") -> Page[Student]:
    """In input order, with their totals. `text` is looked for in their id, name and class."""
    job = learning.with_results(session, exam)
    return paging.of(lambda limit, offset: students.find(session, job, text, limit, offset))
