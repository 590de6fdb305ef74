"""The Celery application. The parent never imports torch: only its one child does."""

import os
import signal
import sys
from typing import Any

from billiard.exceptions import WorkerLostError
from celery import signals
from celery.worker import state

from fewmark_shared.logs import log_as_json
from fewmark_shared.queues import celery_app, own_queue
from fewmark_shared.settings import Settings
from fewmark_worker.service import child
from fewmark_worker.service.heartbeat import Heartbeat
from fewmark_worker.service.supervisor import Supervisor


def serve(name: str, queues: list[str]) -> int:
    """Work until SIGTERM, which lets the running task finish first."""
    settings, heartbeat = Settings.read(), Heartbeat()
    supervisor, parent = Supervisor(name, queues, settings, heartbeat), os.getpid()

    def notice_death(exception: BaseException, kwargs: dict[str, int], **_: object) -> None:
        if isinstance(exception, WorkerLostError):
            supervisor.child_died(kwargs["task"], str(exception))

    app = celery_app(settings.urls()[1])
    app.conf.update(include=[child.__name__], fewmark_name=name, fewmark_heartbeat=heartbeat)
    # Celery takes over warnings, even where it is kept from setting up logging.
    signals.celeryd_after_setup.connect(child.set_up_logging)
    signals.task_failure.connect(notice_death)
    signals.worker_shutting_down.connect(lambda **_: supervisor.drain(), weak=False)
    signals.worker_ready.connect(_look_for_dead_children)
    _keep_to_json()
    # Until Celery sets its own handler, which takes seconds on a busy machine.
    signal.signal(signal.SIGTERM, lambda *_: setattr(state, "should_stop", os.EX_OK))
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
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    log_as_json()
