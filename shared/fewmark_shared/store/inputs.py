"""An exam's rows, and each revision's subjects and distinct texts.

Queries here look rows up by subquery instead of joining: the planner has no statistics on an
input that was loaded a moment ago, and a join planned for one row is quadratic on a million.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Integer,
    ScalarSelect,
    SQLColumnExpression,
    String,
    any_,
    case,
    cast,
    delete,
    event,
    func,
    insert,
    literal,
    select,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import QueryContext, Session

from fewmark_shared.digests import stable_json
from fewmark_shared.language import HAN, Language, language_of
from fewmark_shared.records import Row, Subject, Text
from fewmark_shared.store.database import driver
from fewmark_shared.tables import Decision, Exam, Input, InputRow, InputSubject, Item

_TEXTS_TO_TELL_LANGUAGE = 20
_ROWS_TO_ANALYSE = 50_000
"""A planner that has not seen an exam takes it for one row, and reads it all to find a few."""
_WORD = re.compile(rf"(?<![\\A-Za-z])[A-Za-z]{{4}}|[{HAN}]")


@event.listens_for(Input, "load")
def _remember(stored: Input, context: QueryContext) -> None:
    """A session forgets what nothing refers to, and most of a job's queries start from this row."""
    context.session.info["input", stored.id] = stored


def key_of(subject_id: str, text: Text) -> bytes:
    """Stored results are found by this hash, so it must never change."""
    seen = "\0".join((subject_id, text.text, text.entity, text.concept))
    return hashlib.blake2b(seen.encode(), digest_size=16).digest()


def load(
    session: Session,
    stored: Input,
    subjects: Sequence[Subject],
    rows: Iterable[Row],
    before: Input | None = None,
) -> None:
    """Store a revision, with the rows that it adds to the one `before`, as they stream past.

    Human marks and labels become decisions. Subjects keep their positions in every revision.
    """
    session.add(stored)
    session.flush()
    first = total = before.total if before else 0
    digest = hashlib.sha256((before.digest.encode() if before else b"") + stable_json(subjects))
    position_of = {subject.id: position for position, subject in enumerate(subjects)}
    openings: dict[int, list[str]] = defaultdict(list)
    names, exam_id = "exam_id, position, id, subject, key, size, row", stored.exam_id
    with driver(session).cursor().copy(f"COPY rows ({names}) FROM STDIN (FORMAT BINARY)") as copy:
        # The binary form of json is its text, so the encoded bytes can go as they are.
        copy.set_types(["int8", "int4", "text", "int4", "bytea", "int4", "bytea"])
        for total, row in enumerate(rows, first + 1):
            subject, encoded = position_of[row.subject_id], stable_json(row)
            key, size = key_of(row.subject_id, row.text), len(row.text.text.encode())
            copy.write_row((exam_id, total - 1, row.id, subject, key, size, encoded))
            digest.update(encoded)
            if len(openings[subject]) < _TEXTS_TO_TELL_LANGUAGE:
                openings[subject].append(row.text.text)
    stored.total, stored.digest = total, digest.hexdigest()
    if total - first >= _ROWS_TO_ANALYSE:
        session.execute(text("ANALYZE (SKIP_LOCKED) rows (exam_id, position, subject)"))
    _note_decisions(session, stored, first)
    _number_items(session, stored)
    known = _languages(session, before) if before else {}
    languages = [_language(each, openings[i], known.get(i)) for i, each in enumerate(subjects)]
    _describe_subjects(session, stored.id, subjects, languages)


def latest(session: Session, exam_id: int) -> Input:
    newest = select(Input).where(Input.exam_id == exam_id).order_by(Input.id.desc())
    return session.scalars(newest.limit(1)).one()


def subjects(session: Session, input_id: int, among: range | None = None) -> Sequence[InputSubject]:
    found = select(InputSubject).where(InputSubject.input_id == input_id)
    if among is not None:
        found = found.where(InputSubject.position.between(among.start, among.stop - 1))
    return session.scalars(found.order_by(InputSubject.position)).all()


def items_of(subject: InputSubject) -> ColumnElement[bool]:
    last = subject.first_item + subject.items - 1
    return (Item.input_id == subject.input_id) & Item.number.between(subject.first_item, last)


def row_at(
    exam_id: int, position: SQLColumnExpression[int], column: Any = InputRow.row
) -> ScalarSelect[Any]:
    """A column of the row at a position that the outer query supplies."""
    found = select(column).where(InputRow.exam_id == exam_id, InputRow.position == position)
    return found.scalar_subquery()


def with_ids(exam_id: int, ids: Iterable[str]) -> ColumnElement[bool]:
    return (InputRow.exam_id == exam_id) & (InputRow.id == any_(cast(list(ids), ARRAY(String))))


def at_positions(positions: Iterable[int], column: Any = InputRow.position) -> ColumnElement[bool]:
    """As one array, since a statement takes only so many parameters."""
    among: ColumnElement[bool] = column == any_(cast(list(positions), ARRAY(Integer)))
    return among


def double_marked(exam: Exam) -> ColumnElement[bool]:
    """Whether an `InputRow` is in the exam's share, which the golden ratio spreads evenly."""
    turn = cast(InputRow.position, BigInteger) * 618_034 % 1_000_000
    return turn < round(exam.double_marking * 1_000_000)


def delete_exam(session: Session, exam_id: int) -> None:
    revisions = session.scalars(select(Input.id).where(Input.exam_id == exam_id)).all()
    session.execute(delete(Item).where(Item.input_id.in_(revisions)))
    for table in (InputRow, Decision):
        session.execute(delete(table).where(table.exam_id == exam_id))
    session.execute(delete(Exam).where(Exam.id == exam_id))


def _note_decisions(session: Session, stored: Input, first: int) -> None:
    """Each is its row's first mark, so there is nothing to settle, and one statement does it."""
    exam = session.get_one(Exam, stored.exam_id)
    human = InputRow.row.op("->")(literal("human", literal_execute=True))
    columns = {
        "exam_id": InputRow.exam_id,
        "input_id": literal(stored.id),
        "position": InputRow.position,
        "subject": InputRow.subject,
        "source": literal(stored.name),
        "number": literal(1),
        "act": literal("mark"),
        "marker": func.coalesce(human.op("->>")(literal("marker", literal_execute=True)), ""),
        "given": human.label("given"),
        "counting": func.json_build_array(1),
        "human": human.label("human"),
        "awaits": case((double_marked(exam), "second")),
    }
    judged = select(*columns.values()).where(
        InputRow.exam_id == exam.id, InputRow.position >= first, func.json_typeof(human) == "object"
    )
    session.execute(insert(Decision).from_select(list(columns), judged))


def _number_items(session: Session, stored: Input) -> None:
    same = (InputRow.subject, InputRow.key, InputRow.size)
    number = func.row_number().over(order_by=same) - 1
    distinct = select(literal(stored.id), *same, number, func.min(InputRow.position), func.count())
    names = ["input_id", "subject", "key", "size", "number", "position", "rows"]
    query = distinct.where(InputRow.exam_id == stored.exam_id).group_by(*same)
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


def _languages(session: Session, stored: Input) -> dict[int, Language]:
    return {each.position: each.language for each in subjects(session, stored.id) if each.rows}


def _language(subject: Subject, texts: Sequence[str], known: Language | None) -> Language:
    """The question's own language or, where it has no words, that of its first texts."""
    own = [subject.text, *subject.references]
    return language_of(own) if any(map(_WORD.search, own)) else known or language_of(texts)
