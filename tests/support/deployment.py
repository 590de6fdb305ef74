"""Schedulers and workers as a deployment runs them: one command each, and no folder shared."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

import psutil
from sqlalchemy import ColumnElement, select

from fewmark import Client
from fewmark_shared.store.database import Database, UnreachableError
from fewmark_shared.tables import Task
from tests.support.servers import Servers

T = TypeVar("T")

_PATIENCE_SECONDS = 240


def until(found: Callable[[], T | None]) -> T:
    """The first true value that `found` gives. Postgres may be away meanwhile."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(UnreachableError):
            if value := found():
                return value
        time.sleep(0.1)
    raise TimeoutError(f"waited {_PATIENCE_SECONDS} s in vain")


class Command:
    """One `fewmark` command in the background, on a machine of its own as far as it can tell."""

    def __init__(
        self, home: Path, words: Sequence[object], settings: Mapping[str, str], via: Sequence[str]
    ) -> None:
        home.mkdir(parents=True)
        self.home, self.log = home, home / "log"
        self._line = [*via, sys.executable, "-m", "fewmark", *map(str, words)]
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith("FEWMARK_")}
        self._environment |= {"FEWMARK_HOME": str(home), "HF_HOME": str(home / "hub")}
        self._environment |= {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1", **settings}
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self._line,
                env=self._environment,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def finish(self) -> int:
        return self.process.wait(_PATIENCE_SECONDS)

    def kill(self) -> None:
        """Its children too, as when a machine is lost."""
        if self.running:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Deployment:
    """`settings` are `FEWMARK_` variables, by their names in `Settings`."""

    def __init__(self, servers: Servers, folder: Path, **settings: float) -> None:
        self.servers, self.folder = servers, folder
        self.database_url, self.broker_url = servers.new_urls()
        given = {"database_url": self.database_url, "broker_url": self.broker_url, **settings}
        self._settings = {f"FEWMARK_{name.upper()}": str(value) for name, value in given.items()}
        self.database = Database(self.database_url)
        self.client = Client(database_url=self.database_url, broker_url=self.broker_url)
        self.commands: list[Command] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for command in self.commands:
            command.kill()
        self.client.close()
        self.database.close()

    def start(self, *words: object, via: Sequence[str] = (), **environment: str) -> Command:
        """`via` is a command that runs it, such as a link's `enter`."""
        home = self.folder / f"{len(self.commands)}-{words[0]}"
        self.commands.append(Command(home, words, self._settings | environment, via))
        return self.commands[-1]

    def run(self, *words: object) -> str:
        """What the command printed. It must succeed."""
        command = self.start(*words)
        if command.finish():
            raise RuntimeError(f"fewmark {words[0]} failed: {command.log.read_text()}")
        return command.log.read_text()

    def tasks(self, *conditions: ColumnElement[bool]) -> Sequence[Task]:
        with self.database.transaction() as session:
            return session.scalars(select(Task).where(*conditions).order_by(Task.id)).all()

    def worker_of(self, task: Task) -> Command | None:
        """A worker that was given no name goes by its pid."""
        named = ((c, f"worker-{c.process.pid}@") for c in self.commands if c.running)
        return next((c for c, name in named if (task.worker or "").startswith(name)), None)


def family(pid: int) -> list[psutil.Process]:
    """The process, then its descendants."""
    head = psutil.Process(pid)
    return [head, *head.children(recursive=True)]


def send(number: signal.Signals, processes: Sequence[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
