"""An upload is kept as a draft while its columns and key are mended, and then becomes an exam."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy.orm import Session

from fewmark import demo, files
from fewmark.client.inputs import job_request
from fewmark.exams import creation
from fewmark.files import Source, TextFile, limits
from fewmark.files.headers import LABELS, QUESTIONS, SUMMARY, TEXTS, key
from fewmark.files.read.subjects import read_unchecked
from fewmark.files.read.tables import tables_in
from fewmark.web import uploads
from fewmark.web.setup import key_table
from fewmark.web.setup.key_table import KeyRow
from fewmark_shared.errors import InputError, NotFoundError
from fewmark_shared.methods import ModelKind
from fewmark_shared.records import BETWEEN_LABELS, NO_LABEL
from fewmark_shared.tables import Draft, Exam, Job, JobKind, Member, User


def key_in(source: Source, kind: ModelKind) -> list[KeyRow]:
    if kind != "grading":
        return read_unchecked(source, LABELS)
    rows = read_unchecked(source, QUESTIONS)
    return [row for row in rows if row["reference"] or key(row["question_id"]) not in SUMMARY]


def of_demo(user: User) -> Draft:
    with TemporaryDirectory() as folder:
        questions, answers = demo.copy_to(Path(folder))
        return Draft(
            user_id=user.id,
            kind="grading",
            file_name=answers.name,
            data=answers.read_bytes(),
            encoding="",
            columns={},
            key=key_in(questions, "grading"),
        )


def find(session: Session, user: User, draft_id: int) -> Draft:
    if (draft := session.get(Draft, draft_id)) and draft.user_id == user.id:
        return draft
    raise NotFoundError(f"you have no draft {draft_id}", code="no_draft")


@contextmanager
def opened(draft: Draft) -> Iterator[TextFile]:
    with uploads.on_disk(draft.file_name, BytesIO(draft.data), draft.encoding) as path:
        yield path


def add_key(draft: Draft, source: TextFile) -> None:
    with opened(draft) as rows:
        draft.key = key_in(files.together({"key": source, "rows": rows})["key"], draft.kind)


def key_of(draft: Draft, source: Source) -> list[KeyRow]:
    """Until one is given, it is as much as the upload itself says."""
    if draft.key is not None:
        return draft.key
    with TemporaryDirectory() as folder, suppress(InputError):  # Reading its rows says why.
        if draft.kind != "grading":
            return _labels_in(source, draft.columns)
        files.write_questions_template(template := Path(folder, "key.csv"), source, draft.columns)
        return key_in(template, draft.kind)
    return []


def make_exam(
    session: Session,
    draft: Draft,
    chunk_scale: float,
    options: Mapping[str, Any],
    **fields: Any,
) -> Exam:
    """Its maker leads it. `options` are a job's, and `fields` those of a `JobRequest`."""
    kind: JobKind = "grade" if draft.kind == "grading" else "classify"
    with opened(draft) as source:
        is_multi = bool(options.get("multi_label"))
        subjects = key_table.read(key_of(draft, source), draft.kind, is_multi)
        given = {**options, "columns": draft.columns}
        request = job_request(source, subjects, given, kind=kind, **fields)
        job = session.get_one(Job, creation.create(session, request, chunk_scale))
    session.add(Member(exam_id=job.exam_id, user_id=draft.user_id, role="lead"))
    exam = session.get_one(Exam, job.exam_id)
    exam.columns = dict(draft.columns)
    return exam


def _labels_in(source: Source, columns: Mapping[str, str]) -> list[KeyRow]:
    schema = TEXTS.choosing(columns)
    table = tables_in(source, schema.rate)[0]
    at = table.locate(schema)["label"]
    given = (name.strip() for row in table for name in row.cells[at].split(BETWEEN_LABELS))
    names = [name for name in dict.fromkeys(given) if name not in ("", NO_LABEL)]
    return [{"label": name} for name in names[: limits.LABELS]]
