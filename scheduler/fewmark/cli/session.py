"""A client for one command, with a progress bar on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from typer import confirm

import fewmark
from fewmark.terminal import escape_controls

if TYPE_CHECKING:
    from fewmark.jobs.info import JobInfo
    from fewmark.judges.notices import JudgeNotice

_STAGES = {
    "fit": "learning",
    "apply": "applying",
    "suggest": "choosing",
    "screen": "choosing what to ask",
    "judge": "asking the judge",
}
_SECONDS_BEFORE_COMPLAINING = 10


@contextmanager
def client() -> Iterator["fewmark.Client"]:
    bar = _Bar()
    try:
        with fewmark.Client(progress=bar.update, notify=_notify) as connected:
            yield connected
    except KeyboardInterrupt:
        bar.close()
        if bar.job:
            note(f"Interrupted. `fewmark jobs show {bar.job}` says where the job stands.")
        raise
    finally:
        bar.close()


def note(message: str) -> None:
    print(escape_controls(message), file=sys.stderr)


def _notify(notice: "JudgeNotice") -> None:
    """Only a person at a terminal is asked, and only before texts first go to another machine."""
    note(str(notice))
    if notice.is_first and notice.judge.is_remote and sys.stdin.isatty():
        confirm("Send them?", abort=True, err=True)


class _Bar:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import Progress, TimeElapsedColumn

        console = Console(stderr=True)
        self._progress = Progress(
            *Progress.get_default_columns()[:-1],
            TimeElapsedColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._line = self._progress.add_task("", total=1)
        self._served_at = time.monotonic()
        self.job: int | None = None
        self._has_told = False

    def update(self, job: "JobInfo") -> None:
        if not job.active:
            self.close()
            return self._tell_of_judge(job)
        if self.job != job.id:
            self.job, self._served_at = job.id, time.monotonic()
            self._progress.start()
        doing = "starting" if job.state == "queued" else _STAGES[job.stage]
        doing = f"waiting for {job.waiting_for}" if job.waiting_for else doing
        description = f"Job {job.id}, {job.total:,} rows: {doing}"
        self._progress.update(self._line, description=description, completed=job.share)
        if not job.waiting_for:
            self._served_at = time.monotonic()
        elif time.monotonic() - self._served_at > _SECONDS_BEFORE_COMPLAINING:
            self._served_at = float("inf")
            note(f"Job {job.id} is waiting for {job.waiting_for}.")
        return None

    def _tell_of_judge(self, job: "JobInfo") -> None:
        """Once a command, of a job that it waited for."""
        if job.judge and job.id == self.job and job.kind != "ask" and not self._has_told:
            self._has_told = True
            note(job.judge.problem or f"Requests sent to {job.judge.name}: {job.judge.requests:,}.")

    def close(self) -> None:
        if self._progress.live.is_started:
            self._progress.stop()
