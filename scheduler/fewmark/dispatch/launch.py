"""Run a worker or Flower in place of this process, so that signals reach it directly."""

import os
import socket
import sys
from collections.abc import Sequence
from typing import NoReturn

from fewmark_shared.errors import InputError

LOOPBACK = "127.0.0.1"
FLOWER_PORT = 5555
FLOWER_USER = "fewmark"


def process_name(role: str, name: str | None) -> str:
    """Unique unless named. A worker that comes back under its old name resumes at once."""
    return f"{role}-{name or os.getpid()}@{socket.gethostname()}"


def become_worker(name: str | None, queues: Sequence[str], threads: int | None) -> NoReturn:
    if threads:
        os.environ["OMP_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = str(threads)
    # Or glibc returns each layer's output to the kernel, and faults it in again for the next batch,
    # which takes a quarter of an encoder's time.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**28))
    _become("fewmark_worker", process_name("worker", name), *queues)


def become_flower(address: str, port: int) -> NoReturn:
    from fewmark_shared.settings import Settings

    settings = Settings.read()
    os.environ["CELERY_BROKER_URL"] = settings.urls()[1]
    password = settings.flower_password.get_secret_value() if settings.flower_password else ""
    if not password or "," in password:  # To Flower, a comma parts one user from the next.
        raise InputError("set FEWMARK_FLOWER_PASSWORD, with no comma in it, for Flower's login")
    os.environ["FLOWER_BASIC_AUTH"] = f"{FLOWER_USER}:{password}"
    columns = "--tasks_columns=name,kwargs,state,result,received,runtime,worker"
    _become("celery", "flower", f"--address={address}", f"--port={port}", "--read_only", columns)


def _become(module: str, *arguments: str) -> NoReturn:
    os.execv(sys.executable, [sys.executable, "-P", "-m", module, *arguments])
