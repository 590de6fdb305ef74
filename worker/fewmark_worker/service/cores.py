"""Share a machine's cores among its busy workers, so that one alone has them all."""

import os

import torch
from sqlalchemy import func, select
from sqlalchemy.orm import Session
from threadpoolctl import ThreadpoolController

from fewmark_shared.store import tasks
from fewmark_shared.tables import Task


class Cores:
    """A worker that was told its threads keeps them. So does a training, whose sums, and with
    them its weights, depend on their number.
    """

    def __init__(self, worker: str) -> None:
        self._host = worker[worker.rindex("@") :]
        self._all, self._fixed = torch.get_num_threads(), "OMP_NUM_THREADS" in os.environ
        self._blas = ThreadpoolController().select(user_api="blas")

    def take_share(self, session: Session, task: Task) -> None:
        if self._fixed:
            return
        here = tasks.OUT & Task.worker.endswith(self._host, autoescape=True)
        busy = 1 if task.queue == "training" else session.scalar(select(func.count()).where(here))
        threads = max(1, self._all // (busy or 1))
        if threads != torch.get_num_threads():
            torch.set_num_threads(threads)
            self._blas.limit(limits=threads)
