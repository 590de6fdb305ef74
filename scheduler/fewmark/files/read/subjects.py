"""Read what rows are judged against: questions, labels and knowledge."""

import dataclasses
import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from fewmark.files import limits
from fewmark.files.cells import number_in, quoted
from fewmark.files.formats import Source
from fewmark.files.headers import KNOWLEDGE, LABELS, QUESTIONS, SUMMARY, Schema, key
from fewmark.files.read.ids import checked_id
from fewmark.files.read.tables import Record, Table, only, tables_in
from fewmark_shared.language import HAN
from fewmark_shared.records import (
    BETWEEN_LABELS,
    NO_LABEL,
    Label,
    LabelSet,
    Point,
    Question,
    Tolerance,
)

_OTHER_REFERENCE = re.compile(r"(?:reference(?:answer)?|参考答案|标准答案)(\d+)")
_BETWEEN_WORDS = re.compile(rf"[,;|，；、\n]|(?<=[{HAN}])\s+(?=[{HAN}])")


def read_questions(source: Source) -> tuple[Question, ...]:
    table, at = _open(source, QUESTIONS)
    references = _reference_columns(table, at)
    rows: dict[str, list[Record]] = {}
    for record in table:
        is_sum = key(record.filled(at["question_id"])) in SUMMARY
        if is_sum and not any(record.cells[i] for i in (at["question"], *references)):
            continue
        rows.setdefault(checked_id(record, at["question_id"]), []).append(record)
        if len(rows) > limits.QUESTIONS:
            raise table.error(f"over the limit of {limits.QUESTIONS:,} questions")
    if not rows:
        raise table.error("there are no questions")
    return tuple(_question(name, records, at, references) for name, records in rows.items())


def read_labels(source: Source, *, multi_label: bool = False) -> LabelSet:
    table, at = _open(source, LABELS)
    labels: dict[str, Label] = {}
    for record in table:
        name = record.filled(at["label"])
        if name == NO_LABEL:
            continue  # It is always offered, and a workbook's Labels sheet lists it.
        if multi_label and BETWEEN_LABELS in name:
            cause = f"{quoted(name)} holds a {BETWEEN_LABELS}, which parts a text's labels"
            raise record.error(at["label"], cause)
        if name in labels:
            raise record.error(at["label"], f"{quoted(name)} is listed twice")
        words = map(str.strip, _BETWEEN_WORDS.split(record.cells[at["words"]]))
        distinct = tuple(dict.fromkeys(filter(None, words)))
        labels[name] = Label(name, distinct, record.cells[at["description"]])
        if len(labels) > limits.LABELS:
            raise table.error(f"over the limit of {limits.LABELS:,} labels")
    if len(labels) < 2:
        raise table.error("at least two labels are needed")
    return LabelSet(tuple(labels.values()), multi_label=multi_label)


def read_knowledge(source: Source) -> Iterator[tuple[str, str]]:
    """Each entity with a concept of it. The header is checked now, the rows as they stream."""
    table, at = _open(source, KNOWLEDGE)
    return ((record.filled(at["entity"]), record.filled(at["concept"])) for record in table)


def read_unchecked(source: Source, schema: Schema) -> list[dict[str, str]]:
    """A file of questions or labels under our own headers, for a person to complete or mend."""
    table = only(tables_in(source, schema.rate))
    at = table.locate(dataclasses.replace(schema, required=schema.required[:1]))
    if "reference" in at:
        others = _reference_columns(table, at)[1:]
        at |= {f"reference_{number}": place for number, place in enumerate(others, 2)}
    return [{name: record.cells[place] for name, place in at.items()} for record in table]


def _reference_columns(table: Table, at: Mapping[str, int]) -> list[int]:
    numbered = {
        i: int(found[1])
        for i, name in enumerate(table.header)
        if i != at["reference"] and (found := _OTHER_REFERENCE.fullmatch(key(name)))
    }
    return [at["reference"], *sorted(numbered, key=numbered.__getitem__)]


def _open(source: Source, schema: Schema) -> tuple[Table, dict[str, int]]:
    table = only(tables_in(source, schema.rate))
    return table, table.locate(schema)


def _question(
    question_id: str, records: list[Record], at: Mapping[str, int], references: list[int]
) -> Question:
    points: dict[str, Point] = {}
    for number, record in enumerate(records, 1):
        point = _point(record, at, references)
        if len(records) > 1 and not point.name:
            point = replace(point, name=str(number))
        if key(point.name) in points:
            cause = f"question {quoted(question_id)} has the point {quoted(point.name)} twice"
            raise record.error(at["point"], cause)
        points[key(point.name)] = point
    texts = dict.fromkeys(record.cells[at["question"]] for record in records)
    return Question(question_id, "\n".join(filter(None, texts)), tuple(points.values()))


def _point(record: Record, at: Mapping[str, int], references: list[int]) -> Point:
    max_score = record.number(at["max_score"])
    if max_score <= 0:
        raise record.error(at["max_score"], "the maximum must be above 0")
    step = record.number(at["step"]) if record.cells[at["step"]] else None
    if step is not None and not 0 < step <= max_score:
        raise record.error(at["step"], "the step must be above 0, and at most the maximum")
    right = tuple(dict.fromkeys(record.cells[i] for i in references if record.cells[i]))
    tolerance = _tolerance(record, at["tolerance"])
    return Point(record.cells[at["point"]], right, max_score, step, tolerance)


def _tolerance(record: Record, column: int) -> Tolerance | None:
    text = record.cells[column]
    if not text:
        return None
    relative = text.endswith(("%", "％"))
    try:
        amount = number_in(text.strip("±%％ "))
    except ValueError as error:
        raise record.error(column, f"{error}. A tolerance is such as 0.01 or 1%") from None
    if amount < 0:
        raise record.error(column, "a tolerance cannot be negative")
    return Tolerance(amount / 100 if relative else amount, relative)
