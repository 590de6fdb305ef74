"""Tell a child that is frozen or hung from one that is only slow."""

import psutil

from fewmark_worker.service.heartbeat import Heartbeat

_LOOKS_TO_BE_FROZEN = 3


class Watch:
    """It counts its own looks, not the clock, so a machine that slept has no hung child."""

    def __init__(
        self, child: psutil.Process, heartbeat: Heartbeat, seconds_between_looks: float
    ) -> None:
        self.child, self._heartbeat, self._interval = child, heartbeat, seconds_between_looks
        self._mark: int | None = None
        self._cpu_seconds, self._times_stopped = 0.0, 0
        self.silence = 0.0
        """Seconds that the child has had for its task since it last made progress."""

    @property
    def frozen(self) -> bool:
        return self._times_stopped >= _LOOKS_TO_BE_FROZEN

    def look(self) -> None:
        status, cpu_seconds = self.child.status(), sum(self.child.cpu_times()[:2])
        mark = self._heartbeat.mark() if self._heartbeat.task_of(self.child.pid) else None
        self._times_stopped = self._times_stopped + 1 if status == psutil.STATUS_STOPPED else 0
        if mark is None or mark != self._mark:
            self.silence = 0
        elif status == psutil.STATUS_RUNNING:
            # Waiting for a core on a crowded machine is not the model's doing.
            self.silence += min(self._interval, cpu_seconds - self._cpu_seconds)
        elif status != psutil.STATUS_STOPPED:
            self.silence += self._interval
        self._mark, self._cpu_seconds = mark, cpu_seconds
