"""Delete what the app keeps only for a while."""

import asyncio
from datetime import timedelta
from typing import NoReturn

import structlog
from sqlalchemy import delete, func

from fewmark.exams import pruning
from fewmark_shared.store.database import Database
from fewmark_shared.tables import Credential, Draft, LoginFailures, Reply

_log = structlog.get_logger()

_SECONDS_BETWEEN_SWEEPS = 30
_KEPT = (
    (Draft.created_at, timedelta(days=1)),
    (Reply.created_at, timedelta(days=14)),
    (LoginFailures.not_before, timedelta(days=1)),
    (Credential.expires_at, timedelta()),
)


def sweep(database: Database) -> None:
    with database.transaction() as session:
        for moment, kept in _KEPT:
            session.execute(delete(moment.class_).where(moment < func.now() - kept))
    while True:
        with database.transaction() as session:
            if not pruning.prune(session):
                return


async def forever(database: Database) -> NoReturn:
    while True:
        try:
            await asyncio.to_thread(sweep, database)
        except Exception as error:  # The next sweep does its work.
            _log.error("cannot delete what has expired", cause=type(error).__name__)
        await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
