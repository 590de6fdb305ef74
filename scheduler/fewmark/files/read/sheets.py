"""Read answers or texts that stand one to a row, and join the sheets of a marking workbook."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from fewmark.files.cells import quoted
from fewmark.files.formats import Source
from fewmark.files.headers import (
    ABSENT,
    CHECKSUM,
    EMAIL,
    NAME,
    TEXTS,
    Schema,
    place_of,
)
from fewmark.files.read.edits import Edits, check_other_sheets, is_review
from fewmark.files.read.human import HumanColumn, MarkReader, label_among
from fewmark.files.read.ids import Ids, answer_id, checked_id
from fewmark.files.read.students import Students, best_column
from fewmark.files.read.tables import Record, Table, only, tables_in
from fewmark.results import EXPORT_SCORE, Stamp
from fewmark_shared.errors import InputError
from fewmark_shared.records import Human, HumanLabel, HumanMark, LabelSet, Question, Row, Text

LISTED = "a table with one answer a row"


@dataclass(frozen=True)
class Notes:
    """What a sheet says of its marks that its rows cannot hold. It fills as they are read."""

    stamps: dict[str, Stamp] = field(default_factory=dict)
    """By id, for the rows that have or had a person's mark."""
    further: list[tuple[Row, Stamp | None]] = field(default_factory=list)
    """Rows that are there again, with another marker's mark."""

    def take(self, row: Row, stamp: Stamp | None, is_repeat: bool) -> None:
        if not row.human and (stamp is None or stamp.value is None):
            return
        if is_repeat:
            self.further.append((row, stamp))
        elif stamp:
            self.stamps[row.id] = stamp


@dataclass(frozen=True)
class Sheet:
    layout: str
    """Which layout was recognised, in words for the user."""
    columns: tuple[str, ...]
    """The names of the columns that pass through, in the order of each row's `cells`."""
    rows: Iterator[Row]
    """One pass, which raises InputError at the first bad row."""
    states_scope: bool = False
    """It has the column `this_student_only`. A sheet without it does not say no."""
    edits: Sequence[InputError] = ()
    """Once `rows` is spent: any edit that is lost on a caller who takes only the marks."""
    notes: Notes = field(default_factory=Notes)
    returned: bool = False
    """It is a result file of fewmark's."""
    numbered: bool = False
    """Its rows' ids are only their places in it."""
    size: int = 0
    """About how many rows it will give, or 0 if only reading them would tell."""
    unmatched: str = ""
    """The part of `layout` that names questions with no column, and columns with no question."""
    is_export: bool = False
    """It has a student a row."""


@dataclass(frozen=True)
class _TableRows:
    returned: bool
    columns: tuple[str, ...]
    rows: Iterator[tuple[Record, Row]]
    edits: Edits
    notes: Notes
    numbered: bool
    states_scope: bool = False


def read_texts(
    source: Source, labels: LabelSet, columns: Mapping[str, str] = {}, schema: Schema = TEXTS
) -> Sheet:
    schema = schema.choosing(columns)
    tables = tables_in(source, schema.rate)
    return _sheet(
        tables, lambda table: _texts(table, schema, labels), "a table with one text a row"
    )


def read_listed(tables: Sequence[Table], schema: Schema, questions: Sequence[Question]) -> Sheet:
    return _sheet(tables, lambda table: _answers(table, schema, questions), LISTED)


def _answers(table: Table, schema: Schema, questions: Sequence[Question]) -> _TableRows:
    decided = HumanColumn(table, schema, "score")
    at, marks = decided.at, MarkReader(table, decided)
    table.require(at["answer"])
    others = table.others({*at.values(), *marks.columns}, schema.aliases)
    by_id = {question.id: question for question in questions}
    inputs = [at[name] for name in ("answer_id", "question_id", "answer", "student_id", "attempt")]
    inputs += [at["max_score"], *others.values()]
    entry = "human_score or comment" if decided.returned else "score or comment"
    records = Edits(table, marks.entries, inputs, entry)
    student_of = _students(table, at, decided.returned)
    shown, notes = others.get(EXPORT_SCORE, ABSENT), Notes()

    def rows() -> Iterator[tuple[Record, Row]]:
        ids, passing = Ids(), list(others.values())
        for position, record in enumerate(records, 1):
            cells = record.cells
            question = by_id.get(record.filled(at["question_id"]))
            if question is None:
                cause = f"{quoted(cells[at['question_id']])} is not in the questions file"
                raise record.error(at["question_id"], cause)
            student, attempt = student_of(record), cells[at["attempt"]]
            text, human = Text(cells[at["answer"]]), marks.read(record, question)
            may_repeat = schema.of_marks or bool(human and human.marker)
            is_repeat = may_repeat and ids.is_repeat(record, at["answer_id"])
            row_id = cells[at["answer_id"]] if is_repeat else ids.given(record, at["answer_id"])
            row_id = row_id or ids.made(
                answer_id(student, question.id, attempt) if student else f"a{position}", position
            )
            passed = tuple([cells[i] for i in passing])
            zero = cells[shown] == "0"
            row = Row(row_id, question.id, text, human, student, attempt, passed, zero)
            notes.take(row, decided.stamp(record), is_repeat)
            if not is_repeat:
                yield record, row

    states_scope = at["this_student_only"] != ABSENT
    numbered = at["answer_id"] == ABSENT and not any(map(student_of, table.preview()))
    return _TableRows(
        decided.returned, tuple(others), rows(), records, notes, numbered, states_scope
    )


