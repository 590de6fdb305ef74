"""Whose a row is."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, Text, func

from fewmark.files import headers
from fewmark_shared.language import language_of
from fewmark_shared.records import Row


class Identity(Struct, frozen=True):
    """`name` and `group`, such as a class, are empty unless the input has columns for them."""

    id: str
    name: str
    group: str


def identity_of(row: Row, columns: Sequence[str]) -> Identity | None:
    def cell(wanted: frozenset[str]) -> str:
        place = headers.place_of(wanted, columns)
        return "" if place == headers.ABSENT else row.cells[place]

    if not row.student_id:
        return None
    given, family = cell(headers.GIVEN_NAME), cell(headers.FAMILY_NAME)
    joined = family + given if language_of([given, family]) == "zh" else f"{given} {family}"
    return Identity(row.student_id, cell(headers.NAME) or joined.strip(), cell(headers.SECTION))


def personal_places(columns: Sequence[str]) -> list[int]:
    return [i for i, name in enumerate(columns) if headers.key(name) in headers.PERSONAL]


def field(record: Any, *path: str) -> ColumnElement[str]:
    """A field of a JSON column, as text."""
    return func.json_extract_path_text(record, *path, type_=Text)
