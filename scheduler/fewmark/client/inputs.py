"""Turn the files and options that a caller gives into the plain records that jobs take."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from fewmark import files
from fewmark.files import Sheet, Source
from fewmark.jobs.marks import GivenMark, MarkBatch
from fewmark.jobs.requests import JobRequest
from fewmark_shared.errors import InputError
from fewmark_shared.records import Subject


class JobOptions(TypedDict, total=False):
    """What every job takes, as docs/reference.md describes. None is the same as absent."""

    base: str | None
    marks: Source | Sequence[Source] | None
    columns: Mapping[str, str]
    priority: int
    key: str | None
    detach: bool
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


def job_request(
    source: Source, subjects: Sequence[Subject], options: Mapping[str, Any], **fields: Any
) -> JobRequest:
    """`options["marks"]` is a list of sheets. Their rows, and the source's, are read on demand."""
    settings = {name: value for name, value in options.items() if value is not None}
    fields |= {name: settings.pop(name) for name in ("base", "priority", "key") if name in settings}
    columns, further = settings.pop("columns", {}), settings.pop("marks", ())
    sheet = files.read_rows(source, subjects, columns)
    if "knowledge" in settings:
        settings["knowledge"] = files.read_knowledge(settings["knowledge"])
    fields |= {"source": files.name_of(source), "layout": sheet.layout, "columns": sheet.columns}
    marks = (_further_marks(each, subjects, columns) for each in further)
    return JobRequest(subjects=subjects, rows=sheet.rows, marks=marks, settings=settings, **fields)


def mark_batch(source: Source, sheet: Sheet) -> MarkBatch:
    marks = [GivenMark(r.id, r.human, (r.subject_id, r.text.text)) for r in sheet.rows if r.human]
    if sheet.edits:
        raise sheet.edits[0]
    return MarkBatch(files.name_of(source), marks, sheet.states_scope)


def sheets(marks: Any) -> list[Source]:
    """One sheet or several, each a path or rows. Rows are listed, as they may be read twice."""
    if isinstance(marks, str | os.PathLike):
        return [marks]
    given = [] if marks is None else list(marks)
    if given and isinstance(given[0], Mapping):
        return [given]
    return [each if isinstance(each, str | os.PathLike) else list(each) for each in given]


def _further_marks(
    source: Source, subjects: Sequence[Subject], columns: Mapping[str, str]
) -> MarkBatch:
    """The sheet may have the user's own headers, or ours if we wrote it."""
    try:
        sheet = files.read_rows(source, subjects, columns)
    except InputError:
        sheet = files.read_rows(source, subjects, {})
    if not (batch := mark_batch(source, sheet)).marks:
        raise InputError(f"{batch.source} holds no mark or label of a person's: was it saved?")
    return batch
