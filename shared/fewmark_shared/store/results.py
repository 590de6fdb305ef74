"""The machine's results: one for each version and distinct text."""

from collections.abc import Mapping
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, ScalarSelect, SQLColumnExpression, select
from sqlalchemy.dialects.postgresql import array
from sqlalchemy.orm import InstrumentedAttribute, Session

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
    kept = select(Part.subject_id, Part.kept_from).where(Part.version_id == version_id)
    origins = dict(session.execute(kept.where(Part.kept_from.is_not(None))).all())
    if not origins:
        return version_id
    holders = [origins.get(s.subject.id, version_id) for s in inputs.subjects(session, input_id)]
    holder: ColumnElement[int] = array(holders)[subject + 1]
    return holder
