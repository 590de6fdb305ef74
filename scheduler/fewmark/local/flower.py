"""Start the private Flower: on loopback, behind a generated password."""

import secrets
import socket
import sys
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from fewmark.dispatch.launch import FLOWER_PORT, FLOWER_USER, LOOPBACK
from fewmark.local.daemon import Daemon


class Login(Struct, frozen=True):
    url: str
    user: str
    password: str


def start(daemon: Daemon, home: Path, environment: Mapping[str, str]) -> None:
    with socket.socket() as probe:
        try:
            probe.bind((LOOPBACK, FLOWER_PORT))
        except OSError:
            probe.bind((LOOPBACK, 0))
        port = probe.getsockname()[1]
    made = Login(f"http://{LOOPBACK}:{port}", FLOWER_USER, secrets.token_urlsafe(18))
    _file(home).write_bytes(msgspec.json.encode(made))
    daemon.start(
        [sys.executable, "-m", "fewmark", "flower", "--port", str(port)],
        env={**environment, "FEWMARK_FLOWER_PASSWORD": made.password},
    )
    daemon.wait_until(lambda: _listens(port))


def login(home: Path) -> Login:
    return msgspec.json.decode(_file(home).read_bytes(), type=Login)


def _file(home: Path) -> Path:
    return home / "run" / "flower.json"


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
