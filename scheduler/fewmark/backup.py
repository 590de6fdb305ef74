"""Back the database up as one zip file: a manifest, and each table in Postgres's COPY format.

Unlike `pg_dump`'s, such a file opens under any version of Postgres, and holds no SQL to run.
"""

from pathlib import Path
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
import psycopg
from msgspec import Struct
from psycopg import sql
from sqlalchemy import MetaData, Table, exists, func, inspect, select, text
from sqlalchemy.orm import Session

from fewmark import archives
from fewmark.archives import PathLike
from fewmark_shared.errors import InputError
from fewmark_shared.store.database import REVISION, driver, refuse_newer, upgrade
from fewmark_shared.tables import Base, Job, Version

_BLOCK = 2**20
_LEFT_OUT = {"processes", "credentials", "login_failures", "claims", "drafts", "replies"}
"""Secrets that log people in, and what lasts no more than a day."""


class _BackupManifest(Struct):
    format: Literal["fewmark backup 1"]
    revision: str


def write(session: Session, path: Path) -> None:
    """From one snapshot, so jobs may go on running."""
    session.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        manifest = _BackupManifest("fewmark backup 1", REVISION)
        archive.writestr(archives.MANIFEST, msgspec.json.encode(manifest))
        for table in _saved(Base.metadata):
            with (
                archive.open(table.name, "w", force_zip64=True) as file,
                driver(session).cursor().copy(_copy(table, "TO STDOUT")) as copy,
            ):
                file.writelines(copy)


def restore(session: Session, path: PathLike, force: bool) -> None:
    """Rebuild the tables as the backup's release had them, fill them, and migrate."""
    with archives.opened(path, "a fewmark backup") as archive:
        manifest = msgspec.json.decode(archive.read(archives.MANIFEST), type=_BackupManifest)
        refuse_newer(manifest.revision)
        if not force and session.scalar(select(exists(Job.id) | exists(Version.id))):
            raise InputError("the database holds jobs or models, which would all be lost", "force")
        Base.metadata.drop_all(session.connection())
        session.execute(text("DROP TABLE alembic_version"))
        others = {"alembic_version", *inspect(session.connection()).get_table_names()}
        upgrade(session, manifest.revision)
        then = MetaData()
        then.reflect(session.connection(), only=lambda name, _: name not in others)
        for table in _saved(then):
            _fill(session, table, archive)
    upgrade(session, REVISION)


def _saved(metadata: MetaData) -> list[Table]:
    return [table for table in metadata.sorted_tables if table.name not in _LEFT_OUT]


def _copy(table: Table, direction: Literal["TO STDOUT", "FROM STDIN"]) -> sql.Composed:
    columns = sql.SQL(", ").join(map(sql.Identifier, sorted(table.columns.keys())))
    return sql.SQL("COPY {} ({}) " + direction).format(sql.Identifier(table.name), columns)


def _fill(session: Session, table: Table, archive: ZipFile) -> None:
    try:
        with (
            archive.open(table.name) as file,
            driver(session).cursor().copy(_copy(table, "FROM STDIN")) as copy,
        ):
            while block := file.read(_BLOCK):
                copy.write(block)
    except (psycopg.DataError, psycopg.IntegrityError):
        raise BadZipFile(f"its table {table.name} cannot be loaded") from None
    if (serial := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        session.execute(select(func.setval(sequence, func.max(serial))))
