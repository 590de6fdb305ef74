"""What a child is working on and whether it gets anywhere, in memory that its parent shares."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_int64

from billiard.sharedctypes import RawArray

_PID, _TASK, _BEATS, _EXCUSES = range(4)


class Heartbeat:
    """The child writes, and the parent reads."""

    def __init__(self) -> None:
        self._cells = RawArray(c_int64, 4)

    def adopt(self) -> None:
        """Forget what an earlier child left."""
        self._cells[_TASK] = self._cells[_EXCUSES] = 0
        self._cells[_PID] = os.getpid()

    @contextmanager
    def working_on(self, task_id: int) -> Iterator[None]:
        self.beat()
        self._cells[_TASK] = task_id
        try:
            yield
        finally:
            self._cells[_TASK] = 0

    def beat(self) -> None:
        self._cells[_BEATS] += 1

    @contextmanager
    def excused(self) -> Iterator[None]:
        """For a wait that is not the model's doing, such as a download."""
        self._cells[_EXCUSES] += 1
        try:
            yield
        finally:
            self.beat()
            self._cells[_EXCUSES] -= 1

    def task_of(self, pid: int) -> int | None:
        return int(self._cells[_TASK]) or None if self._cells[_PID] == pid else None

    def mark(self) -> int | None:
        """A number that changes with each sign of progress; None while none is owed."""
        return None if self._cells[_EXCUSES] else int(self._cells[_BEATS])
