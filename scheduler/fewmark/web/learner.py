"""Learn from marks in the background. Those that arrive during one job share the next."""

import threading
import time

import structlog

from fewmark.connection import Connection
from fewmark.exams import learning
from fewmark_shared.errors import FewmarkError
from fewmark_shared.tables import Exam

_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_BETWEEN_CHECKS_OF_STACK = 5

_log = structlog.get_logger()


class Learner:
    """What it has yet to do is only a hint: any look at an exam that is behind tells it again."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._behind: set[int] = set()
        self._changed = threading.Condition()
        self._is_stopping = False
        self._stack_checked_at = 0.0
        self._thread = threading.Thread(target=self._run, name="learner", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._is_stopping = True
            self._changed.notify()
        self._thread.join()

    def wake(self, exam_id: int) -> None:
        with self._changed:
            self._behind.add(exam_id)
            self._changed.notify()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._behind or self._is_stopping)
                if self._is_stopping:
                    return
                exams, self._behind = self._behind, set()
            for exam_id in exams:
                try:
                    if self._advance(exam_id):
                        self.wake(exam_id)
                except Exception as error:  # One exam's trouble must not end all learning.
                    cause = str(error) if isinstance(error, FewmarkError) else type(error).__name__
                    _log.error("cannot learn from the marks", exam=exam_id, cause=cause)
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _advance(self, exam_id: int) -> bool:
        """Whether the exam is still behind. A job that failed is not redone until a change."""
        with self._connection.database.transaction() as session:
            if session.get(Exam, exam_id) is None:
                return False
            newest = session.scalars(learning.marking_jobs(exam_id).limit(1)).one()
            if newest.state not in ("queued", "running"):
                wanted = learning.changes(session, exam_id)
                if wanted.are_in(newest):
                    return False
                scale = self._connection.settings.chunk_scale
                newest = learning.catch_up(session, exam_id, wanted, scale, interim=True)
        if time.monotonic() - self._stack_checked_at > _SECONDS_BETWEEN_CHECKS_OF_STACK:
            self._stack_checked_at = time.monotonic()
            self._connection.expect_work()
        if newest.interim and self._connection.stack:
            self._connection.stack.put_people_first()
        return True
