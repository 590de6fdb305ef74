"""A Postgres and a Valkey of our own, on private sockets, or over TCP on a link of our own."""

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
from tests.support.network import Link

PASSWORD = "not-for-any-log"


class Servers:
    """Over TCP, both ask for the password. `broker` is a program to run in place of Valkey."""

    def __init__(self, folder: Path, sockets: Path, link: Link | None, broker: Path | None) -> None:
        self._folder, self._sockets, self._numbers = folder, sockets, count()
        self.link, self._broker_program = link, broker or programs.valkey(folder)
        self.postgres = daemon(folder, "postgres", signal.SIGQUIT)
        self.broker = daemon(folder, "valkey")

    def start(self) -> None:
        """Start whichever is not running. The broker comes back empty."""
        if not self.postgres.pid:
            postgres.start(self.postgres, self._folder, self._sockets, **self._postgres_over_tcp())
        if not self.broker.pid:
            socket = self._sockets / "valkey"
            socket.unlink(missing_ok=True)
            tcp = ["--bind", self.link.near] if self.link else ["--port", "0"]
            listen = [*tcp, "--unixsocket", str(socket), "--requirepass", PASSWORD]
            self.broker.start([self._broker_program, *listen, "--save", ""], umask=0o077)
            self.broker.wait_until(socket.exists)

    def new_urls(self) -> tuple[str, str]:
        """The URLs of an empty database, and of a part of the broker that no one else uses."""
        number, url = next(self._numbers), postgres.url(self._sockets)
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE fewmark_{number}")
            connection.execute(f"ALTER ROLE fewmark PASSWORD '{PASSWORD}'")
        if self.link:
            return (
                f"postgresql://fewmark:{PASSWORD}@{self.link.near}/fewmark_{number}",
                f"redis://:{PASSWORD}@{self.link.near}/{number % 16}",
            )
        return (
            url.replace("@/postgres", f":{PASSWORD}@/fewmark_{number}"),
            f"redis+socket://:{PASSWORD}@{self._sockets}/valkey?virtual_host={number % 16}",
        )

    def _postgres_over_tcp(self) -> dict[str, str]:
        if not self.link:
            return {}
        rules = self._sockets / "pg_hba.conf"
        rules.write_text("local all all trust\nhost all all samenet scram-sha-256\n")
        rules.chmod(0o644)
        return {"listen_addresses": self.link.near, "hba_file": str(rules)}


@contextmanager
def running(
    folder: Path, link: Link | None = None, broker: Path | None = None
) -> Iterator[Servers]:
    # A socket's path must be short, and Postgres may run as another user.
    sockets = Path(tempfile.mkdtemp(prefix="fewmark-", dir="/tmp"))
    sockets.chmod(0o711)
    servers = Servers(folder, sockets, link, broker)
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
