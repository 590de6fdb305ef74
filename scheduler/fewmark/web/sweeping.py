"""Delete what the app keeps only for a while."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import NoReturn

from sqlalchemy import delete, func

from fewmark.exams import pruning
from fewmark_shared.errors import ServerError
from fewmark_shared.store.database import Database
from fewmark_shared.tables import Credential, Draft, LoginFailures, Reply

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
        with suppress(ServerError):  # The next sweep does its work.
            await asyncio.to_thread(sweep, database)
        await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
