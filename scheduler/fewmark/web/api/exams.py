"""Exams as wholes: where one stands, and changes to its key, rows and rules."""

from functools import partial
from typing import Annotated

from fastapi import Form, UploadFile
from msgspec import Struct
from msgspec.structs import replace

from fewmark.accounts import access
from fewmark.client import inputs
from fewmark.exams import deletion, info, keys, learning, marks, missing_labels, progress, scripts
from fewmark.exams.info import ExamDetails, ExamInfo
from fewmark.exams.keys import OldMarks
from fewmark.exams.marks import Recorded
from fewmark.exams.missing_labels import MissingLabel
from fewmark.exams.progress import Progress
from fewmark.exams.scripts import Addition
from fewmark.exams.team.giving import THE_APP
from fewmark.web import uploads
from fewmark.web.api.drafts import Key, Share, Threshold
from fewmark.web.api.routing import ApiRouter, Body, Line, Page, Paging
from fewmark.web.context import Db, Fewmark, Learn, LedExam, Me, MyExam
from fewmark.web.setup import key_table
from fewmark.web.setup.key_table import KeyEntry
from fewmark_shared.records import Label, LabelSet

router = ApiRouter("exams")


class KeyCorrection(Body):
    key: Key
    old_marks: OldMarks | None = None


class Corrected(Struct, frozen=True):
    """The questions that changed, and the ids of the rows that lost a person's mark."""

    questions: tuple[str, ...]
    withdrawn: tuple[str, ...]


class Rules(Body):
    double_marking: Share
    threshold: Threshold


class ErrorLimit(Body):
    max_error: Share


class RequestLimit(Body):
    judge_limit: int | None = None


class NewLabel(Body):
    name: Line
    examples: list[Line]


@router.get("/exams")
def list_exams(session: Db, user: Me, paging: Paging) -> Page[ExamInfo]:
    """The newest first."""
    mine = access.visible_to(user)
    return paging.of(lambda limit, offset: info.newest(session, limit, mine, offset=offset))


@router.get("/exams/{exam}")
def show_exam(session: Db, exam: LedExam) -> ExamDetails:
    return info.details(session, exam)


@router.delete("/exams/{exam}")
def delete_exam(session: Db, exam: LedExam) -> list[str]:
    """Returns the model versions that still hold its words, as they are promoted or in use."""
    return deletion.remove(session, exam.id)


@router.get("/exams/{exam}/progress")
def show_progress(session: Db, mine: MyExam, learn: Learn) -> Progress:
    """What is left of each question that you may mark, and any job that is at work."""
    found = progress.describe(session, mine.exam.id)
    if not found.is_learnt:
        learn(mine.exam.id)
    return replace(found, questions=[q for q in found.questions if mine.may_mark(q.id)])


@router.post("/exams/{exam}/retry")
def retry_learning(session: Db, exam: LedExam, learn: Learn) -> None:
    """Take up the exam's last job again, after it failed or was cancelled."""
    progress.retry(session, exam.id)
    learn(exam.id)


@router.get("/exams/{exam}/key")
def show_key(session: Db, exam: LedExam) -> list[KeyEntry]:
    subjects = info.subjects(session, exam.id)
    return key_table.entries(key_table.rows_of(subjects), subjects[0].kind)


@router.patch("/exams/{exam}/key")
def correct_key(body: KeyCorrection, session: Db, exam: LedExam, learn: Learn) -> Corrected:
    """Questions that are left out stay as they are. Labels are given whole."""
    first = info.subjects(session, exam.id)[0]
    given = key_table.read(body.key, first.kind, isinstance(first, LabelSet) and first.multi_label)
    learn(exam.id)
    return Corrected(*keys.revise(session, exam.id, THE_APP, given, body.old_marks))


@router.post("/exams/{exam}/rows")
def add_rows(
    rows: UploadFile,
    session: Db,
    exam: LedExam,
    learn: Learn,
    encoding: Annotated[Line, Form()] = "",
) -> Addition:
    """Late scripts, or more texts. Rows that the exam already has are passed over."""
    with uploads.saved_as_known(rows, encoding) as source:
        late = inputs.later_rows(source, info.subjects(session, exam.id), exam.columns or {})
    learn(exam.id)
    return scripts.add(session, exam.id, late)


@router.post("/exams/{exam}/sheets")
def hand_in_sheet(
    sheet: UploadFile,
    session: Db,
    exam: LedExam,
    user: Me,
    learn: Learn,
    encoding: Annotated[Line, Form()] = "",
) -> Recorded:
    """Marks from a file, such as an edited workbook. Those that name no marker are yours."""
    subjects = info.subjects(session, exam.id)
    with uploads.saved_as_known(sheet, encoding) as source:
        ids = partial(info.subject_ids, session, exam.id)
        batch = inputs.later_marks(source, subjects, exam.columns or {}, ids)
    learn(exam.id)
    return marks.record(
        session, exam.id, replace(batch, marker=user.name, with_rows=batch.is_export)
    )


@router.put("/exams/{exam}/rules")
def set_rules(body: Rules, session: Db, exam: LedExam) -> None:
    """They hold for the marks that are given from now on."""
    marks.lock(session, exam.id)
    if body.threshold != exam.threshold:
        exam.threshold, exam.scaled_thresholds = body.threshold, {}
    exam.double_marking = body.double_marking


@router.put("/exams/{exam}/max-error")
def allow_error(
    body: ErrorLimit, session: Db, exam: LedExam, client: Fewmark, learn: Learn
) -> None:
    """The share of automatic results that may be wrong. Every question is learnt again."""
    learning.allow_error(session, exam.id, body.max_error, client.connection.settings.chunk_scale)
    learn(exam.id)


@router.post("/exams/{exam}/ask-judge")
def ask_judge(
    body: RequestLimit, session: Db, exam: LedExam, client: Fewmark, learn: Learn
) -> None:
    """Ask for the replies that are missing. A new limit on requests counts from now."""
    learning.ask_judge(session, exam.id, body.judge_limit, client.connection.settings.chunk_scale)
    learn(exam.id)


@router.get("/exams/{exam}/missing-labels")
def list_missing_labels(session: Db, exam: LedExam, paging: Paging) -> Page[MissingLabel]:
    """Groups of like texts that fit none of the labels, the largest first."""
    job = learning.current(session, exam.id)
    return paging.of_all(missing_labels.find(session, job) if job and job.kind != "grade" else ())


@router.post("/exams/{exam}/labels")
def add_label(body: NewLabel, session: Db, exam: LedExam, user: Me, learn: Learn) -> Recorded:
    """List a label, and give it to the texts with these ids."""
    learn(exam.id)
    return missing_labels.add(session, exam.id, Label(body.name), body.examples, user.name)
