"""`Client.jobs`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Literal

from msgspec.structs import asdict, replace
from sqlalchemy.orm import Session

from fewmark import files
from fewmark.archives import PathLike
from fewmark.client.destination import Destination
from fewmark.client.inputs import mark_batch
from fewmark.connection import Connection
from fewmark.exams import deletion, learning, pruning
from fewmark.exams import info as exams_info
from fewmark.exams.marks import MarkBatch, Recorded, record
from fewmark.files import Source
from fewmark.jobs import audit, info, lifecycle, reading, waiting
from fewmark.jobs.audit import AuditInfo
from fewmark.jobs.info import JobInfo
from fewmark.jobs.reading import Change, Trail
from fewmark.jobs.waiting import Progress
from fewmark.results import Results, RowOutcome
from fewmark_shared.errors import FewmarkError, InputError, JobError
from fewmark_shared.language import Language
from fewmark_shared.records import Row
from fewmark_shared.tables import Input, Job, Version


class Correction(Recorded, frozen=True):
    """`regrade` is None if there was nothing new to learn."""

    regrade: JobInfo | None


class JobsClient:
    def __init__(self, connection: Connection, progress: Progress) -> None:
        self._connection, self._progress = connection, progress

    def list(self, limit: int = 20) -> Sequence[JobInfo]:
        """The newest first."""
        with self._connection.transaction() as session:
            return info.newest(session, limit)

    def show(self, job: int) -> JobInfo:
        with self._connection.transaction() as session:
            return info.describe(session, info.find(session, job), count=True)

    def wait(self, job: int, timeout: float | None = None) -> JobInfo:
        """Raises `JobError` if the job fails, is cancelled, or outlasts the timeout."""
        waiting.wait(self._connection, job, self._progress, timeout)
        return self.show(job)

    def cancel(self, job: int) -> None:
        with self._connection.transaction() as session:
            lifecycle.cancel(session, info.find(session, job))

    def retry(self, job: int, *, detach: bool = False) -> JobInfo:
        """Redo what is missing of a failed or cancelled job."""
        with self._connection.transaction() as session:
            lifecycle.retry(session, info.find(session, job))
        self._connection.expect_work()
        return self.follow(job, detach, None)

    def delete(self, job: int) -> Sequence[str]:
        """Delete its exam. Returns the named or used versions that still hold its words."""
        with self._connection.transaction() as session:
            return deletion.remove_by_job(session, info.find(session, job))

    def results(self, job: int) -> Results:
        with self.opened(job) as (session, found):
            label = session.get_one(Version, found.version_id).label
            columns = session.get_one(Input, found.input_id).columns
            subjects = reading.subjects(session, found)

        def stream() -> Iterator[RowOutcome]:
            with self._connection.transaction() as session:
                yield from reading.outcomes(session, found)

        return Results(job, label, subjects, columns, stream)

    def suggestions(self, job: int) -> Sequence[Row]:
        with self._connection.transaction() as session:
            return reading.picks(session, info.finished(session, job, ("suggest",)))

    def write(self, job: int, out: PathLike, *, force: bool = False) -> None:
        """Write a job's results, or its suggestions, to a file."""
        self._write(job, self.destination(out, force))

    def gradebook(
        self,
        job: int,
        out: PathLike,
        format: Literal["moodle", "canvas"],
        *,
        item: str = "fewmark",
        attempt: Literal["last", "best", "first"] | None = None,
        unreviewed: bool = False,
        force: bool = False,
    ) -> int:
        """Write totals by student. Returns how many were left out for marks still to review."""
        with self.destination(out, force).replacing() as path:
            return files.write_gradebook(
                path, self.results(job), format, item=item, attempt=attempt, unreviewed=unreviewed
            )

    def feedback(
        self, job: int, out: PathLike, *, language: Language | None = None, force: bool = False
    ) -> None:
        """Write each student's marks and comments: a page each in a zip file, or one to print."""
        from fewmark.reports.students.feedback import Feedback  # Its templates are slow to import.

        destination = Destination(self._connection, out, force)
        if destination.path.suffix not in (".zip", ".html"):
            raise InputError(f"cannot write {destination.path}: its name ends in .zip or .html")
        with destination.replacing() as path, self.opened(job) as (session, found):
            Feedback(session, found, language or reading.language(session, found)).write_all(path)

    def correct(
        self,
        job: int,
        marks: Source,
        *,
        columns: Mapping[str, str] = {},
        out: PathLike | None = None,
        force: bool = False,
        detach: bool = False,
        marker: str = "",
        lead: bool = False,
    ) -> Correction:
        """Record people's marks or labels from a sheet; then learn from them, and regrade."""
        destination = self.destination(out, force, [marks]) if out else None
        with self.opened(job) as (_, parent):
            exam_id, since = parent.exam_id, parent.last_decision
        batch = replace(self.read_marks(exam_id, marks, columns), marker=marker, by_lead=lead)
        self._connection.expect_work()
        with self._connection.transaction() as session:
            recorded = record(session, exam_id, batch, since)
        learnt = self.catch_up(exam_id, share=not detach)
        if learnt == job and destination:
            self._write(job, destination)
        regraded = None if learnt == job else self.follow(learnt, detach, destination)
        return Correction(**asdict(recorded), regrade=regraded)

    def changes(self, job: int) -> Iterator[Change]:
        """The machine's marks or labels that a regrade changed."""
        with self.opened(job) as (session, found):
            if found.parent_id is None:
                raise JobError(f"job {job} is not a regrade", "correct_job")
            yield from reading.changes(session, found, info.find(session, found.parent_id))

    def draw_audit(
        self, job: int, count: int = 200, out: PathLike | None = None, *, force: bool = False
    ) -> Sequence[Row]:
        """Draw automatic results at random, for people to mark without seeing the machine's."""
        destination = self.destination(out, force) if out else None
        with self.opened(job) as (session, found):
            rows = audit.draw(session, found, count)
        if destination:
            self.write_for_marking(job, rows, destination)
        return rows

    def audit(self, job: int, marks: Source, *, marker: str = "") -> AuditInfo:
        """Record the drawn rows' marks, and bound the error of all the job's automatic ones."""
        with self.opened(job) as (_, found):
            exam_id = found.exam_id
        batch = replace(self.read_marks(exam_id, marks, {}), marker=marker)
        with self.opened(job) as (session, found):
            record(session, exam_id, batch)
            if audited := audit.describe(session, found):
                return audited
            raise JobError(f"job {job} has no audit", "draw_audit", job=job)

    def trail(self, job: int, row_id: str) -> Trail:
        """One row's outcome, with every result and human decision that it has had."""
        with self.opened(job) as (session, found):
            return reading.trail(session, found, row_id)

    def destination(self, out: PathLike, force: bool, inputs: Sequence[object] = ()) -> Destination:
        destination = Destination(self._connection, out, force, inputs)
        files.check_format(destination.path)
        return destination

    def follow(self, job: int, detach: bool, destination: Destination | None) -> JobInfo:
        """See a job that was just queued through to its file. Ctrl-C cancels it."""
        if detach:
            if self._connection.stack:
                self._connection.expect_work()
                self._connection.stack.pin()
            return self.show(job)
        try:
            finished = self.wait(job)
        except KeyboardInterrupt:
            with suppress(FewmarkError):
                self.cancel(job)
            raise
        if destination:
            try:
                self._write(job, destination)
            except FewmarkError as error:
                stored = f"{error}\nThe results are stored, as job {job}."
                raise type(error)(stored, "write_again", job=job) from None
        return finished

    def catch_up(self, exam_id: int, *, share: bool = True) -> int:
        """The job that takes in all that has happened to an exam, which may be still to finish.

        With `share`, a job that is under way is waited for first, and whoever else is waiting
        then has the same one.
        """
        with self._connection.transaction() as session:
            wanted = learning.changes(session, exam_id)
        scale = self._connection.settings.chunk_scale
        while True:
            with self._connection.transaction() as session:
                job = learning.catch_up(session, exam_id, wanted, scale, share=share)
                pruning.keep(session, job.id)
            if job.state != "done":
                self._connection.expect_work()
            if wanted.are_in(job):
                return job.id
            with suppress(JobError):  # Another's job, whose work the next one redoes.
                self.finish(job.id)

    def finish(self, job: int) -> None:
        """Wait for a job that others may be waiting for too: Ctrl-C leaves it running."""
        waiting.wait(self._connection, job, self._progress, None)

    def read_marks(self, exam_id: int, source: Source, columns: Mapping[str, str]) -> MarkBatch:
        with self._connection.transaction() as session:
            subjects = exams_info.subjects(session, exam_id)

        def subject_ids() -> Mapping[str, str]:
            with self._connection.transaction() as session:
                return exams_info.subject_ids(session, exam_id)

        return mark_batch(source, subjects, columns, subject_ids)

    def write_for_marking(
        self,
        job: int,
        rows: Sequence[Row],
        destination: Destination,
        decisions: Mapping[str, int] = {},
    ) -> None:
        with self._connection.transaction() as session:
            found = info.find(session, job)
            subjects = reading.subjects(session, found)
            columns = session.get_one(Input, found.input_id).columns
        with destination.replacing() as path:
            files.write_for_marking(path, rows, subjects, columns, decisions)

    @contextmanager
    def opened(self, job: int) -> Iterator[tuple[Session, Job]]:
        """A job whose results are read is kept from then on."""
        with self._connection.transaction() as session:
            pruning.keep(session, info.finished(session, job).id)
        with self._connection.transaction() as session:
            yield session, info.finished(session, job)

    def _write(self, job: int, destination: Destination) -> None:
        with self._connection.transaction() as session:
            found = info.find(session, job)
            kind, total = found.kind, session.get_one(Input, found.input_id).total
        if kind == "suggest":
            self.write_for_marking(job, self.suggestions(job), destination)
        else:
            files.check_room(destination.path, total)
            with destination.replacing() as path:
                files.write_results(path, self.results(job))
