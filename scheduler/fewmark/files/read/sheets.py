"""Read answers or texts that stand one to a row, and join the sheets of a marking workbook."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from fewmark.files.cells import quoted
from fewmark.files.formats import Source
from fewmark.files.headers import ABSENT, REVIEW, TEXTS, Schema
from fewmark.files.read.human import HumanColumn, MarkReader
from fewmark.files.read.ids import Ids, answer_id, checked_id
from fewmark.files.read.tables import Record, Table, only, tables_in
from fewmark_shared.records import Human, HumanLabel, HumanMark, LabelSet, Question, Row, Text

LISTED = "a table with one answer a row"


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


@dataclass(frozen=True)
class _TableRows:
    returned: bool
    columns: tuple[str, ...]
    rows: Iterator[tuple[Record, Row]]
    states_scope: bool = False


def read_texts(source: Source, labels: LabelSet, columns: Mapping[str, str] = {}) -> Sheet:
    schema = TEXTS.choosing(columns)
    tables = tables_in(source, schema.rate)
    return _sheet(
        tables, lambda table: _texts(table, schema, labels), "a table with one text a row"
    )


def read_listed(tables: Sequence[Table], schema: Schema, questions: Sequence[Question]) -> Sheet:
    return _sheet(tables, lambda table: _answers(table, schema, questions), LISTED)


def _answers(table: Table, schema: Schema, questions: Sequence[Question]) -> _TableRows:
    decided = HumanColumn(table, schema, "score")
    at, marks = decided.at, MarkReader(table, decided)
    others = table.others({*at.values(), *marks.columns}, schema.aliases)
    by_id = {question.id: question for question in questions}

    def rows() -> Iterator[tuple[Record, Row]]:
        ids, passing = Ids(), list(others.values())
        for position, record in enumerate(table, 1):
            cells = record.cells
            question = by_id.get(record.filled(at["question_id"]))
            if question is None:
                cause = f"{quoted(cells[at['question_id']])} is not in the questions file"
                raise record.error(at["question_id"], cause)
            student, attempt = checked_id(record, at["student_id"]), cells[at["attempt"]]
            row_id = ids.given(record, at["answer_id"]) or ids.made(
                answer_id(student, question.id, attempt) if student else f"a{position}", position
            )
            text, human = Text(cells[at["answer"]]), marks.read(record, question)
            passed = tuple([cells[i] for i in passing])
            yield record, Row(row_id, question.id, text, human, student, attempt, passed)

    return _TableRows(decided.returned, tuple(others), rows(), at["this_student_only"] != ABSENT)


def _texts(table: Table, schema: Schema, labels: LabelSet) -> _TableRows:
    decided = HumanColumn(table, schema, "label")
    at = decided.at
    others = table.others(set(at.values()), schema.aliases)
    # In a result file `entity` and `concept` are the machine's findings.
    entity, concept = (at["input_" * decided.returned + name] for name in ("entity", "concept"))
    names = {label.name.casefold(): label.name for label in labels.labels}
    names |= {label.name: label.name for label in labels.labels}

    def label_in(text: str) -> str:
        name = names.get(text) or names.get(text.casefold())
        if name is None:
            raise ValueError(f"{quoted(text)} is not in the labels file")
        return name

    def rows() -> Iterator[tuple[Record, Row]]:
        ids, passing = Ids(), list(others.values())
        for position, record in enumerate(table, 1):
            cells, label = record.cells, decided.read(record, label_in)
            row_id = ids.given(record, at["id"]) or ids.made(f"t{position}", position)
            text = Text(cells[at["text"]], cells[entity], cells[concept])
            human = None if label is None else HumanLabel(label)
            yield record, Row(row_id, "", text, human, cells=tuple([cells[i] for i in passing]))

    return _TableRows(decided.returned, tuple(others), rows())


def _sheet(tables: Sequence[Table], read: Callable[[Table], _TableRows], layout: str) -> Sheet:
    """Only a marking workbook may have two sheets of rows: all of them, and those to review."""
    whole, *rest = map(read, sorted(tables, key=lambda t: t.grid.name.endswith(f"'{REVIEW}'")))
    if len(rest) == 1 and whole.returned and rest[0].returned:
        return Sheet(
            "a fewmark workbook", whole.columns, _joined(whole, rest[0]), whole.states_scope
        )
    layout = only(tables).grid.described("a fewmark result file" if whole.returned else layout)
    return Sheet(layout, whole.columns, (row for _, row in whole.rows), whole.states_scope)


def _joined(whole: _TableRows, review: _TableRows) -> Iterator[Row]:
    reviewed = {row.id: (record, row, row.human) for record, row in review.rows if row.human}
    for record, row in whole.rows:
        if row.id in reviewed:
            other_record, other, human = reviewed.pop(row.id)
            same_text = (row.subject_id, row.text.text) == (other.subject_id, other.text.text)
            if not same_text or (row.human and not _agree(row.human, human)):
                there = f"{other_record.table.grid.name}, row {other_record.row}"
                what = "is marked differently" if same_text else "has another text"
                raise record.error(ABSENT, f"{quoted(row.id)} {what} in {there}")
            row = replace(row, human=_merged(row.human or human, human))
        yield row
    for _, row, _ in reviewed.values():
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
