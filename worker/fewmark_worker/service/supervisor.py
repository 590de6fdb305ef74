"""The parent's care for the child that runs the models.

The parent renews the lease, since a child deep in one long call cannot. In return it must
notice a child that has died, hung or been frozen.
"""

import os
import re
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

import psutil
from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark_shared.errors import ServerError
from fewmark_shared.logs import log
from fewmark_shared.settings import Settings
from fewmark_shared.store import processes, tasks
from fewmark_shared.store.database import Database, SchemaError
from fewmark_shared.tables import Task
from fewmark_worker.service.heartbeat import Heartbeat
from fewmark_worker.service.watch import Watch

# SIGKILL comes from an operator, or from a kernel short of memory, which may be a row's doing.
_KILLS_PER_FAILURE = 3


class Supervisor:
    """Threads rather than Celery's timers, which stop while the broker is away."""

    def __init__(
        self, name: str, queues: list[str], settings: Settings, heartbeat: Heartbeat
    ) -> None:
        self._name, self._queues = name, queues
        self._settings, self._heartbeat = settings, heartbeat
        self._interval = settings.lease_seconds / processes.SIGNS_A_LEASE
        self._database = Database(settings.urls()[0], idle_seconds=settings.lease_seconds)
        self._watches: dict[psutil.Process, Watch] = {}
        self._leaving, self._stopped = False, threading.Event()
        # Renewing waits for as long as the child has its task locked, so it has its own thread.
        self._threads = [
            threading.Thread(target=self._repeat, args=[duty], daemon=True)
            for duty in (self._guard, self._renew)
        ]
        self._refusal: SchemaError | None = None

    def start(self) -> None:
        self._database.check_schema()
        with self._database.transaction() as session:
            # Whatever runs under this name was left by a worker that is gone.
            tasks.release(session, tasks.held_by(self._name))
            self._announce(session, warm=())
            tasks.wake_schedulers(session)
        for thread in self._threads:
            thread.start()
        log.info("worker started", name=self._name, queues=self._queues)

    def drain(self) -> None:
        """Ask for no more work, but keep the running task's lease."""
        self._leaving = True

    def stop(self) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.join(self._settings.lease_seconds)
        if self._refusal:
            raise self._refusal
        with suppress(ServerError), self._database.transaction() as session:
            tasks.release(session, tasks.held_by(self._name))
            processes.withdraw(session, self._name)
            tasks.wake_schedulers(session)
        log.info("worker stopped", name=self._name)

    def child_died(self, task_id: int, account: str) -> None:
        """`account` is Celery's, which names any signal."""
        named = re.search(r"SIG[A-Z]+", account)
        if named and named[0] == "SIGKILL":
            cause = "the model's process was killed, perhaps for lack of memory"
            self._blame(task_id, cause, _KILLS_PER_FAILURE)
        else:
            self._blame(task_id, f"the model's process crashed{f': {named[0]}' if named else ''}")

    def _blame(self, task_id: int, cause: str, every: int = 1) -> None:
        """If Postgres is away, the lease runs out instead."""
        held = select(Task).where(Task.id == task_id, tasks.held_by(self._name))
        with suppress(ServerError), self._database.transaction() as session:
            if task := session.scalar(held.with_for_update()):
                log.warning("task interrupted", job=task.job_id, task=task_id, cause=cause)
                tasks.interrupt(session, task, cause, every)

    def _repeat(self, duty: Callable[[], None]) -> None:
        while not self._stopped.wait(self._interval):
            try:
                duty()
            except SchemaError as error:
                self._refusal = error
                os.kill(os.getpid(), signal.SIGTERM)
                return
            except ServerError as error:
                log.warning("worker waits for Postgres", cause=str(error))
            except Exception:
                log.exception("the worker's supervisor failed, and goes on")

    def _guard(self) -> None:
        self._watches = {
            child: self._watches.get(child) or Watch(child, self._heartbeat, self._interval)
            for child in psutil.Process().children()
        }
        for watch in self._watches.values():
            with suppress(psutil.NoSuchProcess):
                self._tend(watch)
        self._database.check_schema()
        with self._database.transaction() as session:
            self._announce(session)

    def _tend(self, watch: Watch) -> None:
        watch.look()
        limit, task_id = self._settings.stall_seconds, self._heartbeat.task_of(watch.child.pid)
        if watch.frozen:
            log.warning("the worker's child is frozen, and will be replaced")
            watch.child.kill()
        elif task_id and watch.silence > limit:
            self._blame(task_id, f"the model made no progress for {limit:g} s")
            watch.child.kill()

    def _renew(self) -> None:
        lease = timedelta(seconds=self._settings.lease_seconds)
        for child in self._watches:
            with suppress(psutil.NoSuchProcess):
                task_id = self._heartbeat.task_of(child.pid)
                if task_id and child.status() != psutil.STATUS_ZOMBIE:
                    with self._database.transaction() as session:
                        tasks.renew(session, task_id, self._name, lease)

    def _announce(self, session: Session, **facts: object) -> None:
        queues = [] if self._leaving else self._queues
        processes.announce(
            session, self._name, self._settings.lease_seconds, role="worker", queues=queues, **facts
        )
