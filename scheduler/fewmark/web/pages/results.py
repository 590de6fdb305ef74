"""An exam's answers, students, report and downloads, for its leads."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from msgspec.structs import asdict

from fewmark.exams import learning
from fewmark.exams.browsing import search
from fewmark.exams.team import flags
from fewmark.files import headers
from fewmark.jobs import info, reading
from fewmark.web.api.answers import Searched, list_students, show_script
from fewmark.web.api.routing import Line, Number, Page, Paging
from fewmark.web.context import Db, Learn, LedExam
from fewmark.web.pages.exams import poll_seconds
from fewmark.web.rendering import page
from fewmark_shared.store import inputs
from fewmark_shared.tables import Input

router = APIRouter()

_MOST_COUNTED = 1000
"""To count all that match would take a pass over the exam, where a page needs only the first."""


def _results(session: Db, exam: LedExam, learn: Learn) -> dict[str, Any]:
    """What all these pages are given. `job` is None until the exam has results."""
    job = learning.current(session, exam.id)
    is_learnt = job is not None and learning.changes(session, exam.id).are_in(job)
    if not is_learnt:
        learn(exam.id)
    subjects = list(reading.subjects(session, job).values()) if job else []
    labels = subjects[0] if job and job.kind == "classify" else None
    return {
        "exam": exam,
        "job": job,
        "subjects": subjects,
        "labels": labels,
        "is_learnt": is_learnt,
        "poll_seconds": 2 + poll_seconds(inputs.latest(session, exam.id)),
    }


_Results = Annotated[dict[str, Any], Depends(_results)]


@router.get("/exams/{exam}/answers")
def answers_page(
    request: Request, session: Db, results: _Results, wanted: Searched, paging: Paging
) -> Response:
    if not (job := results["job"]):
        return page(request, "results/none_yet.html", tab="answers", **results)
    most = max(_MOST_COUNTED, paging.offset + paging.limit)
    matching = search.positions(session, job, wanted, most + 1, 0)
    shown = paging.of_all(matching)
    query = {name: value for name, value in asdict(wanted).items() if value not in (None, "")}
    return page(
        request,
        "results/answers.html",
        tab="answers",
        found=Page(search.answers_at(session, job, shown.items), shown.next),
        count=min(len(matching), most) if query else session.get_one(Input, job.input_id).total,
        has_more=query and len(matching) > most,
        query=query,
        paging=paging,
        **results,
    )


@router.get("/exams/{exam}/answers/{number}")
def script_page(number: Number, request: Request, session: Db, results: _Results) -> Response:
    script = show_script(number, request, session, results["exam"])
    tab = "students" if script.answers[0].answer.student else "answers"
    return page(request, "results/script.html", tab=tab, script=script, **results)


@router.get("/exams/{exam}/students")
def students_page(
    request: Request, session: Db, results: _Results, paging: Paging, text: Line = ""
) -> Response:
    if not results["job"]:
        return page(request, "results/none_yet.html", tab="students", **results)
    found = list_students(session, results["exam"], paging, text)
    values: dict[str, Any] = results | {"found": found, "text": text, "paging": paging}
    return page(request, "results/students.html", tab="students", **values)


@router.get("/exams/{exam}/report")
def report_page(request: Request, session: Db, results: _Results, group: Line = "") -> Response:
    if not (job := results["job"]):
        return page(request, "results/none_yet.html", tab="report", **results)
    ones_own = headers.PERSONAL - headers.SECTION
    columns = session.get_one(Input, job.input_id).columns
    groups = [name for name in columns if headers.key(name) not in ones_own]
    return page(request, "results/report.html", tab="report", groups=groups, group=group, **results)


@router.get("/exams/{exam}/release")
def release_page(request: Request, session: Db, results: _Results) -> Response:
    if not (job := results["job"]):
        return page(request, "results/none_yet.html", tab="release", **results)
    counts = info.total_of(info.counts_by_subject(session, job).values())
    cases = len(flags.cases(session, job.exam_id))
    return page(
        request, "results/release.html", tab="release", counts=counts, cases=cases, **results
    )
