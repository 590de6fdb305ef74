"""Create and start the private Postgres, which listens on a private socket alone."""

import os
import pwd
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psycopg

from fewmark.local import programs
from fewmark.local.daemon import Daemon
from fewmark_shared.errors import ServerError

_SETTINGS = {
    "listen_addresses": "",
    "max_wal_size": "2GB",
    "work_mem": "32MB",
    # An error's context and statement may quote an answer.
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
}


def url(sockets: Path) -> str:
    return f"postgresql://fewmark@/postgres?host={quote(str(sockets / 'postgres'))}&port=5432"


def start(daemon: Daemon, home: Path, sockets: Path, **settings: str) -> None:
    """`settings` are Postgres's own, and win over the usual ones."""
    data = home / "postgres"
    account = _account(data)
    major = int((data / "PG_VERSION").read_text()) if data.exists() else None
    folder = programs.postgres(home, major, account)
    if major is None:
        _create(folder, data, account)
    daemon.stop()
    # Nothing of ours runs now, so Postgres's own lock files are stale, whatever pid they name.
    shutil.rmtree(sockets / "postgres", ignore_errors=True)
    (data / "postmaster.pid").unlink(missing_ok=True)
    _private_folder(sockets / "postgres", account)
    flags = [f"--{name}={value}" for name, value in (_SETTINGS | settings).items()]
    with _reachable(data, account) as (path, access):
        where = ["-D", path, "-k", str(sockets / "postgres"), "-p", "5432"]
        daemon.start([folder / "postgres", *where, *flags], **access)
    daemon.wait_until(lambda: _answers(url(sockets)))


def _account(data: Path) -> dict[str, Any]:
    """Postgres refuses to run as root: the `subprocess` settings that run it as someone else."""
    if os.geteuid() != 0:
        return {}
    users = {user.pw_name: user for user in pwd.getpwall()}
    user = users.get("postgres") or pwd.getpwnam("nobody")
    if data.exists() and (owner := data.stat().st_uid):
        user = pwd.getpwuid(owner)
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


def _private_folder(path: Path, account: dict[str, Any]) -> None:
    path.mkdir(mode=0o700)
    if account:
        os.chown(path, account["user"], account["group"])


@contextmanager
def _reachable(folder: Path, account: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """A path by which that account reaches the folder, and the `subprocess` settings to use.

    An inherited descriptor leads there without opening up the folders above it, such as /root.
    """
    if not account:
        yield str(folder), {}
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}", account | {"pass_fds": [descriptor]}
    finally:
        os.close(descriptor)


def _create(programs: Path, data: Path, account: dict[str, Any]) -> None:
    """Built under another name, so that an interrupted first start leaves no half a database."""
    new = data.with_suffix(".new")
    shutil.rmtree(new, ignore_errors=True)
    _private_folder(new, account)
    flags = ["--username=fewmark", "--auth=trust", "--encoding=UTF8", "--locale=C"]
    with _reachable(new, account) as (path, access):
        done = subprocess.run(
            [programs / "initdb", "-D", path, *flags],
            capture_output=True,
            text=True,
            cwd="/",
            **access,
        )
    if done.returncode:
        raise ServerError(f"cannot create a database in {data}: {done.stderr.strip()}")
    new.rename(data)


def _answers(address: str) -> bool:
    with suppress(psycopg.OperationalError), psycopg.connect(address, connect_timeout=5):
        return True
    return False
