"""A Postgres and a Valkey of our own, on private sockets."""

import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

from fewmark.local import postgres, programs
from fewmark.local.daemon import Daemon

PASSWORD = "not-for-any-log"


class Servers:
    def __init__(self, folder: Path, sockets: Path) -> None:
        self._folder, self._sockets, self._numbers = folder, sockets, count()
        self.postgres = daemon(folder, "postgres", signal.SIGQUIT)
        self.broker = daemon(folder, "valkey")

    def start(self) -> None:
        """Start whichever is not running. The broker comes back empty."""
        if not self.postgres.pid:
            postgres.start(self.postgres, self._folder, self._sockets)
        if not self.broker.pid:
            socket = self._sockets / "valkey"
            socket.unlink(missing_ok=True)
            listen = ["--port", "0", "--unixsocket", str(socket), "--requirepass", PASSWORD]
            self.broker.start([programs.valkey(self._folder), *listen, "--save", ""], umask=0o077)
            self.broker.wait_until(socket.exists)

    def new_urls(self) -> tuple[str, str]:
        """The URLs of an empty database, and of a part of the broker that no one else uses."""
        number, url = next(self._numbers), postgres.url(self._sockets)
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE fewmark_{number}")
        return (
            url.replace("@/postgres", f":{PASSWORD}@/fewmark_{number}"),
            f"redis+socket://:{PASSWORD}@{self._sockets}/valkey?virtual_host={number % 16}",
        )


@contextmanager
def running(folder: Path) -> Iterator[Servers]:
    # A socket's path must be short, and Postgres may run as another user.
    sockets = Path(tempfile.mkdtemp(prefix="fewmark-", dir="/tmp"))
    sockets.chmod(0o711)
    servers = Servers(folder, sockets)
    try:
        servers.start()
        yield servers
    finally:
        servers.broker.stop()
        servers.postgres.stop()
        shutil.rmtree(sockets)


def daemon(home: Path, name: str, stop_signal: signal.Signals = signal.SIGKILL) -> Daemon:
    for folder in ("run", "logs"):
        (home / folder).mkdir(parents=True, exist_ok=True)
    return Daemon(home, name, stop_signal)
