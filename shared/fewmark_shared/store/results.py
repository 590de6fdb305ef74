"""The machine's results: one for each version and distinct text."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    ScalarSelect,
    Select,
    SQLColumnExpression,
    Text,
    cast,
    delete,
    func,
    literal_column,
    select,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import InstrumentedAttribute, Session
from sqlalchemy.sql.expression import Grouping

from fewmark_shared.language import Language
from fewmark_shared.records import Result
from fewmark_shared.store.database import driver
from fewmark_shared.tables import InputSubject, Item, Part, StoredResult

_INSERT = """
    INSERT INTO results (version_id, key, review, result, rank)
    SELECT %s, key, review, result::json, array_position(%b::bytea[], key)
    FROM unnest(%b::bytea[], %b::bool[], %b::text[]) AS given (key, review, result)
    ON CONFLICT DO NOTHING
"""


class Source(NamedTuple):
    """Of one subject's results: the version that holds them, and whether a network took part."""

    subject_id: str
    language: Language
    holder: int
    is_modelled: bool


def save(
    session: Session, version_id: int, results: Mapping[bytes, Result], picks: Sequence[bytes] = ()
) -> None:
    """The first write wins. Keys go in order, so two jobs that share texts cannot deadlock."""
    if keys := sorted(results):
        reviews = [results[key].review for key in keys]
        encoded = [msgspec.json.encode(results[key]).decode() for key in keys]
        driver(session).execute(_INSERT, (version_id, list(picks), keys, reviews, encoded))


def remove(session: Session, version_id: int, keys: Select[bytes]) -> None:
    """Each is looked up by itself. Given them all, a planner that has not seen the version may
    compare each key with each of its results."""
    place: ColumnElement[Any] = literal_column("ctid")
    places = select(of(version_id, (wanted := keys.subquery()).c[0], place)).select_from(wanted)
    doomed = delete(StoredResult).where(place == func.any(func.array(places.scalar_subquery())))
    session.execute(doomed.execution_options(synchronize_session=False))


def missing(session: Session, version_id: int, input_id: int) -> ColumnElement[bool]:
    """Whether an `Item` is one of this input's, and has no result under this version yet."""
    holder = stored_under(session, version_id, input_id, Item.subject)
    return (Item.input_id == input_id) & of(holder, Item.key, StoredResult.review).is_(None)


def of(
    stored_under: int | ColumnElement[int],
    key: SQLColumnExpression[bytes],
    column: Any = StoredResult.result,
) -> ScalarSelect[Any]:
    """A column of the result for a key that the outer query supplies; or null."""
    found = select(column).where(StoredResult.version_id == stored_under, StoredResult.key == key)
    return found.scalar_subquery()


def stored_under(
    session: Session, version_id: int, input_id: int, subject: InstrumentedAttribute[int]
) -> int | ColumnElement[int]:
    """The version that holds this one's results, for a subject that the outer query supplies.

    A part that a version kept brings its results with it, so that none has to be copied.
    """
    holders = [each.holder for each in sources(session, version_id, input_id)]
    if set(holders) <= {version_id}:
        return version_id
    holder: ColumnElement[int] = Grouping(cast(holders, ARRAY(BigInteger)))[subject + 1]
    return holder


def sources(session: Session, version_id: int, input_id: int) -> Sequence[Source]:
    """By the subjects' positions. A session asks only once."""
    if (key := ("sources", version_id, input_id)) not in session.info:
        name = func.json_extract_path_text(InputSubject.subject, "id", type_=Text)
        own = (Part.version_id == version_id) & (Part.subject_id == name)
        holder = func.coalesce(Part.kept_from, version_id)
        is_modelled = func.coalesce(func.json_array_length(Part.pretrained), 0) > 0
        found = select(name, InputSubject.language, holder, is_modelled).outerjoin(Part, own)
        found = found.where(InputSubject.input_id == input_id).order_by(InputSubject.position)
        session.info[key] = [*map(Source._make, session.execute(found).all())]
    known: list[Source] = session.info[key]
    return known
