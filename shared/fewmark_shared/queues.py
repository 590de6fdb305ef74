"""The names of queues and tasks, and the Celery settings that every process shares."""

from typing import TYPE_CHECKING, Any, Literal, get_args

if TYPE_CHECKING:
    from celery import Celery

Queue = Literal["grading", "classification", "training", "judging"]
Action = Literal["fit", "apply", "suggest", "screen", "judge"]

QUEUES: tuple[Queue, ...] = get_args(Queue)
MODEL_QUEUES = tuple(queue for queue in QUEUES if queue != "judging")
"""A worker that waits on a judge's server would keep its models idle, so it serves no other."""
ACTIONS: tuple[Action, ...] = get_args(Action)


def task_name(action: Action) -> str:
    return f"fewmark.{action}"


def own_queue(worker: str) -> str:
    """The queue that reaches one worker alone."""
    return f"worker.{worker}"


def celery_app(broker_url: str) -> "Celery[Any]":
    from celery import Celery  # Slow to import, and most commands never talk to the broker.

    app: Celery[Any] = Celery("fewmark", broker=broker_url, set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        # With these two a busy worker holds no message that an idle one could take.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        # A lost message is sent again by the scheduler, so a publisher must fail, not wait.
        task_publish_retry=False,
        broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 5},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_send_task_events=True,
        task_send_sent_event=True,
        worker_proc_alive_timeout=300,
        worker_soft_shutdown_timeout=10,
    )
    return app
