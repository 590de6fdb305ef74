"""What the tables are made of."""

from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal

import msgspec
from sqlalchemy import (
    BigInteger,
    DateTime,
    Dialect,
    ForeignKey,
    MetaData,
    Text,
    TypeDecorator,
    func,
)
from sqlalchemy.dialects.postgresql import JSON
from sqlalchemy.orm import DeclarativeBase, mapped_column


class Typed(TypeDecorator[Any]):
    """A JSON column that holds one type of record. The engine passes JSON through as bytes."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def __init__(self, holds: Any) -> None:
        super().__init__()
        self.holds = holds

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        return None if value is None else msgspec.json.encode(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else _decoder(self.holds).decode(value)


_decoder = cache(msgspec.json.Decoder)

Serial = Annotated[int, mapped_column(BigInteger, primary_key=True)]
Now = Annotated[datetime, mapped_column(server_default=func.now())]


def part_of(table: str, *, key: bool = True) -> Any:
    """A reference to the row that owns this one, and takes it along when deleted."""
    owner = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return mapped_column(BigInteger, owner, primary_key=key, index=not key)


def bulk_part() -> Any:
    """The same without a foreign key, whose check would double the time to load a row."""
    return mapped_column(BigInteger, primary_key=True)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {str: Text, Literal: Text, datetime: DateTime(timezone=True)}  # noqa: RUF012
