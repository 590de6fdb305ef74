"""Read a file for people's marks or labels alone. A row's id and its mark are enough."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fewmark.files.answers import read_rows
from fewmark.files.cells import quoted
from fewmark.files.formats import Source
from fewmark.files.headers import ABSENT, ANSWERS, TEXTS, Schema, key
from fewmark.files.read.human import HumanColumn, MarkReader, label_among
from fewmark.files.read.ids import checked_id
from fewmark.files.read.tables import Record, Table, only, tables_in
from fewmark.results import Stamp
from fewmark_shared.records import Human, HumanLabel, LabelSet, Question, Row, Subject

SubjectIds = Callable[[], Mapping[str, str]]
"""Looks up, for each stored row's id, its subject's."""


class SheetMark(NamedTuple):
    """With no `human`, the stamp's mark was emptied. `row` is None if only its id is given."""

    row_id: str
    human: Human | None
    stamp: Stamp | None
    row: Row | None = None


@dataclass(frozen=True)
class MarkSheet:
    marks: list[SheetMark]
    states_scope: bool
    returned: bool
    keys_shown: Mapping[str, str] = field(default_factory=dict)
    """By row id, what stands under `reference`."""
    unmatched: str = ""
    is_export: bool = False


def read_marks(
    source: Source, subjects: Sequence[Subject], columns: Mapping[str, str], subject_ids: SubjectIds
) -> MarkSheet:
    """Rows given in place of a file must be a list: they are read twice."""
    is_texts = isinstance(subjects[0], LabelSet)
    full, id_column = (TEXTS, "id") if is_texts else (ANSWERS, "answer_id")
    schema = replace(full.choosing(columns, [s.id for s in subjects]), required=(id_column,))
    tables = tables_in(source, schema.rate)
    found = schema.candidates(tables[0].header)
    # An export may have a column of response ids, but not under our name for it.
    is_ours = is_texts or id_column in columns or key(id_column) in map(key, tables[0].header)
    if found[id_column] and is_ours and not all(found[name] for name in full.required):
        return _by_id(only(tables), schema, subjects, subject_ids())
    sheet = read_rows(source, subjects, columns, of_marks=True)
    stamps = sheet.notes.stamps
    stamped = [(row, stamps.get(row.id)) for row in sheet.rows if row.human or row.id in stamps]
    if sheet.edits:
        raise sheet.edits[0]
    marks = [SheetMark(r.id, r.human, stamp, r) for r, stamp in (*stamped, *sheet.notes.further)]
    keys_shown = {}
    if "reference" in sheet.columns:
        at = sheet.columns.index("reference")
        keys_shown = {row.id: row.cells[at] for row, _ in stamped}
    return MarkSheet(
        marks, sheet.states_scope, sheet.returned, keys_shown, sheet.unmatched, sheet.is_export
    )


def shown_marks(path: Source, *, of_texts: bool) -> Iterator[tuple[str, str, str]]:
    """Of a result file as it was written: each human mark's row id and text, and the version."""
    names = ("id", "human_label") if of_texts else ("answer_id", "human_score")
    schema = Schema((*names, "model_version"), dict.fromkeys((*names, "model_version"), ""))
    for table in tables_in(path, schema.rate):
        found = [places[0] for places in schema.candidates(table.header).values() if places]
        for record in table if len(found) == len(schema.required) else ():
            row_id, mark, version = (record.cells[i] for i in found)
            if mark:
                yield row_id, mark, version


def _by_id(
    table: Table, schema: Schema, subjects: Sequence[Subject], subject_ids: Mapping[str, str]
) -> MarkSheet:
    (id_column,), by_id = schema.required, {subject.id: subject for subject in subjects}
    entry = "label" if id_column == "id" else "score"
    decided = HumanColumn(table, schema, entry)
    read, at = _reader(table, decided, subjects[0]), decided.at[id_column]
    marks = []
    for record in table:
        if (subject_id := subject_ids.get(checked_id(record, at))) is None:
            raise record.error(at, f"the exam has no row with id {quoted(record.cells[at])}")
        human, stamp = read(record, by_id[subject_id]), decided.stamp(record)
        if human or (stamp and stamp.value is not None):
            marks.append(SheetMark(record.cells[at], human, stamp))
    if not marks and decided.entries == {ABSENT}:
        raise table.lacks(f"no column {quoted(entry)}", "name_column", name=entry)
    states_scope = decided.at.get("this_student_only", ABSENT) != ABSENT
    return MarkSheet(marks, states_scope, decided.returned)


def _reader(
    table: Table, decided: HumanColumn, first: Subject
) -> Callable[[Record, Any], Human | None]:
    if isinstance(first, Question):
        return MarkReader(table, decided).read
    label_in = label_among(first)

    def read(record: Record, _: object) -> Human | None:
        label = decided.read(record, label_in)
        return None if label is None else HumanLabel(label)

    return read
