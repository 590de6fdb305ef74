"""Choose which task each idle worker gets next.

Tasks wait in Postgres, not in the broker: only as many go out as there are idle workers. So a
small job waits for one chunk of a huge one, and no longer.
"""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import func, select, true
from sqlalchemy.orm import Session, aliased

from fewmark.dispatch import affinity
from fewmark_shared.queues import Action, own_queue
from fewmark_shared.store import processes, tasks
from fewmark_shared.tables import Job, Process, Task, Version

_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Message:
    action: Action
    queue: str
    job: int
    task: int


@dataclass(frozen=True)
class _Candidate:
    task: Task
    priority: int
    job_last_served: datetime
    models: frozenset[str]
    is_refit: bool


def dispatch(session: Session, time_to_claim: timedelta) -> list[Message]:
    """Mark tasks as queued. Publish the messages only once this transaction has committed."""
    workers = [process for process in processes.alive(session) if process.queues]
    out = session.scalars(
        select(Task).join(Job).where(tasks.OUT, tasks.ACTIVE | (Task.state == "running"))
    ).all()
    idle = _idle(workers, out)
    candidates = _candidates(session, len(idle)) if idle else []
    shares = Counter(task.job_id for task in out)
    training = {task.worker for task in out if task.queue == "training"}
    messages = []
    while candidates and idle:
        best = min(
            candidates,
            key=lambda c: (-c.priority, shares[c.task.job_id], c.job_last_served, c.task.id),
        )
        candidates.remove(best)
        task = best.task
        able = [worker for worker in idle if task.queue in worker.queues]
        allowed = _may_train(able, workers, training) if task.queue == "training" else able
        if not allowed or task.state != "pending":
            continue
        ranks = {w: (not best.models <= set(w.warm), len(w.queues)) for w in allowed}
        worker = min(ranks, key=ranks.__getitem__)
        matters = any(ranks.get(other) != ranks[worker] for other in able)
        if best.is_refit:
            (task, worker), matters = affinity.pair(session, task, able, workers), True
        # A worker that let this task's last message lie may do so again: ask everyone.
        direct = matters and task.worker != worker.name
        queue = own_queue(worker.name) if direct else task.queue
        messages.append(Message(task.action, queue, task.job_id, task.id))
        task.state, task.worker = "queued", worker.name
        task.sent_at, task.deadline = func.now(), func.now() + time_to_claim
        idle.remove(worker)
        shares[task.job_id] += 1
        training |= {worker.name} if task.queue == "training" else set()
    return messages


def _idle(workers: Sequence[Process], out: Sequence[Task]) -> list[Process]:
    """Each message that is still to be claimed will take up one worker, not always its own."""
    busy = {task.worker for task in out if task.state == "running"}
    idle = [worker for worker in workers if worker.name not in busy]
    for task in out:
        able = [worker for worker in idle if task.queue in worker.queues]
        if task.state == "queued" and able:
            idle.remove(next((worker for worker in able if worker.name == task.worker), able[0]))
    return idle


def _may_train(
    able: Sequence[Process], workers: Sequence[Process], training: Set[str | None]
) -> Sequence[Process]:
    """Training takes the last worker that could grade or classify only if it has no other."""

    def spare(worker: Process) -> bool:
        others = [w for w in workers if w is not worker and w.name not in training]
        return set(worker.queues) <= {"training", *(queue for w in others for queue in w.queues)}

    if training or any(spare(worker) for worker in workers if "training" in worker.queues):
        return [worker for worker in able if spare(worker)]
    return able


def _candidates(session: Session, each: int) -> list[_Candidate]:
    """The next tasks of every active job, locked."""
    ready = aliased(
        Task,
        select(Task)
        .where(Task.job_id == Job.id, tasks.READY)
        .order_by(Task.id)
        .limit(each)
        .with_for_update(skip_locked=True)
        .lateral(),
    )
    served = select(func.max(Task.sent_at)).where(Task.job_id == Job.id).scalar_subquery()
    is_refit = Job.parent_id.is_not(None) & (ready.action == "fit") & (ready.queue != "training")
    found = (
        select(ready, Job.priority, served, Version.pretrained, is_refit)
        .select_from(Job)
        .join(ready, true())
        .join(Version, Version.id == ready.version_id)
        .where(tasks.ACTIVE)
    )
    return [
        _Candidate(task, priority, last or _NEVER, frozenset(model.name for model in models), refit)
        for task, priority, last, models, refit in session.execute(found)
    ]