def _students(table: Table, at: Mapping[str, int], returned: bool) -> Callable[[Record], str]:
    """Without a student_id, an email or a name says whose a row is, if it tells rows apart."""
    column, preview = at["student_id"], table.preview()
    if returned or at[CHECKSUM] != ABSENT:
        return lambda record: checked_id(record, column)
    if column != ABSENT:
        return _of_every_row(Students(table, column, table), at, preview)
    named = best_column(preview, [*(place_of(k, table.header) for k in (EMAIL, NAME)), ABSENT])
    students = Students(table, named, table)
    distinct = {
        (students.of(r), r.cells[at["question_id"]], r.cells[at["attempt"]]) for r in preview
    }
    if 2 * len(distinct) <= len(preview):
        return lambda record: ""
    return _of_every_row(students, at, preview)


def _of_every_row(
    students: Students, at: Mapping[str, int], preview: Sequence[Record]
) -> Callable[[Record], str]:
    """An answer without its student would be missing from that student's total.

    A marked sample, or a row with an id of its own, need be nobody's.
    """
    if not any(map(students.of, preview)):
        return students.of

    def of(record: Record) -> str:
        student = students.of(record)
        stands_alone = student or record.cells[at["score"]] or record.cells[at["answer_id"]]
        if not stands_alone and students.is_blank(record):
            cause = "the student's cell is empty, or is merged with another"
            raise record.error(at["student_id"], f"{cause}. Fill it in, or write `anonymous`")
        return student

    return of


def _texts(table: Table, schema: Schema, labels: LabelSet) -> _TableRows:
    decided = HumanColumn(table, schema, "label")
    at = decided.at
    table.require(at["text"])
    others = table.others(set(at.values()), schema.aliases)
    # In a result file `entity` and `concept` are the machine's findings.
    entity, concept = (at["input_" * decided.returned + name] for name in ("entity", "concept"))
    inputs = [at["id"], at["text"], entity, concept, *others.values()]
    records = Edits(table, decided.entries, inputs, "human_label" if decided.returned else "label")
    label_in, notes = label_among(labels), Notes()

    def rows() -> Iterator[tuple[Record, Row]]:
        ids, passing = Ids(), list(others.values())
        for position, record in enumerate(records, 1):
            cells, label = record.cells, decided.read(record, label_in)
            is_repeat = schema.of_marks and ids.is_repeat(record, at["id"])
            row_id = cells[at["id"]] if is_repeat else ids.given(record, at["id"])
            row_id = row_id or ids.made(f"t{position}", position)
            text = Text(cells[at["text"]], cells[entity], cells[concept])
            human = None if label is None else HumanLabel(label)
            row = Row(row_id, "", text, human, cells=tuple([cells[i] for i in passing]))
            notes.take(row, decided.stamp(record), is_repeat)
            if not is_repeat:
                yield record, row

    return _TableRows(decided.returned, tuple(others), rows(), records, notes, at["id"] == ABSENT)


def _sheet(tables: Sequence[Table], read: Callable[[Table], _TableRows], layout: str) -> Sheet:
    """Only a marking workbook may have two sheets of rows: all of them, and those to review."""
    check_other_sheets(tables)
    whole, *rest = map(read, sorted(tables, key=is_review))
    if len(rest) == 1 and whole.returned and rest[0].returned:
        layout, rows = "a fewmark workbook", _joined(whole, rest[0])
    else:
        table = only(tables)
        layout = "a fewmark result file" if whole.returned else layout
        # Such a workbook's other sheets are fewmark's own.
        layout = (dataclasses.replace(table, beside=()) if whole.returned else table).described(
            layout
        )
        rows = (row for _, row in whole.rows)
    return Sheet(
        layout,
        whole.columns,
        rows,
        whole.states_scope,
        whole.edits.of_input,
        whole.notes,
        whole.returned,
        whole.numbered,
        tables[0].size,
    )


def _joined(whole: _TableRows, review: _TableRows) -> Iterator[Row]:
    stamps = review.notes.stamps
    reviewed = {
        row.id: (record, row) for record, row in review.rows if row.human or row.id in stamps
    }
    whole.notes.stamps.update(stamps)
    whole.notes.further.extend(review.notes.further)
    for record, row in whole.rows:
        if row.id in reviewed:
            other_record, other = reviewed.pop(row.id)
            shown = stamps[row.id].value if row.id in stamps else None
            edited = [
                each.human for each in (row, other) if (each.human and each.human.value) != shown
            ]
            one, last = (edited or [row.human])[0], (edited or [other.human])[-1]
            same_text = (row.subject_id, row.text.text) == (other.subject_id, other.text.text)
            if not same_text or not (_agree(one, last) if one and last else one == last):
                there = f"{other_record.table.grid.name}, row {other_record.row}"
                what = "is marked differently" if same_text else "has another text"
                raise record.error(ABSENT, f"{quoted(row.id)} {what} in {there}")
            row = replace(row, human=one and last and _merged(one, last))
        yield row
    for _, row in reviewed.values():
        yield replace(row, cells=("",) * len(whole.columns))


def _merged(one: Human, other: Human) -> Human:
    """Of two that agree, with all that either says."""
    fuller = one if one.points else other
    this_student_only = one.this_student_only or other.this_student_only
    if not isinstance(fuller, HumanMark):
        return fuller
    comment = "\n".join(dict.fromkeys(filter(None, (one.comment, other.comment))))
    marker = one.marker or other.marker
    return replace(fuller, marker=marker, this_student_only=this_student_only, comment=comment)


def _agree(one: Human, other: Human) -> bool:
    by_point = not one.points or not other.points or one.points == other.points
    return one.value == other.value and by_point
