"""A claimed task, with all that a stage needs to carry it out."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy.orm import Session

from fewmark_shared.store import tasks
from fewmark_shared.tables import Job, Task, Version
from fewmark_worker.stages.model_store import ModelStore

Write = Callable[[Session], None]
"""Stores a stage's outcome, in the transaction that records the task as done."""


@dataclass(frozen=True)
class ClaimedTask:
    task: Task
    job: Job
    version: Version
    store: ModelStore
    report: Callable[[float], None]
    """Takes the share done, and raises once the task is no longer this worker's."""

    @property
    def last_try(self) -> bool:
        return self.task.failures >= tasks.TRIES
