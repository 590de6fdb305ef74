"""The machine's results: one for each version and distinct text."""

from collections.abc import Mapping
from typing import Any

import msgspec
from sqlalchemy import BigInteger, ColumnElement, ScalarSelect, SQLColumnExpression, cast, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import InstrumentedAttribute, Session
from sqlalchemy.sql.expression import Grouping

from fewmark_shared.records import Result
from fewmark_shared.store import inputs
from fewmark_shared.store.database import driver
from fewmark_shared.tables import Part, StoredResult

_INSERT = """
    INSERT INTO results (version_id, key, review, result)
    SELECT %s, key, review, result::json
    FROM unnest(%b::bytea[], %b::bool[], %b::text[]) AS given (key, review, result)
    ON CONFLICT DO NOTHING
"""


def save(session: Session, version_id: int, results: Mapping[bytes, Result]) -> None:
    """The first write wins. Keys go in order, so two jobs that share texts cannot deadlock."""
    if keys := sorted(results):
        reviews = [results[key].review for key in keys]
        encoded = [msgspec.json.encode(results[key]).decode() for key in keys]
        driver(session).execute(_INSERT, (version_id, keys, reviews, encoded))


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
    if (key := ("holders", version_id, input_id)) not in session.info:
        session.info[key] = _holders(session, version_id, input_id)
    if not (holders := session.info[key]):
        return version_id
    holder: ColumnElement[int] = Grouping(cast(holders, ARRAY(BigInteger)))[subject + 1]
    return holder


def _holders(session: Session, version_id: int, input_id: int) -> list[int]:
    """By subject; empty if it kept no part. They never change, so a session asks only once."""
    kept = select(Part.subject_id, Part.kept_from).where(Part.version_id == version_id)
    origins = dict(session.execute(kept.where(Part.kept_from.is_not(None))).all())
    subjects = inputs.subjects(session, input_id) if origins else ()
    return [origins.get(each.subject.id) or version_id for each in subjects]
