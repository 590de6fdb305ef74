"""An input's subjects, its rows, and the distinct texts among them.

Queries here look rows up by subquery instead of joining: the planner has no statistics on an
input that was loaded a moment ago, and a join planned for one row is quadratic on a million.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from sqlalchemy import ScalarSelect, SQLColumnExpression, delete, func, insert, literal, select
from sqlalchemy.orm import Session

from fewmark_shared.language import HAN, Language, language_of
from fewmark_shared.records import Row, Subject, Text
from fewmark_shared.store.database import driver
from fewmark_shared.tables import Decision, Input, InputRow, InputSubject, Item

_TEXTS_TO_TELL_LANGUAGE = 20
_WORD = re.compile(rf"(?<![\\A-Za-z])[A-Za-z]{{4}}|[{HAN}]")


def key_of(subject_id: str, text: Text) -> bytes:
    """Stored results are found by this hash, so it must never change."""
    seen = "\0".join((subject_id, text.text, text.entity, text.concept))
    return hashlib.blake2b(seen.encode(), digest_size=16).digest()


def load(session: Session, stored: Input, subjects: Sequence[Subject], rows: Iterable[Row]) -> None:
    """Store a new input's rows as they stream past. Human marks and labels become decisions."""
    session.add(stored)
    session.flush()
    input_id, total = stored.id, 0
    digest = hashlib.sha256(msgspec.json.encode(subjects))
    position_of = {subject.id: position for position, subject in enumerate(subjects)}
    openings: dict[int, list[str]] = defaultdict(list)
    names = "input_id, position, id, subject, key, size, row"
    with driver(session).cursor().copy(f"COPY rows ({names}) FROM STDIN (FORMAT BINARY)") as copy:
        # The binary form of json is its text, so the encoded bytes can go as they are.
        copy.set_types(["int8", "int4", "text", "int4", "bytea", "int4", "bytea"])
        for total, row in enumerate(rows, 1):
            subject, encoded = position_of[row.subject_id], msgspec.json.encode(row)
            key, size = key_of(row.subject_id, row.text), len(row.text.text.encode())
            copy.write_row((input_id, total - 1, row.id, subject, key, size, encoded))
            digest.update(encoded)
            if len(openings[subject]) < _TEXTS_TO_TELL_LANGUAGE:
                openings[subject].append(row.text.text)
    stored.total, stored.digest = total, digest.hexdigest()
    _note_decisions(session, stored)
    _number_items(session, input_id)
    languages = [_language(subject, openings[i]) for i, subject in enumerate(subjects)]
    _describe_subjects(session, input_id, subjects, languages)


def subjects(
    session: Session, input_id: int, among: range = range(2**31 - 1)
) -> Sequence[InputSubject]:
    found = select(InputSubject).where(
        InputSubject.input_id == input_id,
        InputSubject.position.between(among.start, among.stop - 1),
    )
    return session.scalars(found.order_by(InputSubject.position)).all()


def row_at(
    input_id: int, position: SQLColumnExpression[int], column: Any = InputRow.row
) -> ScalarSelect[Any]:
    """A column of the row at a position that the outer query supplies."""
    found = select(column).where(InputRow.input_id == input_id, InputRow.position == position)
    return found.scalar_subquery()


def delete_input(session: Session, input_id: int) -> None:
    for table in (InputRow, Item, Decision):
        session.execute(delete(table).where(table.input_id == input_id))
    session.execute(delete(Input).where(Input.id == input_id))


def _note_decisions(session: Session, stored: Input) -> None:
    human = InputRow.row.op("->")(literal("human", literal_execute=True))
    judged = select(
        InputRow.input_id, InputRow.position, InputRow.subject, human, literal(stored.name)
    ).where(InputRow.input_id == stored.id, func.json_typeof(human) == "object")
    names = ["input_id", "position", "subject", "human", "source"]
    session.execute(insert(Decision).from_select(names, judged))


def _number_items(session: Session, input_id: int) -> None:
    same = (InputRow.input_id, InputRow.subject, InputRow.key, InputRow.size)
    number = func.row_number().over(order_by=same) - 1
    distinct = select(*same, number, func.min(InputRow.position), func.count())
    names = ["input_id", "subject", "key", "size", "number", "position", "rows"]
    query = distinct.where(InputRow.input_id == input_id).group_by(*same)
    session.execute(insert(Item).from_select(names, query))


def _describe_subjects(
    session: Session, input_id: int, subjects: Sequence[Subject], languages: Sequence[Language]
) -> None:
    names = ("first_item", "items", "rows", "size")
    extent = (func.min(Item.number), func.count(), func.sum(Item.rows), func.sum(Item.size))
    query = select(Item.subject, *extent).where(Item.input_id == input_id).group_by(Item.subject)
    extents = {position: rest for position, *rest in session.execute(query)}
    described = [
        {"input_id": input_id, "position": i, "subject": subject, "language": languages[i]}
        | dict(zip(names, extents.get(i, (0, 0, 0, 0)), strict=True))
        for i, subject in enumerate(subjects)
    ]
    session.execute(insert(InputSubject), described)


def _language(subject: Subject, texts: Sequence[str]) -> Language:
    """The question's own language or, where it has no words, that of the texts."""
    own = [subject.text, *subject.references]
    return language_of(own if any(map(_WORD.search, own)) else texts)
