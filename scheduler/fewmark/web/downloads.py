"""Send a file that is written for one request, and wait for the results that go into it."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi import Path as InPath
from fastapi.responses import FileResponse

from fewmark.accounts import access
from fewmark.exams import learning, pruning
from fewmark.web.context import Fewmark, Me
from fewmark_shared.errors import JobError

_SECONDS_TO_CATCH_UP = 60
_SECONDS_BETWEEN_LOOKS = 0.2
_WRITING = Lock()
"""A large file takes a core and a connection for many seconds, which markers need too."""

A_FILE: dict[int | str, dict[str, Any]] = {200: {"content": {"*/*": {}}}}


def _learnt(
    exam: Annotated[str, InPath(description="Its name.")],
    request: Request,
    client: Fewmark,
    user: Me,
) -> int:
    """It holds no transaction while it waits, and does not wait for marks that come meanwhile."""
    transaction = client.connection.database.transaction
    with transaction() as session:
        exam_id = access.led(access.to_exam(session, user, exam)).id
        wanted = learning.changes(session, exam_id)
    request.app.state.learner.wake(exam_id)
    deadline = time.monotonic() + _SECONDS_TO_CATCH_UP
    while True:
        with transaction() as session:
            newest = session.scalars(learning.marking_jobs(exam_id).limit(1)).one()
            if (job := learning.current(session, exam_id)) and wanted.are_in(job):
                pruning.keep(session, job.id)
                return job.id
        has_stopped = newest.state in ("failed", "cancelled") and wanted.are_in(newest)
        if has_stopped or time.monotonic() > deadline:
            cause = f"the results of {exam} do not take in its latest marks: job {newest.id} is "
            raise JobError(cause + newest.state, code="results_behind")
        time.sleep(_SECONDS_BETWEEN_LOOKS)


LearntJob = Annotated[int, Depends(_learnt)]
"""For the leads of the exam in the path: the job whose results take in every mark so far."""


def _folder() -> Iterator[Path]:
    """It lasts until the response has been sent."""
    with TemporaryDirectory(prefix="fewmark-") as folder:
        yield Path(folder)


Folder = Annotated[Path, Depends(_folder)]


def send(
    folder: Path, name: str, write: Callable[[Path], object], policy: str = ""
) -> FileResponse:
    """With its own content security `policy`, it is a page to show, in a tab or the app's frame."""
    path = folder / f"file{Path(name).suffix}"  # A name may be too long for a file system.
    with _WRITING:
        write(path)
    if not policy:
        return FileResponse(path, filename=name)
    headers = {"Content-Security-Policy": f"{policy}; frame-ancestors 'self'"}
    return FileResponse(path, headers=headers, filename=name, content_disposition_type="inline")
