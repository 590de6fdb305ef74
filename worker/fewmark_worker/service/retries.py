"""The child's way to Postgres: hours of training should outlast a restart of the server."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy.orm import Session

from fewmark_shared.settings import Settings
from fewmark_shared.store.database import Database, UnreachableError
from fewmark_worker.service.heartbeat import Heartbeat

_SECONDS_WITHOUT_POSTGRES = 120


class PatientDatabase(Database):
    """A transaction waits for Postgres to answer, and none of its time counts as a hang."""

    def __init__(self, settings: Settings, heartbeat: Heartbeat) -> None:
        super().__init__(settings.urls()[0], idle_seconds=max(30, 2 * settings.lease_seconds))
        self._heartbeat = heartbeat

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with self._heartbeat.excused():
            deadline = time.monotonic() + _SECONDS_WITHOUT_POSTGRES
            while not self._answers() and time.monotonic() < deadline:
                time.sleep(0.5)
            with super().transaction() as session:
                yield session

    def _answers(self) -> bool:
        with suppress(UnreachableError), super().transaction() as session:
            return bool(session.connection())
        return False
