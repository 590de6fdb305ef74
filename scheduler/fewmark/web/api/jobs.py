"""Jobs, for admins: they are not one team's."""

from fastapi import Response

from fewmark.exams import deletion
from fewmark.jobs import info, lifecycle
from fewmark.jobs.info import JobInfo
from fewmark.web import downloads
from fewmark.web.api.release import TableFormat
from fewmark.web.api.routing import ApiRouter, Page, Paging
from fewmark.web.context import Admin, Db, Fewmark
from fewmark.web.downloads import A_FILE, Folder
from fewmark_shared.tables import Job, JobState

router = ApiRouter("jobs")


@router.get("/jobs")
def list_jobs(
    _: Admin, session: Db, paging: Paging, state: JobState | None = None
) -> Page[JobInfo]:
    """The newest first."""
    only = [Job.state == state] if state else []
    return paging.of(lambda limit, offset: info.newest(session, limit, *only, offset=offset))


@router.get("/jobs/{job}")
def show_job(job: int, _: Admin, session: Db) -> JobInfo:
    """Ask again until its `state` is done, failed or cancelled."""
    return info.describe(session, info.find(session, job), count=True)


@router.post("/jobs/{job}/cancel")
def cancel_job(job: int, _: Admin, session: Db) -> None:
    lifecycle.cancel(session, info.find(session, job))


@router.post("/jobs/{job}/retry")
def retry_job(job: int, _: Admin, session: Db, client: Fewmark) -> None:
    """Redo what is missing of a job that failed or was cancelled."""
    lifecycle.retry(session, info.find(session, job))
    client.connection.expect_work()


@router.delete("/jobs/{job}")
def delete_job(job: int, _: Admin, session: Db) -> list[str]:
    """With its exam: every row, mark and result. Returns the versions that still hold its words."""
    return deletion.remove_by_job(session, info.find(session, job))


@router.get("/jobs/{job}/results", responses=A_FILE)
def download_job_results(
    job: int, _: Admin, client: Fewmark, folder: Folder, format: TableFormat = "csv"
) -> Response:
    return downloads.send(folder, f"job-{job}.{format}", lambda path: client.jobs.write(job, path))
