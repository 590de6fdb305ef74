"""Turn the files and options that a caller gives into the plain records that jobs take."""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypedDict, TypeVar, cast

from fewmark import files
from fewmark.connection import Connection
from fewmark.exams.marks import GivenMark, MarkBatch
from fewmark.exams.requests import JobRequest
from fewmark.exams.scripts import LateRows
from fewmark.files import Source, SubjectIds
from fewmark.files.read.tables import MissingColumnError
from fewmark.results import Stamp
from fewmark_shared.digests import stable_json
from fewmark_shared.errors import InputError
from fewmark_shared.records import Human, LabelSet, Row, Subject
from fewmark_shared.store import versions

_P = ParamSpec("_P")
_R = TypeVar("_R")
_FILES = {"questions", "answers", "texts", "questions_or_texts", "labels", "marks", "knowledge"}


class JobOptions(TypedDict, total=False):
    """What every job takes, as docs/reference/commands.md describes. None is the same as absent."""

    base: str | None
    marks: Source | Sequence[Source] | None
    columns: Mapping[str, str]
    priority: int
    key: str | None
    detach: bool
    multi_label: bool | None
    judge: str | None
    judge_limit: int | None
    method: str | None
    encoder: str | os.PathLike[str] | None
    lm: str | os.PathLike[str] | None
    trust_remote_code: bool | None
    knowledge: Source | None
    max_error: float | None
    seed: int | None
    full: bool | None
    epochs: int | None
    learning_rate: float | None
    lora_rank: int | None
    markup: bool | None
    template: str | None
    concept_template: str | None


def reads_files(method: Callable[_P, _R]) -> Callable[_P, _R]:
    """The encodings of the files that it is given are guessed together."""
    names = list(inspect.signature(method).parameters)

    @wraps(method)
    def reading(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        given = dict(zip(names, args, strict=False)) | kwargs
        read = files.together({name: given[name] for name in given if name in _FILES})
        placed: Any = [read.get(name, arg) for name, arg in zip(names, args, strict=False)]
        placed += args[len(names) :]
        named: Any = {name: read.get(name, value) for name, value in kwargs.items()}
        return method(*placed, **named)

    return reading


def job_request(
    source: Source, subjects: Sequence[Subject], options: Mapping[str, Any], **fields: Any
) -> JobRequest:
    """`options["marks"]` is a list of sheets. Their rows, and the source's, are read on demand."""
    settings = {name: value for name, value in options.items() if value is not None}
    of_job = settings.keys() & {"base", "priority", "key", "judge_limit"}
    fields |= {name: settings.pop(name) for name in of_job}
    columns, further = settings.pop("columns", {}), settings.pop("marks", ())
    if settings.pop("multi_label", False) and not isinstance(subjects[0], LabelSet):
        raise InputError("the setting multi_label is for texts, not for answers")
    sheet = files.read_rows(source, subjects, columns)
    if "knowledge" in settings:
        settings["knowledge"] = files.read_knowledge(settings["knowledge"])
    fields |= {"source": files.name_of(source), "layout": sheet.layout, "columns": sheet.columns}
    fields["size"] = sheet.size
    subject_ids: dict[str, str] = {}

    def rows() -> Iterator[Row]:
        for row in sheet.rows:
            if further:
                subject_ids[row.id] = row.subject_id
            yield row

    def marks() -> Iterator[MarkBatch]:
        given = [_given(row.id, row.human, None, row) for row, _ in sheet.notes.further]
        yield MarkBatch(files.name_of(source), given, sheet.states_scope)
        yield from (
            _further_marks(each, subjects, columns, lambda: subject_ids) for each in further
        )

    return JobRequest(subjects=subjects, rows=rows(), marks=marks(), settings=settings, **fields)


def label_set(
    connection: Connection, labels: Source | None, model: str | None, options: JobOptions
) -> Sequence[Subject]:
    """What is not given is the stored version's, or the base's."""
    stored = None
    if name := model or options.get("base"):
        with connection.transaction() as session:
            version = versions.find(session, name, "classification")
            stored = cast(LabelSet, versions.parts(session, version.id)[""].subject)
    multi_label = options.get("multi_label") or bool(stored and stored.multi_label)
    if labels is None:
        if stored is None:
            raise InputError("texts need their labels", "give_labels")
        if stored.multi_label == multi_label:
            return [stored]
        raise InputError(f"{name} gives a text one label, so name its labels", "give_labels")
    return [files.read_labels(labels, multi_label=multi_label)]


def late_rows(source: Source, subjects: Sequence[Subject], columns: Mapping[str, str]) -> LateRows:
    sheet = files.read_rows(source, subjects, columns)
    rows = list(sheet.rows)
    return LateRows(
        source=files.name_of(source),
        rows=rows,
        layout=sheet.layout,
        columns=sheet.columns,
        numbered=sheet.numbered,
        further=[row for row, _ in sheet.notes.further],
    )


def mark_batch(
    source: Source, subjects: Sequence[Subject], columns: Mapping[str, str], ids: SubjectIds
) -> MarkBatch:
    listed = source if isinstance(source, str | os.PathLike) else list(source)
    sheet = files.read_marks(listed, subjects, columns, ids)
    marks = [_given(*mark) for mark in sheet.marks]
    # Jobs are stored with this digest, so what it makes of a sheet must never change.
    whole = {mark.row_id: mark.row or mark.human for mark in sheet.marks}
    content = whole if len(whole) == len(marks) else marks
    digest = hashlib.sha256(stable_json(content)).hexdigest()
    return MarkBatch(
        files.name_of(source),
        marks,
        sheet.states_scope,
        sheet.returned,
        digest=digest,
        keys_shown=sheet.keys_shown,
        unmatched=sheet.unmatched,
        is_export=sheet.is_export,
    )


def sheets(marks: Any) -> list[Source]:
    """One sheet or several, each a path or rows. Rows are listed, as they may be read twice."""
    if isinstance(marks, str | os.PathLike):
        return [marks]
    given = [] if marks is None else list(marks)
    if given and isinstance(given[0], Mapping):
        return [given]
    return [each if isinstance(each, str | os.PathLike) else list(each) for each in given]


def later_rows(source: Source, subjects: Sequence[Subject], columns: Mapping[str, str]) -> LateRows:
    """`columns` were chosen for an earlier file. This one may lack some, such as that of marks."""
    try:
        return late_rows(source, subjects, columns)
    except MissingColumnError as error:
        if (name := error.column) not in columns:
            raise
    return later_rows(source, subjects, {k: v for k, v in columns.items() if k != name})


def later_marks(
    source: Source, subjects: Sequence[Subject], columns: Mapping[str, str], ids: SubjectIds
) -> MarkBatch:
    """The sheet may have the user's own headers, or ours if we wrote it."""
    try:
        return mark_batch(source, subjects, columns, ids)
    except InputError as first:
        try:
            return mark_batch(source, subjects, {}, ids)
        except MissingColumnError:
            raise first from None


def _further_marks(
    source: Source, subjects: Sequence[Subject], columns: Mapping[str, str], ids: SubjectIds
) -> MarkBatch:
    batch = later_marks(source, subjects, columns, ids)
    if not batch.marks:
        raise InputError(f"{batch.source} holds no mark or label of a person's: was it saved?")
    return batch


def _given(row_id: str, human: Human | None, stamp: Stamp | None, row: Row | None) -> GivenMark:
    return GivenMark(row_id, human, (row.subject_id, row.text.text) if row else None, stamp)
