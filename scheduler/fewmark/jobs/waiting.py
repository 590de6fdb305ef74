"""Follow a job to its end."""

import time
from collections.abc import Callable

from msgspec.structs import replace
from sqlalchemy import select

from fewmark.connection import Connection
from fewmark.jobs import info
from fewmark.jobs.info import JobInfo
from fewmark_shared.errors import JobError
from fewmark_shared.store import tasks
from fewmark_shared.store.database import UnreachableError
from fewmark_shared.tables import Job

Progress = Callable[[JobInfo], object]

_SECONDS_WITHOUT_POSTGRES = 120
_SECONDS_BETWEEN_REPORTS = 0.5
_MOST_RESTARTS = 4


def wait(connection: Connection, job_id: int, progress: Progress, timeout: float | None) -> None:
    """It outlasts a restart of Postgres, and restarts any part of the private stack that dies."""
    start = heard = time.monotonic()
    restarts, reached = 0, None
    while timeout is None or time.monotonic() - start < timeout:
        try:
            with connection.transaction() as session:
                job = info.describe(session, info.find(session, job_id))
        except UnreachableError:
            if heard == start or time.monotonic() - heard > _SECONDS_WITHOUT_POSTGRES:
                raise
        else:
            # Straight after an outage of Postgres, no part has yet shown that it is alive.
            outage = time.monotonic() - heard > connection.settings.lease_seconds / 2
            heard = time.monotonic()
            progress(replace(job, waiting_for=None) if outage else job)
            if not job.active:
                return _check(job)
            has_advanced = (job.stage, job.share) != reached
            if has_advanced:
                restarts, reached = 0, (job.stage, job.share)
            stack, judging = connection.stack, job.judge is not None
            if stack and (restarted := stack.serve(judging=judging)):
                restarts += 1
                if restarts > _MOST_RESTARTS:
                    raise restarted[0].error("keeps stopping")
        _pause(connection, job_id, start)
    raise JobError(f"job {job_id} is not finished after {timeout:g} s; it goes on")


def _pause(connection: Connection, job_id: int, start: float) -> None:
    """Until the next report is due, or the job ends. Asking only that leaves the cores to it."""
    due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
    active = select(Job.id).where(Job.id == job_id, tasks.ACTIVE)
    try:
        with connection.database.transaction() as session:
            while (now := time.monotonic()) < due and session.scalar(active):
                # A short job is noticed at once, and a long one is not pestered.
                time.sleep(min(due - now, 0.01 + (now - start) / 200))
    except UnreachableError:
        time.sleep(_SECONDS_BETWEEN_REPORTS)


def _check(job: JobInfo) -> None:
    if job.state != "done":
        ending = f"failed: {job.error}" if job.error else "was cancelled"
        raise JobError(f"job {job.id} {ending}", "retry_job", job=job.id)
