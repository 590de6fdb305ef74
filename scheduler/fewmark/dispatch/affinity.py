"""Send a subject's refits to one worker, which keeps its texts parsed and encoded.

Any other takes ten times as long over it the first time, and drops another subject to make room.
"""

from collections.abc import Sequence

from sqlalchemy import case, select
from sqlalchemy.orm import Session

from fewmark_shared.store import tasks
from fewmark_shared.tables import Job, Process, Task


def pair(
    session: Session, task: Task, idle: Sequence[Process], workers: Sequence[Process]
) -> tuple[Task, Process]:
    """The refit and its own worker. If that is busy, an idle one and another task of the stage.

    A worker with none left of its own takes the last, so that it is always the same few.
    """
    serving = [worker for worker in workers if task.queue in worker.queues]
    if (own := serving[task.start % len(serving)]) in idle:
        return task, own
    is_own = Task.start % len(serving) == serving.index(idle[0])
    ready = select(Task).join(Job).where(Task.job_id == task.job_id, tasks.READY)
    best = ready.order_by(~is_own, case((is_own, Task.id), else_=-Task.id)).limit(1)
    return session.scalars(best.with_for_update(skip_locked=True, of=Task)).one(), idle[0]
