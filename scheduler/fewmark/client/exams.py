"""`Client.exams`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar, Unpack

from msgspec.structs import replace
from sqlalchemy.orm import Session

from fewmark import files
from fewmark.archives import PathLike
from fewmark.client import inputs
from fewmark.client.inputs import JobOptions
from fewmark.client.jobs import JobsClient
from fewmark.connection import Connection
from fewmark.exams import (
    choosing,
    deletion,
    info,
    key_changes,
    keys,
    learning,
    marks,
    missing_labels,
    pruning,
    scripts,
)
from fewmark.exams.info import ExamDetails, ExamInfo
from fewmark.exams.key_changes import KeyChange
from fewmark.exams.keys import OldMarks
from fewmark.exams.marks import GivenMark, MarkBatch, Recorded
from fewmark.exams.missing_labels import MissingLabel
from fewmark.exams.scripts import Addition
from fewmark.files import Source
from fewmark.jobs.info import JobInfo
from fewmark.results import Results
from fewmark_shared.errors import InputError
from fewmark_shared.records import Label, LabelSet, Row, Subject
from fewmark_shared.tables import Exam, Job

_T = TypeVar("_T")


class ExamsClient:
    """A method that changes an exam returns once its results have taken the change in."""

    def __init__(
        self,
        connection: Connection,
        jobs: JobsClient,
        run: Callable[..., JobInfo],
        labels: Callable[[Source | None, str | None, JobOptions], Sequence[Subject]],
    ) -> None:
        self._connection, self._jobs, self._run, self._labels = connection, jobs, run, labels

    @inputs.reads_files
    def create(
        self,
        name: str,
        questions_or_texts: Source,
        answers: Source | None = None,
        *,
        labels: Source | None = None,
        threshold: float = 0,
        double_marking: float = 0,
        out: PathLike | None = None,
        model: str | None = None,
        force: bool = False,
        **options: Unpack[JobOptions],
    ) -> JobInfo:
        """From questions and answers, or from texts and `labels`. Returns its first job.

        A `double_marking` share of the rows that people mark need a second mark. Two marks agree
        when they differ by no more than `threshold`.
        """
        if answers is None:
            subjects = self._labels(labels, model, options)
            work = ("classify", questions_or_texts, subjects, options, labels)
        elif labels is None:
            subjects = files.read_questions(questions_or_texts)
            work = ("grade", answers, subjects, options, questions_or_texts)
        else:
            raise InputError("an exam has questions and answers, or texts and labels, not both")
        rules = {"threshold": threshold, "double_marking": double_marking}
        return self._run(*work, out, force, model=model, exam=name, **rules)

    def next(
        self,
        name: str,
        count: int = 20,
        out: PathLike | None = None,
        *,
        marker: str = "",
        force: bool = False,
    ) -> Sequence[Row]:
        """Up to `count` rows a question that most need a person, with no one's mark showing.

        A `marker` is not given the rows that they have marked, which wait for someone else.
        """
        destination = self._jobs.destination(out, force) if out else None
        job = self.learnt(name)
        with self._connection.transaction() as session:
            done = session.get_one(Job, job)
            chosen = [
                wanted.outcome
                for each in range(len(info.subjects(session, done.exam_id)))
                for wanted in choosing.queue(session, done, each, count, marker)
            ]
        rows = [replace(outcome.row, human=None) for outcome in chosen]
        if destination:
            decisions = {outcome.row.id: outcome.decisions for outcome in chosen}
            self._jobs.write_for_marking(job, rows, destination, decisions)
        return rows

    def mark(
        self,
        name: str,
        sheet: Source,
        *,
        marker: str = "",
        lead: bool = False,
        columns: Mapping[str, str] = {},
    ) -> Recorded:
        """Record people's marks or labels. Those of a `lead` are final."""
        batch = self._jobs.read_marks(self._id(name), sheet, columns)
        return self._record(name, replace(batch, marker=marker, by_lead=lead))

    def withdraw(self, name: str, row_ids: Sequence[str], *, marker: str = "") -> Recorded:
        """Take back one marker's marks for these rows or, with none named, everyone's."""
        emptied = [GivenMark(row_id, None) for row_id in row_ids]
        return self._record(
            name, MarkBatch("a withdrawal", emptied, marker=marker, by_lead=not marker)
        )

    def add(self, name: str, rows: Source, *, columns: Mapping[str, str] = {}) -> Addition:
        """Add late scripts, or more texts. Rows that the exam already has are passed over."""
        with self._exam(name) as (session, exam):
            subjects = info.subjects(session, exam.id)
        late = inputs.late_rows(rows, subjects, columns)
        with self._exam(name) as (session, exam):
            added = scripts.add(session, exam.id, late)
        self.learnt(name)
        return added

    def questions(
        self, name: str, source: Source, *, old_marks: OldMarks | None = None
    ) -> KeyChange:
        """Correct the key, or the labels. Questions that are left out stay as they are."""
        with self._exam(name) as (session, exam):
            first = info.subjects(session, exam.id)[0]
        given: Sequence[Subject] = (
            [files.read_labels(source, multi_label=first.multi_label)]
            if isinstance(first, LabelSet)
            else files.read_questions(source)
        )
        with self._exam(name) as (session, exam):
            if before := learning.current(session, exam.id):
                pruning.keep(session, before.id)
            revised = keys.revise(session, exam.id, files.name_of(source), given, old_marks)
        after = self.learnt(name)
        with self._connection.transaction() as session:
            return key_changes.report(session, before, session.get_one(Job, after), revised)

    def max_error(self, name: str, share: float) -> None:
        """From now on, accept that this share of the automatic results is wrong."""
        self._regrade(name, learning.allow_error, share)

    def ask_judge(self, name: str, *, judge_limit: int | None = None) -> None:
        """Ask its judge for the replies that are missing. A new limit counts from now."""
        self._regrade(name, learning.ask_judge, judge_limit)

    def _regrade(
        self, name: str, queue: Callable[[Session, int, _T, float], Job], setting: _T
    ) -> None:
        """Once its marks are learnt, run the job that `queue` makes with this setting."""
        self.learnt(name)
        with self._exam(name) as (session, exam):
            job = queue(session, exam.id, setting, self._connection.settings.chunk_scale).id
        self._connection.expect_work()
        self._jobs.finish(job)

    def missing_labels(self, name: str) -> Sequence[MissingLabel]:
        """Groups of like texts that fit none of the labels, the largest first."""
        job = self.learnt(name)
        with self._connection.transaction() as session:
            return missing_labels.find(session, session.get_one(Job, job))

    def add_label(
        self, name: str, label: str, example_ids: Sequence[str] = (), *, marker: str = ""
    ) -> Recorded:
        """List one more label, and give it to these rows, such as a group's typical texts."""
        with self._exam(name) as (session, exam):
            recorded = missing_labels.add(session, exam.id, Label(label), example_ids, marker)
        self.learnt(name)
        return recorded

    def results(self, name: str) -> Results:
        return self._jobs.results(self.learnt(name))

    def write(self, name: str, out: PathLike, *, force: bool = False) -> None:
        self._jobs.write(self.learnt(name), out, force=force)

    def learnt(self, name: str) -> int:
        """The finished job that takes in every mark so far, for all that `Client.jobs` does."""
        job = self._jobs.catch_up(self._id(name))
        self._jobs.finish(job)
        return job

    def list(self, limit: int = 20) -> Sequence[ExamInfo]:
        """The newest first. One that `grade` or `classify` made is called after its first job."""
        with self._connection.transaction() as session:
            return info.newest(session, limit)

    def show(self, name: str) -> ExamDetails:
        with self._exam(name) as (session, exam):
            return info.details(session, exam)

    def delete(self, name: str) -> Sequence[str]:
        """Returns the named or used versions that still hold its words."""
        with self._exam(name) as (session, exam):
            return deletion.remove(session, exam.id)

    def _record(self, name: str, batch: MarkBatch) -> Recorded:
        with self._exam(name) as (session, exam):
            recorded = marks.record(session, exam.id, batch)
        self.learnt(name)
        return recorded

    def _id(self, name: str) -> int:
        with self._exam(name) as (_, exam):
            return exam.id

    @contextmanager
    def _exam(self, name: str) -> Iterator[tuple[Session, Exam]]:
        with self._connection.transaction() as session:
            yield session, info.find(session, name)
