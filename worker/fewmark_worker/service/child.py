"""The Celery tasks, which run in the worker's child.

On macOS the child is spawned and not forked. It then has only what importing this module sets up,
and the application's configuration, which carries the worker's name and heartbeat.
"""

import gc
import os
import signal
from functools import cache
from typing import TYPE_CHECKING

from celery import Task, current_app, shared_task, signals

from fewmark_shared.errors import JobError
from fewmark_shared.logs import log, log_as_json
from fewmark_shared.queues import ACTIONS, task_name
from fewmark_shared.settings import Settings

if TYPE_CHECKING:
    from fewmark_worker.service.runner import Runner

_OBJECTS_A_COLLECTION = 50_000
"""At Python's own 700, walking the answers that are kept takes a tenth of a grader's time."""


@signals.setup_logging.connect
def set_up_logging(**_: object) -> None:
    log_as_json()


@signals.worker_process_init.connect
def _start(**_: object) -> None:
    _runner()


@cache
def _runner() -> "Runner":
    name, heartbeat = current_app.conf["fewmark_name"], current_app.conf["fewmark_heartbeat"]
    heartbeat.adopt()
    gc.disable()  # Collecting takes a quarter of the time to import torch and transformers.
    try:
        from fewmark_worker.service.runner import Runner

        log_as_json()
        return Runner(name, Settings.read(), heartbeat)
    except Exception:
        # Celery would carry on, and the worker would seem alive and never claim a task.
        log.exception("the worker cannot load its libraries")
        os.kill(os.getppid(), signal.SIGTERM)
        raise
    finally:
        gc.freeze()  # Or each full collection would walk all that they define.
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        gc.enable()


def _run(self: "Task[..., str]", job: int, task: int) -> str:
    # Flower shows a task's `result` in its list, and an unknown event as its state.
    return _runner().run(
        job, task, lambda share: self.send_event("task-progress", False, result=f"{share:.0%}")
    )


for _action in ACTIONS:
    # The runner has logged a JobError, with its job and task.
    shared_task(name=task_name(_action), bind=True, throws=(JobError,))(_run)
