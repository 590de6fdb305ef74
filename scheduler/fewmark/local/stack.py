"""Join the private stack, starting what is missing, and stop it behind its last user.

Each user holds a shared lock on `users`; starting and stopping happen under `control`. The
file `pinned`, which `fewmark up` leaves, keeps the stack up with no user.
"""

import hashlib
import os
import shutil
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fewmark.local import flower, postgres, programs
from fewmark.local.daemon import Daemon
from fewmark.local.locks import is_held, lock
from fewmark_shared.errors import ServerError

_COMMANDS = {
    "worker": "worker --name local",
    # It keeps short jobs going during a training, and gives a large job's Python a second core.
    "worker-2": "worker --name local-2 --queues grading,classification",
    "judge-worker": "worker --name local-judges --queues judging",
    "scheduler": "scheduler --name local",
}


class Stack:
    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().resolve()
        # A socket's path has at most 108 bytes, so it cannot lie under any FEWMARK_HOME.
        self._sockets = Path("/tmp", f"fewmark-{hashlib.sha256(bytes(self.home)).hexdigest()[:16]}")
        self.database_url = postgres.url(self._sockets)
        self.broker_url = f"redis+socket://{self._sockets}/valkey"
        self._run = self.home / "run"
        self._membership: IO[str] | None = None
        # In the order to stop them. Only Postgres holds anything that a kill could lose.
        self._parts = {
            name: Daemon(self.home, name) for name in ("flower", *reversed(_COMMANDS), "valkey")
        } | {"postgres": Daemon(self.home, "postgres", signal.SIGINT)}
        self._janitor = Daemon(self.home, "janitor")

    def join(self) -> None:
        """Become a user, with Postgres running."""
        with self._control():
            self._membership = self._membership or lock(self._run / "users", shared=True)
            if not self._janitor.pid:
                if not any(part.pid for part in self._parts.values()):
                    self.unpin()  # It was a stack that ended with its machine.
                self._janitor.start([sys.executable, "-m", "fewmark.local.janitor", self.home])
            if not self._parts["postgres"].pid:
                self._make_socket_folder()
                postgres.start(self._parts["postgres"], self.home, self._sockets)

    def serve(self, *, judging: bool = False) -> list[Daemon]:
        """Start whichever of the parts that run jobs are not running, and return those."""
        with self._control():
            wanted = [name for name in ("valkey", *_COMMANDS) if judging or name != "judge-worker"]
            started = [part for name in wanted if not (part := self._parts[name]).pid]
            for part in started:
                self._start(part)
            return started

    def put_people_first(self) -> None:
        """The workers get the cores that the app and a browser leave, so no key waits for a fit."""
        for name in ("worker", "worker-2"):
            self._parts[name].lower_priority()

    def pin(self) -> None:
        (self._run / "pinned").touch()

    def monitor(self) -> flower.Login:
        with self._control():
            if not self._parts["flower"].pid:
                flower.start(self._parts["flower"], self.home, self._environment())
            return flower.login(self.home)

    def pids(self) -> dict[str, int | None]:
        with self._control():
            return {name: part.pid for name, part in reversed(self._parts.items())}

    def leave(self) -> None:
        if self._membership:
            self._membership.close()
            self._membership = None
            self.stop_if_unused()

    def stop_if_unused(self) -> bool:
        with self._control():
            unused = not (self._run / "pinned").exists() and not is_held(self._run / "users")
            if unused:
                self._stop()
            return unused

    def unpin(self) -> None:
        (self._run / "pinned").unlink(missing_ok=True)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keep the scheduler, the workers and other commands away while the tables change."""
        with self._control():
            running = [p for name in _COMMANDS if (p := self._parts[name]).pid]
            for part in running:
                part.stop()
            try:
                yield
            finally:
                for part in running:
                    self._start(part)

    def _stop(self) -> None:
        for part in self._parts.values():
            part.stop()
        shutil.rmtree(self._sockets, ignore_errors=True)
        self._janitor.stop()  # Last, as this process may be it.

    @contextmanager
    def _control(self) -> Iterator[None]:
        try:
            for folder in (self.home, self._run, self.home / "logs"):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with lock(self._run / "control"):
                yield
        except OSError as error:
            raise ServerError(f"cannot run the local stack in {self.home}: {error}") from error

    def _make_socket_folder(self) -> None:
        self._sockets.mkdir(mode=0o700, exist_ok=True)
        found = self._sockets.lstat()
        if found.st_uid != os.geteuid() or not stat.S_ISDIR(found.st_mode):
            raise ServerError(f"{self._sockets} belongs to another user: have it removed")
        # Postgres may run as another user. Each socket within is private in its own right.
        self._sockets.chmod(0o711)

    def _start(self, part: Daemon) -> None:
        if part.name != "valkey":
            command = [sys.executable, "-m", "fewmark", *_COMMANDS[part.name].split()]
            part.start(command, env=self._environment())
            return
        socket = self._sockets / "valkey"
        socket.unlink(missing_ok=True)
        flags = ["--port", "0", "--unixsocket", str(socket), "--unixsocketperm", "700"]
        part.start(
            [programs.valkey(self.home), *flags, "--save", "", "--dir", self._run], umask=0o077
        )
        part.wait_until(socket.exists)

    def _environment(self) -> dict[str, str]:
        return os.environ | {
            "FEWMARK_HOME": str(self.home),
            "FEWMARK_DATABASE_URL": self.database_url,
            "FEWMARK_BROKER_URL": self.broker_url,
        }
