"""The connection to Postgres, and the state of its schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, cast

import psycopg
from sqlalchemy import create_engine, func, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from fewmark_shared.errors import InputError, ServerError

REVISION = "0007"
"""The newest migration. Named here so that a command need not import Alembic to check it."""

_MIGRATION_LOCK = 0x6665_776D
# So that a server which vanishes without a word is given up within a minute.
_TIMEOUTS: dict[str, Any] = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}
# By the start of the SQLSTATE: a lost connection, a deadlock, a timeout, a shutdown, a standby.
_PASSING = ("08", "40", "25P03", "55P03", "57", "25006")


class UnreachableError(ServerError):
    """The connection failed or was lost, which is no fault of the work: it can be tried again."""


class SchemaError(ServerError):
    """The tables are not those of this release."""


class Database:
    def __init__(self, url: str, *, idle_seconds: float = 0) -> None:
        """`idle_seconds` ends a transaction that stalls, so a frozen process holds no lock."""
        try:
            address = make_url(url).set(drivername="postgresql+psycopg")
        except (ArgumentError, ValueError):
            raise InputError("FEWMARK_DATABASE_URL is not a postgresql:// URL") from None
        self._name = address.set(drivername="postgresql", query={}).render_as_string()
        # Plans are made for tables loaded a moment ago, where compiling them only costs time, and
        # where one that was made for any exam or question reads all the rows to find a few.
        options = "-c jit=off -c plan_cache_mode=force_custom_plan"
        options += f" -c idle_in_transaction_session_timeout={idle_seconds * 1000:.0f}"
        options = " ".join([options, *address.normalized_query.get("options", ())])
        self.engine = create_engine(
            address,
            connect_args=_TIMEOUTS | {"options": options},
            hide_parameters=True,
            pool_pre_ping=True,
            json_serializer=lambda encoded: encoded,
            json_deserializer=lambda encoded: encoded,
        )

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        try:
            with Session(self.engine, expire_on_commit=False) as session, session.begin():
                yield session
        except (DBAPIError, psycopg.Error) as error:
            fault = error.orig if isinstance(error, DBAPIError) else error
            cause = str(fault).strip().partition("\n")[0]
            if isinstance(fault, psycopg.errors.DiskFull):
                raise ServerError(f"the database's disk is full: {cause}") from None
            state = getattr(fault, "sqlstate", None)
            if state.startswith(_PASSING) if state else isinstance(fault, psycopg.OperationalError):
                raise UnreachableError(f"cannot reach Postgres at {self._name}: {cause}") from None
            if isinstance(fault, psycopg.OperationalError | psycopg.errors.InsufficientPrivilege):
                raise ServerError(f"Postgres at {self._name} refused: {cause}") from None
            raise

    def connect(self) -> psycopg.Connection[Any]:
        """A connection outside the pool and outside any transaction, for LISTEN."""
        _, settings = self.engine.dialect.create_connect_args(self.engine.url)
        return psycopg.connect(**{**settings, **_TIMEOUTS}, autocommit=True)

    def revision(self) -> str | None:
        with self.transaction() as session:
            if session.scalar(select(func.to_regclass("alembic_version"))) is None:
                return None
            found: str | None = session.scalar(text("SELECT version_num FROM alembic_version"))
            return found

    def check_schema(self) -> None:
        if (found := self.revision()) != REVISION:
            refuse_newer(found)
            raise SchemaError(
                f"the database's schema is {found or 'missing'}, and this fewmark needs "
                f"{REVISION}: run `fewmark migrate`"
            )

    def migrate(self) -> None:
        if (found := self.revision()) != REVISION:
            refuse_newer(found)
            with self.transaction() as session:
                upgrade(session, REVISION)

    def close(self) -> None:
        self.engine.dispose()


def refuse_newer(revision: str | None) -> None:
    if revision is not None and revision > REVISION:
        raise SchemaError(
            f"the data has schema {revision}, from a later fewmark than this one, "
            f"which has {REVISION}: upgrade fewmark"
        )


def upgrade(session: Session, revision: str) -> None:
    from alembic import command, config  # Slow to import, and seldom needed.

    session.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    settings = config.Config(attributes={"connection": session.connection()})
    folder = str(files("fewmark_migrations"))
    settings.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(settings, revision)


def driver(session: Session) -> psycopg.Connection[Any]:
    """The session's own psycopg connection, for COPY and for bulk statements."""
    return cast(psycopg.Connection[Any], session.connection().connection.driver_connection)
