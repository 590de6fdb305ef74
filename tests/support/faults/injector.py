"""The faults. Each strikes while a task runs, and leaves every part running again."""

import random
import signal
import time
from collections.abc import Callable, Sequence
from functools import partial

import psutil
from sqlalchemy import ColumnElement

from fewmark.local.daemon import Daemon
from fewmark_shared.queues import celery_app, task_name
from fewmark_shared.tables import Task
from tests.support.deployment import Command, Deployment, family, send, until
from tests.support.network import Link

_LONGEST_OUTAGE = 1.3
"""In leases: some outages end before a lease does, and some after."""
_LONGEST_CUT = 5
"""In leases. With the default one, some cuts outlast the timeouts of every connection."""


class Injector:
    """`recoveries` holds the seconds from each worker's death until its task ran again."""

    def __init__(
        self, deployment: Deployment, scheduler: Command, lease: float, rng: random.Random
    ) -> None:
        self._deployment, self._scheduler, self._lease, self._rng = (
            deployment,
            scheduler,
            lease,
            rng,
        )
        self.recoveries: list[float] = []

    def faults(
        self, task: Task, worker: Command, submitter: Command
    ) -> dict[str, Callable[[], None]]:
        """By name. `worker` is running `task`, and `submitter` has not ended."""
        servers = self._deployment.servers
        return {
            "kill a worker": partial(self._kill_worker, task, worker),
            "freeze a worker": lambda: self._freeze(family(worker.process.pid)),
            "kill a worker's child": lambda: send(signal.SIGKILL, family(worker.process.pid)[1:]),
            # Nobody thaws it: that is for its parent to deal with.
            "freeze a worker's child": lambda: send(signal.SIGSTOP, family(worker.process.pid)[1:]),
            "kill the scheduler": self._kill_scheduler,
            "freeze the scheduler": lambda: self._freeze(family(self._scheduler.process.pid)),
            "kill the broker": partial(self._kill_server, servers.broker),
            "freeze the broker": lambda: self._freeze(_processes(servers.broker)),
            "kill Postgres": partial(self._kill_server, servers.postgres),
            "freeze Postgres": lambda: self._freeze(_processes(servers.postgres)),
            "deliver messages twice": partial(self._deliver_again, task),
            "kill the submitting command": submitter.kill,
            **self.faults_on_link(),
        }

    def faults_on_link(self) -> dict[str, Callable[[], None]]:
        """By name, if a worker is behind one. It should be running a task."""
        servers = self._deployment.servers
        if not (link := servers.link):
            return {}
        return {
            "cut a worker's link": partial(self._cut, link),
            "cut a worker's link, and kill the broker": partial(self._cut, link, servers.broker),
            "cut a worker's link, and kill Postgres": partial(self._cut, link, servers.postgres),
        }

    def faults_on_marking(self) -> dict[str, Callable[[Command], None]]:
        """By name. Each takes a command that is in the middle of recording marks."""
        postgres = self._deployment.servers.postgres
        return {
            "kill a command that is recording marks": Command.kill,
            "kill Postgres while marks are recorded": lambda _: self._kill_server(postgres),
            "freeze Postgres while marks are recorded": lambda _: self._freeze(
                _processes(postgres)
            ),
        }

    def _kill_worker(self, task: Task, worker: Command) -> None:
        """Its replacement has another name, so only the lease can free the task."""
        died = time.monotonic()
        worker.kill()
        worker.start()
        stranded = (Task.worker == task.worker, Task.state == "running")
        for lost in self._deployment.tasks(*stranded):
            waiting = (Task.id == lost.id, Task.attempt == lost.attempt, Task.state != "done")
            until(partial(self._none, *waiting))
            self.recoveries.append(time.monotonic() - died)

    def _none(self, *conditions: ColumnElement[bool]) -> bool:
        return not self._deployment.tasks(*conditions)

    def _kill_scheduler(self) -> None:
        self._scheduler.kill()
        self._outage()
        self._scheduler.start()

    def _kill_server(self, server: Daemon) -> None:
        send(signal.SIGKILL, _processes(server))
        until(lambda: not server.pid)
        self._outage()
        self._deployment.servers.start()

    def _cut(self, link: Link, *killed_meanwhile: Daemon) -> None:
        with link.cut():
            for server in killed_meanwhile:
                self._kill_server(server)
            time.sleep(self._rng.random() * _LONGEST_CUT * self._lease)

    def _freeze(self, processes: Sequence[psutil.Process]) -> None:
        send(signal.SIGSTOP, processes)
        try:
            self._outage()
        finally:
            send(signal.SIGCONT, processes)

    def _deliver_again(self, running: Task) -> None:
        """For the running task, and for its neighbours, be they done, queued or still to come."""
        with celery_app(self._deployment.broker_url) as app:
            for task in self._deployment.tasks(Task.id.between(running.id - 5, running.id + 5)):
                ids = {"job": task.job_id, "task": task.id}
                app.send_task(task_name(task.action), kwargs=ids, queue=task.queue)

    def _outage(self) -> None:
        time.sleep(self._rng.random() ** 3 * _LONGEST_OUTAGE * self._lease)


def _processes(server: Daemon) -> list[psutil.Process]:
    if not (pid := server.pid):
        raise server.error("stopped by itself")
    return family(pid)
