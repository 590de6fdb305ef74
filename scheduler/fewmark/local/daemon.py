"""One background process, which any later command can find and stop."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from fewmark.local.locks import is_held, lock
from fewmark_shared.errors import ServerError

_TIMEOUT_SECONDS = 120
_NICE = 10
_LOG_BYTES = 2**22
_children: list[subprocess.Popen[bytes]] = []


class Daemon:
    """It and all its descendants inherit a lock on its pid file.

    So a pid is believed only while the lock is held, and never mistaken for a later process's;
    and a stop can wait for the last orphan, such as a busy Postgres backend.
    """

    def __init__(self, home: Path, name: str, stop_signal: signal.Signals = signal.SIGKILL) -> None:
        self.name = name
        self.log = home / "logs" / f"{name}.log"
        self._pid_file = home / "run" / f"{name}.pid"
        self._stop_signal = stop_signal

    @property
    def pid(self) -> int | None:
        """None unless it is running."""
        if pid := self._group():
            with suppress(psutil.NoSuchProcess):
                if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    return pid
        return None

    def start(self, command: Sequence[str | Path], **settings: Any) -> None:
        """`settings` go to `subprocess.Popen`."""
        self.stop()
        if self.log.exists() and self.log.stat().st_size > _LOG_BYTES:
            self.log.replace(self.log.with_suffix(".previous.log"))
        with lock(self._pid_file) as pid_file, self.log.open("ab") as log:
            pid_file.truncate(0)
            settings["pass_fds"] = [pid_file.fileno(), *settings.get("pass_fds", ())]
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                start_new_session=True,
                **settings,
            )
            pid_file.write(str(child.pid))
        _children.append(child)

    def lower_priority(self) -> None:
        """Of it and all that it starts. It lasts, as only root could raise it again."""
        with suppress(ProcessLookupError, FileNotFoundError, PermissionError):
            if (pid := self.pid) and os.getpriority(os.PRIO_PROCESS, pid) < _NICE:
                os.setpriority(os.PRIO_PGRP, pid, _NICE)
                self._wait(lambda: _lower_session(pid), "cannot be given a lower priority")

    def wait_until(self, ready: Callable[[], bool]) -> None:
        self._wait(lambda: not self.pid or ready(), "did not start in time")
        if not self.pid:
            raise self.error("stopped as it started")

    def stop(self) -> None:
        if group := self._group():
            # The others may be the leader's to stop in good order, unless the leader is gone.
            with suppress(ProcessLookupError):
                os.killpg(group, self._stop_signal if self.pid else signal.SIGKILL)
            self._wait(lambda: not is_held(self._pid_file), "did not stop in time")
        for child in [c for c in _children if c.pid == group or c.poll() is not None]:
            child.wait()
            _children.remove(child)

    def error(self, what: str) -> ServerError:
        last = self.log.read_text(errors="replace").strip().rpartition("\n")[2]
        return ServerError(f"the local {self.name} {what}: {last} (see {self.log})")

    def _group(self) -> int:
        return int(self._pid_file.read_text() or 0) if is_held(self._pid_file) else 0

    def _wait(self, done: Callable[[], bool], otherwise: str) -> None:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not done():
            if time.monotonic() > deadline:
                raise self.error(otherwise)
            time.sleep(0.01)


def _lower_session(pid: int) -> bool:
    """Linux may share the cores among sessions first. It takes ten such changes a second."""
    with suppress(BlockingIOError):
        Path(f"/proc/{pid}/autogroup").write_text(str(_NICE))
        return True
    return False
