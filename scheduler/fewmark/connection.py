"""The way to a deployment or, where none is named, to the private stack."""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark.local.stack import Stack
from fewmark_shared.errors import ServerError
from fewmark_shared.queues import celery_app
from fewmark_shared.settings import Settings
from fewmark_shared.store import tasks
from fewmark_shared.store.database import REVISION, Database
from fewmark_shared.tables import Job, Task


class Connection:
    """Nothing starts until it is needed: listing jobs takes Postgres, but no worker."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.stack = None if settings.database_url else Stack(settings.home)
        self.database = Database(self.stack.database_url if self.stack else settings.urls()[0])
        self._checked = False

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        self._open()
        with self.database.transaction() as session:
            yield session

    def expect_work(self) -> None:
        """See to it that a job submitted now can run, and any that is waiting for a judge."""
        self._open()
        if self.stack:
            asking = select(Task.id).join(Job).where(tasks.ACTIVE, Task.queue == "judging")
            with self.transaction() as session:
                judging = session.scalar(asking.limit(1)) is not None
            self.stack.serve(judging=judging)
            return
        with celery_app(self.settings.urls()[1]).connection_for_write() as broker:
            try:
                broker.ensure_connection(max_retries=0)
            except Exception as error:  # Each transport has errors of its own.
                raise ServerError(
                    f"cannot reach the broker at {broker.as_uri()}: {error}"
                ) from None

    def migrate(self) -> None:
        if self.stack:
            self._open()
        else:
            self.database.migrate()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._checked = False
        self.database.close()
        if self.stack:
            self.stack.leave()

    def _open(self) -> None:
        if self.stack:
            self.stack.join()
        if not self._checked:
            atexit.register(self.close)
            if not self.stack:
                self.database.check_schema()
            elif self.database.revision() != REVISION:
                with self.stack.paused():
                    self.database.migrate()
            self._checked = True
