"""Each student's marks and comments, as a page to print or send.

A page is made from that student's rows alone. It has no key, no marker's name, no reason that cites
another's answer, and no guess for an answer that is still to be reviewed.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import Struct
from sqlalchemy.orm import Session

from fewmark.exams.browsing import students
from fewmark.exams.browsing.identity import Identity, identity_of
from fewmark.exams.browsing.students import Rows, Total
from fewmark.jobs import reading
from fewmark.reports import standalone
from fewmark.reports.words import Words
from fewmark.results import RowOutcome
from fewmark_shared.errors import InputError
from fewmark_shared.explanations import explain
from fewmark_shared.language import Language
from fewmark_shared.records import Subject
from fewmark_shared.tables import Exam, Input, Job

STYLE = standalone.Style.read("feedback.css")
_LONGEST_FILE_NAME = 60


class _Answer(Struct, frozen=True):
    """`score` is None until it has been reviewed."""

    question: Subject
    text: str
    score: float | None = None
    points: tuple[tuple[str, float, float], ...] = ()
    comment: str = ""
    reasons: str = ""


class _Sheet(Struct, frozen=True):
    student: Identity
    attempts: list[tuple[Total, list[_Answer]]]


class Feedback:
    def __init__(self, session: Session, job: Job, language: Language) -> None:
        if job.kind != "grade":
            raise InputError("feedback is on answers, and this exam has texts", code="no_students")
        self._session, self._job, self._language = session, job, language
        self._exam = session.get_one(Exam, job.exam_id).name
        self._columns = session.get_one(Input, job.input_id).columns
        self._questions = reading.subjects(session, job)
        self._template = standalone.environment().get_template("feedback.html")

    def of_student(self, position: int) -> str:
        """For the student who wrote this answer."""
        sheet = self._sheet(students.with_answer(self._session, self._job, position))
        return "".join(self._page([sheet], sheet.student.name or sheet.student.id))

    def write_all(self, path: Path) -> None:
        """A zip file has a page for each student. A page has them all, a new sheet for each."""
        if path.suffix == ".zip":
            with ZipFile(path, "w", ZIP_DEFLATED) as archive:
                taken: set[str] = set()
                for sheet in self._sheets():
                    page = "".join(self._page([sheet], sheet.student.name or sheet.student.id))
                    archive.writestr(_file_name(sheet.student, taken), page)
        else:
            with path.open("w", encoding="utf-8") as file:
                file.writelines(self._page(self._sheets(), ""))

    def _sheets(self) -> Iterator[_Sheet]:
        rows = None
        for rows in students.every(self._session, self._job):
            yield self._sheet(rows)
        if rows is None:
            raise _no_student()

    def _sheet(self, rows: Rows) -> _Sheet:
        if not (student := identity_of(rows[min(rows)].row, self._columns)):
            raise _no_student()
        attempts = [
            (total, [self._answer(o) for o in rows.values() if o.row.attempt == total.attempt])
            for total in students.totals(rows, self._questions)
        ]
        return _Sheet(student, attempts)

    def _answer(self, outcome: RowOutcome) -> _Answer:
        question, text = self._questions[outcome.row.subject_id], outcome.row.text.text
        if outcome.status == "review":
            return _Answer(question, text)
        by_point = zip(question.points, (outcome.row.human or outcome.result).points, strict=False)
        points = tuple((p.name, mark, p.max_score) for p, mark in by_point if mark is not None)
        # The machine's reasons are not those of a person who marked the answer.
        evidence = outcome.result.evidence if outcome.status == "auto" else ()
        reasons = explain(evidence, self._language, for_student=True)
        return _Answer(question, text, outcome.score, points, outcome.comment, reasons)

    def _page(self, sheets: Iterable[_Sheet], whose: str) -> Iterator[str]:
        say = Words(self._language, of_labels=False)
        return self._template.generate(
            say=say, style=STYLE, exam=self._exam, whose=whose, sheets=sheets
        )


def _no_student() -> InputError:
    return InputError("feedback needs a column that says whose each answer is", code="no_students")


def _file_name(student: Identity, taken: set[str]) -> str:
    """No two are alike, even on a disk that ignores case."""
    whose = " ".join(dict.fromkeys(filter(None, (student.id, student.name))))
    name = re.sub(r"[^\w @.()-]", "_", whose).strip(". ")[:_LONGEST_FILE_NAME] or "_"
    while name.casefold() in taken:
        name = f"{name} ({len(taken) + 1})"
    taken.add(name.casefold())
    return f"{name}.html"
