"""A key as the rows of a file of questions or labels, which is how people edit it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from msgspec import Struct

from fewmark import files
from fewmark.reports import keys
from fewmark_shared.errors import InputError
from fewmark_shared.explanations import plain
from fewmark_shared.key_descriptions import KeyDescription
from fewmark_shared.methods import ModelKind
from fewmark_shared.records import LabelSet, Point, Question, Subject

KeyRow = dict[str, str]

_PLACE = re.compile(rf"^{files.name_of(())}(, row \d+)?[,:] ")


class KeyEntry(Struct, frozen=True):
    """The rows of one question, or of all the labels, and how they are read, if they can be."""

    rows: list[KeyRow]
    understood: KeyDescription | None = None
    problem: str | None = None


def read(rows: Sequence[KeyRow], kind: ModelKind, multi_label: bool = False) -> Sequence[Subject]:
    if not rows:
        raise InputError("the key is empty", code="empty_key")
    if kind == "grading":
        return [question for own in _by_question(rows) for question in _read_question(own)]
    with _without_place(""):
        return [files.read_labels(rows, multi_label=multi_label)]


def entries(rows: Sequence[KeyRow], kind: ModelKind) -> list[KeyEntry]:
    if kind != "grading":
        found = _attempt(rows, kind)
        return [KeyEntry(list(rows), problem=found if isinstance(found, str) else None)]
    attempts = [(own, _attempt(own, kind)) for own in _by_question(rows)]
    sound = (q for _, found in attempts for q in found if isinstance(q, Question))
    described = iter(_described(tuple(sound)))
    return [
        KeyEntry(own, problem=found) if isinstance(found, str) else KeyEntry(own, next(described))
        for own, found in attempts
    ]


def rows_of(subjects: Sequence[Subject]) -> list[KeyRow]:
    if isinstance(labels := subjects[0], LabelSet):
        return [
            {"label": each.name, "words": ", ".join(each.words), "description": each.description}
            for each in labels.labels
        ]
    return [
        {"question_id": question.id, "question": "" if i else question.text} | _point_row(point)
        for question in subjects
        for i, point in enumerate(question.points)
    ]


def _point_row(point: Point) -> KeyRow:
    first, *others = point.references or [""]
    tolerance = ""
    if within := point.tolerance:
        tolerance = f"{plain(within.amount * 100)}%" if within.relative else plain(within.amount)
    return {
        "point": point.name,
        "reference": first,
        "max_score": plain(point.max_score),
        "step": plain(point.step) if point.step else "",
        "tolerance": tolerance,
    } | {f"reference_{number}": text for number, text in enumerate(others, 2)}


def _by_question(rows: Sequence[KeyRow]) -> list[list[KeyRow]]:
    grouped: dict[str, list[KeyRow]] = {}
    for row in rows:
        grouped.setdefault(row.get("question_id", "").strip(), []).append(row)
    return list(grouped.values())


def _read_question(rows: Sequence[KeyRow]) -> Sequence[Question]:
    with _without_place(f"question {rows[0].get('question_id', '')!r}, "):
        return files.read_questions(rows)


def _attempt(rows: Sequence[KeyRow], kind: ModelKind) -> Sequence[Subject] | str:
    try:
        return read(rows, kind)
    except InputError as error:
        return str(error)


@contextmanager
def _without_place(instead: str) -> Iterator[None]:
    """A form has no row numbers."""
    try:
        yield
    except InputError as error:
        raise InputError(instead + _PLACE.sub("", str(error))) from None


@lru_cache(maxsize=16)
def _described(questions: tuple[Question, ...]) -> list[KeyDescription]:
    """It takes a process of its own, and a page is shown again for each change to its columns."""
    return keys.describe(questions) if questions else []
