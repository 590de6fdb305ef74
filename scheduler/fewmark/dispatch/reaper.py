"""Take back tasks whose message or worker was lost."""

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from fewmark_shared.logs import log
from fewmark_shared.store import processes, tasks
from fewmark_shared.tables import Process, Task

# A lost machine is not the task's fault, unless it is the task that brings machines down.
_LOSSES_PER_FAILURE = 10


def reap(session: Session) -> None:
    overdue = Task.deadline < func.now()
    lost = select(Task).where(overdue, Task.state == "running").order_by(Task.job_id)
    for task in session.scalars(lost.with_for_update(skip_locked=True)).all():
        log.warning("task taken back", job=task.job_id, task=task.id, worker=task.worker)
        cause = f"a worker was lost during this task, at its try number {task.attempt}"
        tasks.interrupt(session, task, cause, _LOSSES_PER_FAILURE)
    stranded = ~exists().where(Process.name == Task.worker, processes.ALIVE)
    for task in tasks.release(session, tasks.OUT & (Task.state == "queued") & (overdue | stranded)):
        log.warning("task not claimed; it will be sent again", job=task.job_id, task=task.id)
