"""All that the command line does, from Python."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack

from msgspec.structs import replace

from fewmark import backup, demo, files
from fewmark.archives import PathLike
from fewmark.client import inputs
from fewmark.client.destination import Destination
from fewmark.client.exams import ExamsClient
from fewmark.client.inputs import JobOptions
from fewmark.client.jobs import JobsClient
from fewmark.client.judges import JudgesClient
from fewmark.client.models import ModelsClient
from fewmark.connection import Connection
from fewmark.dispatch import status
from fewmark.dispatch.status import SystemStatus
from fewmark.exams import creation, replacing
from fewmark.files import Source
from fewmark.jobs.info import JobInfo
from fewmark.jobs.waiting import Progress
from fewmark.judges import notices
from fewmark.judges.notices import JudgeNotice
from fewmark.local.flower import Login
from fewmark.local.stack import Stack
from fewmark.reports import keys
from fewmark.reports.appeal import Appeal
from fewmark_shared.errors import InputError
from fewmark_shared.language import Language
from fewmark_shared.records import Subject
from fewmark_shared.settings import Settings
from fewmark_shared.tables import JobKind


class Client:
    """Arguments that are left out come from the `FEWMARK_` environment variables.

    With no URLs it joins the private stack under `home`, or starts one that lasts until the
    client is closed. Files can also be given as rows: an iterable of mappings by column name.
    A method that submits a job waits for it, unless `detach` is set, and calls `progress` with
    the job's state as it goes. One that names a judge first calls `notify`, which can raise to
    keep the job from being made.
    """

    def __init__(
        self,
        *,
        database_url: str | None = None,
        broker_url: str | None = None,
        home: PathLike | None = None,
        progress: Progress = lambda _job: None,
        notify: Callable[[JudgeNotice], object] = lambda _notice: None,
    ) -> None:
        settings = Settings.read(database_url=database_url, broker_url=broker_url, home=home)
        self._connection = Connection(settings)
        self.jobs = JobsClient(self._connection, progress)
        self._labels = partial(inputs.label_set, self._connection)
        self.exams = ExamsClient(self._connection, self.jobs, self._run, self._labels)
        self.models = ModelsClient(self._connection, self.jobs)
        self.judges, self._notify = JudgesClient(self._connection, self.jobs), notify

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @property
    def connection(self) -> Connection:
        return self._connection

    @property
    def is_local(self) -> bool:
        return self._connection.stack is not None

    @inputs.reads_files
    def check(
        self,
        questions: Source,
        answers: Source | None = None,
        *,
        columns: Mapping[str, str] = {},
        judge: str | None = None,
    ) -> keys.CheckedKeys:
        """How each key is understood, and what it makes of any `answers`.

        It stores nothing, and without a `judge` starts no stack. A judge is sent the keys that are
        too loose, and no answer, and proposes their points.
        """
        asked = files.read_questions(questions)
        sheet = None if answers is None else files.read_answers(answers, asked, columns)
        found = keys.describe(asked, sheet.rows if sheet else None)
        checked = keys.CheckedKeys(
            found if judge is None else self.judges.with_proposals(judge, asked, found)
        )
        checked.layout = sheet.layout if sheet else ""
        return checked

    @inputs.reads_files
    def grade(
        self,
        questions: Source,
        answers: Source,
        out: PathLike | None = None,
        *,
        model: str | None = None,
        force: bool = False,
        **options: Unpack[JobOptions],
    ) -> JobInfo:
        """Mark every answer, learning from the filled scores there and in `marks`."""
        asked = files.read_questions(questions)
        return self._run("grade", answers, asked, options, questions, out, force, model=model)

    @inputs.reads_files
    def suggest(
        self,
        questions: Source,
        answers: Source,
        count: int,
        out: PathLike | None = None,
        *,
        force: bool = False,
        **options: Unpack[JobOptions],
    ) -> JobInfo:
        """Choose the `count` unmarked answers a question that are most worth marking."""
        asked = files.read_questions(questions)
        return self._run("suggest", answers, asked, options, questions, out, force, picks=count)

    @inputs.reads_files
    def classify(
        self,
        texts: Source,
        labels: Source | None = None,
        out: PathLike | None = None,
        *,
        model: str | None = None,
        force: bool = False,
        **options: Unpack[JobOptions],
    ) -> JobInfo:
        """Label every text, learning from any filled labels. A stored version knows its labels."""
        subjects = self._labels(labels, model, options)
        return self._run("classify", texts, subjects, options, labels, out, force, model=model)

    @inputs.reads_files
    def train(
        self,
        questions_or_texts: Source,
        answers: Source | None = None,
        *,
        name: str,
        labels: Source | None = None,
        **options: Unpack[JobOptions],
    ) -> JobInfo:
        """Make the next version of `name`: from questions and answers, or texts and `labels`."""
        if answers is None:
            rows, subjects = questions_or_texts, self._labels(labels, None, options)
        elif labels is None:
            rows, subjects = answers, files.read_questions(questions_or_texts)
        else:
            raise InputError("train on questions and answers, or on texts and labels, not on both")
        return self._run("train", rows, subjects, options, name=name)

    def demo(self, folder: PathLike = "fewmark-demo", *, force: bool = False) -> JobInfo:
        """Copy the bundled exam into a folder, and grade it into `marks.csv` there."""
        questions, answers = demo.copy_to(Path(folder))
        return self.grade(questions, answers, Path(folder, "marks.csv"), force=force)

    def init(
        self, export: Source, out: PathLike, *, columns: Mapping[str, str] = {}, force: bool = False
    ) -> str:
        """Write the questions file to fill in for a quiz export. Returns the export's layout."""
        with self.jobs.destination(out, force, [export]).replacing() as path:
            return files.write_questions_template(path, export, columns)

    def report(
        self,
        job: int,
        out: PathLike,
        *,
        group: str | None = None,
        language: Language | None = None,
        force: bool = False,
    ) -> None:
        """Write a job's report as one HTML page. `group` names one of the input's own columns."""
        from fewmark.reports import report  # No other command needs its templates.

        destination = Destination(self._connection, out, force)
        if destination.path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"cannot write {destination.path}: a report's name ends in .html")
        with self.jobs.opened(job) as (session, found):
            page = report.render(session, found, group, language)
        with destination.replacing() as path, path.open("w", encoding="utf-8") as file:
            file.writelines(page)

    def explain(self, job: int, row_id: str, *, for_student: bool = True) -> Appeal:
        """The account of one mark for an appeal, by default with nothing of another student's."""
        return Appeal.of(self.jobs.trail(job, row_id), for_student=for_student)

    def up(self) -> Login:
        """Start what is not running of the private stack, Flower included, and leave it up."""
        stack = self._stack()
        self._connection.expect_work()
        login = stack.monitor()
        stack.pin()
        return login

    def down(self) -> bool:
        """Stop the private stack. False means that it is in use, and will stop after that."""
        stack = self._stack()
        self.close()
        stack.unpin()
        return stack.stop_if_unused()

    def status(self) -> SystemStatus:
        """It starts nothing: a private stack that is down has no workers and no queues."""
        local = self._connection.stack.pids() if self._connection.stack else {}
        if local and not local["postgres"]:
            return SystemStatus(local=local)
        with self._connection.transaction() as session:
            return replace(status.read(session), local=local)

    def migrate(self) -> None:
        """Bring the database's tables up to this release. The private stack does so by itself."""
        self._connection.migrate()

    def backup(self, out: PathLike, *, force: bool = False) -> None:
        destination = Destination(self._connection, out, force, archive=True)
        with destination.replacing() as path, self._connection.transaction() as session:
            backup.write(session, path)

    def restore(self, path: PathLike, *, force: bool = False) -> None:
        """Load a backup into an empty database or, if forced, over all that it holds."""
        self._connection.migrate()
        paused = self._connection.stack.paused() if self._connection.stack else nullcontext()
        with paused, self._connection.database.transaction() as session:
            backup.restore(session, path, force)

    def _run(
        self,
        kind: JobKind,
        rows: Source,
        subjects: Sequence[Subject],
        options: JobOptions,
        subjects_file: Source | None = None,
        out: PathLike | None = None,
        force: bool = False,
        **fields: Any,
    ) -> JobInfo:
        marks, detach = inputs.sheets(options.get("marks")), options.pop("detach", False)
        request = inputs.job_request(
            rows, subjects, {**options, "marks": marks}, kind=kind, **fields
        )
        sources = [subjects_file, rows, *marks, options.get("knowledge")]
        destination = self.jobs.destination(out, force, sources) if out else None
        if destination and kind != "suggest":
            files.check_room(destination.path, request.size)
        held = destination.human_marks(of_texts=kind == "classify") if destination else []
        self._connection.expect_work()
        with self._connection.transaction() as session:
            job = creation.create(session, request, self._connection.settings.chunk_scale)
            replacing.check_kept(session, job, held, str(out))
            if notice := notices.before_job(session, job):
                self._notify(notice)
        return self.jobs.follow(job, detach, destination)

    def _stack(self) -> Stack:
        if self._connection.stack is None:
            raise InputError("FEWMARK_DATABASE_URL names a deployment; this is for the local stack")
        return self._connection.stack
