"""Submit plain jobs from uploaded files.

Nothing here names a pretrained model, since such a name is a path or an address to fetch from. A
job gets another encoder from a stored version that has it, given as `model` or `base`.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Annotated, Any

from fastapi import Form, UploadFile
from pydantic import Field, Json
from sqlalchemy.orm import Session
from starlette import datastructures

from fewmark import files
from fewmark.client import Client, inputs
from fewmark.exams import creation
from fewmark.jobs import info
from fewmark.jobs.info import JobInfo
from fewmark.web import uploads
from fewmark.web.api.routing import ApiRouter, Body, Line
from fewmark.web.context import Admin, Db, Fewmark
from fewmark_shared.errors import InputError
from fewmark_shared.records import Subject
from fewmark_shared.tables import JobKind

router = ApiRouter("jobs")

_Stored = Annotated[Line | None, Field(description="A stored version: name, name:3 or name@alias.")]
_UPLOADS = Form(media_type="multipart/form-data")


class _Learning(Body):
    """The settings are those of the command line."""

    base: _Stored = None
    marks: UploadFile | None = None
    columns: Annotated[
        Json[dict[Line, Line]] | None, Field(description='As JSON: {"answer": "Response"}.')
    ] = None
    encoding: Annotated[Line, Field(description="Of the files that are not UTF-8.")] = ""
    priority: int | None = None
    method: Line | None = None
    judge: Annotated[Line | None, Field(description="One that `judges add` has named.")] = None
    judge_limit: int | None = None
    max_error: float | None = None
    seed: int | None = None
    full: bool | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    lora_rank: int | None = None


class _OfTexts(_Learning):
    labels: UploadFile | None = None
    knowledge: UploadFile | None = None
    multi_label: bool = False


class Grading(_Learning):
    questions: UploadFile
    answers: UploadFile
    model: _Stored = None


class Classifying(_OfTexts):
    texts: UploadFile
    model: _Stored = None


class Training(_OfTexts):
    name: Line
    questions: UploadFile | None = None
    answers: UploadFile | None = None
    texts: UploadFile | None = None


@router.post("/jobs/grade")
def submit_grading(
    form: Annotated[Grading, _UPLOADS], _: Admin, session: Db, client: Fewmark
) -> JobInfo:
    """Mark every answer. It returns once the job is queued."""
    return _submit(session, client, "grade", form)


@router.post("/jobs/classify")
def submit_classifying(
    form: Annotated[Classifying, _UPLOADS], _: Admin, session: Db, client: Fewmark
) -> JobInfo:
    """Label every text. A stored version knows its labels."""
    return _submit(session, client, "classify", form)


@router.post("/jobs/train")
def submit_training(
    form: Annotated[Training, _UPLOADS], _: Admin, session: Db, client: Fewmark
) -> JobInfo:
    """Make the next version of `name`: from questions and answers, or from texts and labels."""
    of_answers = form.questions and form.answers and not (form.texts or form.labels)
    of_texts = form.texts and not (form.questions or form.answers)
    if not (of_answers or of_texts):
        raise InputError("train on questions and answers, or on texts and labels")
    return _submit(session, client, "train", form)


def _submit(session: Session, client: Client, kind: JobKind, form: _Learning) -> JobInfo:
    given: Any = {name: value for name, value in form if value is not None}
    encoding = given.pop("encoding")
    with ExitStack() as opened:
        saved = {
            name: opened.enter_context(uploads.saved(value))
            for name, value in given.items()
            if isinstance(value, datastructures.UploadFile)
        }
        given |= files.together(saved, encoding or None)
        fields = {name: given.pop(name, None) for name in ("model", "name")}
        if "questions" in given:
            subjects: Sequence[Subject] = files.read_questions(given.pop("questions"))
        else:
            subjects = inputs.label_set(
                client.connection, given.pop("labels", None), fields["model"], given
            )
        rows = given.pop("answers", None) or given.pop("texts")
        given["marks"] = inputs.sheets(given.get("marks"))
        request = inputs.job_request(rows, subjects, given, kind=kind, **fields)
        client.connection.expect_work()
        job = creation.create(session, request, client.connection.settings.chunk_scale)
    return info.describe(session, info.find(session, job))
