"""An exam's files. Each waits until the results take in every mark that came before the request."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse

from fewmark.jobs import info
from fewmark.reports import page
from fewmark.reports.students import feedback, totals
from fewmark.reports.students.feedback import Feedback
from fewmark.web import downloads
from fewmark.web.api.routing import ApiRouter, Line, Number
from fewmark.web.context import Fewmark
from fewmark.web.downloads import A_FILE, Folder, LearntJob
from fewmark.web.wording import Wording
from fewmark_shared.language import Language

router = ApiRouter("results")

TableFormat = Literal["xlsx", "csv", "tsv", "jsonl"]
_Language = Annotated[Language | None, Query(description="By default, the request's own.")]


@router.get("/exams/{exam}/results", responses=A_FILE)
def download_results(
    exam: str, job: LearntJob, client: Fewmark, folder: Folder, format: TableFormat = "xlsx"
) -> Response:
    """Every row with its result. As xlsx it is the marking workbook."""
    return downloads.send(folder, f"{exam}.{format}", lambda path: client.jobs.write(job, path))


@router.get("/exams/{exam}/totals", responses=A_FILE)
def download_totals(
    exam: str,
    job: LearntJob,
    request: Request,
    client: Fewmark,
    folder: Folder,
    language: _Language = None,
) -> Response:
    """An xlsx sheet to read: a student a row, with each question's mark and the total."""
    chosen = language or Wording.of(request).language

    def write(path: Path) -> None:
        totals.write(path, client.jobs.results(job), chosen)

    return downloads.send(folder, f"{exam}-totals.xlsx", write)


@router.get("/exams/{exam}/gradebook", responses=A_FILE)
def download_gradebook(
    exam: str,
    job: LearntJob,
    client: Fewmark,
    folder: Folder,
    format: Literal["moodle", "canvas"],
    item: Annotated[Line, Query(description="Its column's name. By default, the exam's.")] = "",
    attempt: Literal["last", "best", "first"] | None = None,
    unreviewed: Annotated[bool, Query(description="Count guesses that wait for review.")] = False,
) -> Response:
    """The header `Students-Left-Out` counts those who have an answer still to be reviewed."""
    left_out = 0

    def write(path: Path) -> None:
        nonlocal left_out
        left_out = client.jobs.gradebook(
            job, path, format, item=item or exam, attempt=attempt, unreviewed=unreviewed
        )

    response = downloads.send(folder, f"{exam}-{format}.csv", write)
    response.headers["Students-Left-Out"] = str(left_out)
    return response


@router.get("/exams/{exam}/report", responses=A_FILE)
def show_report(
    exam: str,
    job: LearntJob,
    request: Request,
    client: Fewmark,
    folder: Folder,
    group: Annotated[Line, Query(description="A column whose groups to compare.")] = "",
    language: _Language = None,
) -> Response:
    """One HTML page, which needs no network."""
    chosen = language or Wording.of(request).language

    def write(path: Path) -> None:
        client.report(job, path, group=group or None, language=chosen)

    return downloads.send(folder, f"{exam}-report.html", write, page.STYLE.policy)


@router.get("/exams/{exam}/feedback", responses=A_FILE)
def download_feedback(
    exam: str,
    job: LearntJob,
    request: Request,
    client: Fewmark,
    folder: Folder,
    format: Literal["zip", "html"] = "zip",
    language: _Language = None,
) -> Response:
    """A zip file with a page for each student; or one page to print, a new sheet for each."""
    chosen = language or Wording.of(request).language

    def write(path: Path) -> None:
        client.jobs.feedback(job, path, language=chosen)

    policy = feedback.STYLE.policy if format == "html" else ""
    return downloads.send(folder, f"{exam}-feedback.{format}", write, policy)


@router.get("/exams/{exam}/answers/{number}/feedback", responses=A_FILE)
def show_feedback(
    number: Number, job: LearntJob, request: Request, client: Fewmark, language: _Language = None
) -> Response:
    """The page for the student who wrote this answer. It holds nothing of another's."""
    with client.connection.database.transaction() as session:
        pages = Feedback(session, info.find(session, job), language or Wording.of(request).language)
        policy = f"{feedback.STYLE.policy}; frame-ancestors 'none'"
        return HTMLResponse(pages.of_student(number), headers={"Content-Security-Policy": policy})
