"""Set up an exam: upload a file, see and mend how it is understood, and start."""

from itertools import count
from typing import Annotated

from fastapi import Form, UploadFile
from msgspec import Struct
from pydantic import Field
from sqlalchemy import select

from fewmark.exams import info
from fewmark.exams.info import ExamInfo
from fewmark.web import uploads
from fewmark.web.api.routing import ApiRouter, Body, Line, Prose
from fewmark.web.context import Creator, Db, Fewmark, Learn
from fewmark.web.setup import drafts, preview
from fewmark.web.setup.preview import Preview
from fewmark_shared.methods import ModelKind
from fewmark_shared.tables import Draft, Exam

router = ApiRouter("setting up")

Key = Annotated[
    list[dict[Line, Prose]], Field(description="The rows of a file of questions or labels.")
]
Share = Annotated[float, Field(ge=0, le=1)]
Threshold = Annotated[float, Field(ge=0, description="By how many marks two may differ.")]


class NewDraft(Struct, frozen=True):
    id: int


class Mending(Body):
    """What is left out stays as it is."""

    columns: dict[Line, Line] | None = None
    encoding: Line | None = None
    key: Key | None = None


class NewExam(Body):
    draft: int
    name: Line
    max_error: Share | None = None
    double_marking: Share = 0
    threshold: Threshold = 0
    multi_label: bool = False
    judge: Annotated[Line | None, Field(description="It is sent the answers or texts.")] = None


@router.post("/drafts")
def upload(
    session: Db,
    user: Creator,
    rows: UploadFile,
    key: UploadFile | None = None,
    kind: Annotated[ModelKind, Form()] = "grading",
    encoding: Annotated[Line, Form(description="Of the rows, if a guess would be wrong.")] = "",
    key_encoding: Annotated[Line, Form()] = "",
) -> NewDraft:
    """`rows` are answers or texts, and `key` their questions or labels. It is kept for a day."""
    draft = Draft(user_id=user.id, kind=kind, file_name=uploads.name_of(rows))
    draft.data, draft.encoding = rows.file.read(), encoding
    if key:
        with uploads.saved(key, key_encoding) as source:
            drafts.add_key(draft, source)
    session.add(draft)
    session.flush()
    return NewDraft(draft.id)


@router.get("/drafts/{draft}")
def show_draft(draft: int, session: Db, user: Creator) -> Preview:
    return preview.of(session, drafts.find(session, user, draft))


@router.patch("/drafts/{draft}")
def mend_draft(draft: int, body: Mending, session: Db, user: Creator) -> None:
    found = drafts.find(session, user, draft)
    for name, value in body.model_dump(exclude_none=True).items():
        setattr(found, name, value)


@router.delete("/drafts/{draft}")
def discard_draft(draft: int, session: Db, user: Creator) -> None:
    session.delete(drafts.find(session, user, draft))


@router.post("/exams")
def create_exam(
    body: NewExam, session: Db, user: Creator, client: Fewmark, learn: Learn
) -> ExamInfo:
    """It returns once the first job is queued. Spaces in the name become hyphens."""
    draft = drafts.find(session, user, body.draft)
    exam = drafts.make_exam(
        session,
        draft,
        client.connection.settings.chunk_scale,
        body.model_dump(include={"max_error", "multi_label", "judge"}),
        exam="-".join(body.name.split()),
        threshold=body.threshold,
        double_marking=body.double_marking,
    )
    session.delete(draft)
    learn(exam.id)
    return info.describe(session, exam)


@router.post("/demo")
def create_demo(session: Db, user: Creator, client: Fewmark, learn: Learn) -> ExamInfo:
    """A new copy of the bundled exam."""
    taken = set(session.scalars(select(Exam.name).where(Exam.name.startswith("demo"))))
    name = next(n for i in count(1) if (n := f"demo-{i}".removesuffix("-1")) not in taken)
    scale = client.connection.settings.chunk_scale
    exam = drafts.make_exam(session, drafts.of_demo(user), scale, {}, exam=name)
    learn(exam.id)
    return info.describe(session, exam)
