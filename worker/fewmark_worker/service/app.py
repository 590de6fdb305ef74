"""The Celery application. The parent never imports torch: only its one child does."""

import os
import signal
import sys
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from billiard.einfo import ExceptionInfo
from billiard.exceptions import WorkerLostError
from celery import Task, signals
from celery.worker.request import Request

from fewmark_shared.errors import JobError
from fewmark_shared.logs import log, log_as_json
from fewmark_shared.queues import ACTIONS, celery_app, own_queue, task_name
from fewmark_shared.settings import Settings
from fewmark_worker.service.heartbeat import Heartbeat
from fewmark_worker.service.supervisor import Supervisor

if TYPE_CHECKING:
    from fewmark_worker.service.runner import Runner


def serve(name: str, queues: list[str]) -> int:
    """Work until SIGTERM, which lets the running task finish first."""
    settings, heartbeat = Settings.read(), Heartbeat()
    supervisor, parent = Supervisor(name, queues, settings, heartbeat), os.getpid()

    @cache
    def runner() -> "Runner":
        heartbeat.adopt()
        try:
            from fewmark_worker.service.runner import Runner

            log_as_json()
            return Runner(name, settings, heartbeat)
        except Exception:
            # Celery would carry on, and the worker would seem alive and never claim a task.
            log.exception("the worker cannot load its libraries")
            os.kill(parent, signal.SIGTERM)
            raise

    class WatchedRequest(Request):
        def on_failure(self, exc_info: ExceptionInfo, *args: Any, **kwargs: Any) -> None:
            error = getattr(exc_info.exception, "exc", exc_info.exception)
            if isinstance(error, WorkerLostError):
                supervisor.child_died(self.kwargs["task"], str(error))
            super().on_failure(exc_info, *args, **kwargs)

    def run(self: "Task[..., str]", job: int, task: int) -> str:
        # Flower shows a task's `result` in its list, and an unknown event as its state.
        return runner().run(
            job, task, lambda share: self.send_event("task-progress", False, result=f"{share:.0%}")
        )

    app = celery_app(settings.urls()[1])
    for action in ACTIONS:
        # The runner has logged a JobError, with its job and task.
        app.task(name=task_name(action), bind=True, Request=WatchedRequest, throws=(JobError,))(run)
    # The first keeps Celery from setting up logging; it takes over warnings all the same.
    _on(signals.setup_logging, log_as_json)
    _on(signals.celeryd_after_setup, log_as_json)
    _on(signals.worker_process_init, runner)
    _on(signals.worker_shutting_down, supervisor.drain)
    signals.worker_ready.connect(_look_for_dead_children)
    _keep_to_json()
    supervisor.start()
    try:
        worker = app.Worker(
            hostname=name,
            queues=[*queues, own_queue(name)],
            pool="prefork",
            concurrency=1,
            quiet=True,
            without_mingle=True,
            without_gossip=True,
        )
        worker.start()
    finally:
        if os.getpid() == parent:
            supervisor.stop()
    return int(worker.exitcode or 0)


def _look_for_dead_children(sender: Any, **_: object) -> None:
    """Celery can take five seconds to notice one, and the cause is lost if the lease ends first."""
    sender.timer.call_repeatedly(0.25, sender.pool.maintain_pool)


def _keep_to_json() -> None:
    """What Celery or a model's own code prints is no JSON, and the latter may quote a row."""
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    log_as_json()


def _on(event: Any, action: Callable[[], object]) -> None:
    event.connect(lambda **_: action(), weak=False)
