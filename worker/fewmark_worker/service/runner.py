"""The child's side of a task: claim it, work outside any transaction, record it once."""

import errno
import os
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import structlog
import torch
from safetensors import SafetensorError
from sqlalchemy import update
from transformers import PreTrainedModel

from fewmark_shared.errors import FewmarkError, JobError, ServerError
from fewmark_shared.logs import log
from fewmark_shared.options import Pretrained
from fewmark_shared.settings import Settings
from fewmark_shared.store import tasks
from fewmark_shared.store.database import UnreachableError
from fewmark_shared.tables import Job, Process, Task, Version
from fewmark_worker.runtime.device import device, unused_gpu
from fewmark_worker.runtime.hub import Progress
from fewmark_worker.runtime.unpadded import Unpadded
from fewmark_worker.service.cores import Cores
from fewmark_worker.service.heartbeat import Heartbeat
from fewmark_worker.service.retries import PatientDatabase
from fewmark_worker.stages import STAGES
from fewmark_worker.stages.claimed import ClaimedTask
from fewmark_worker.stages.model_store import ModelStore, method_of

Show = Callable[[float], object]

_NETWORKS = (PreTrainedModel, Unpadded)
_SECONDS_BETWEEN_REPORTS = 0.5
_SECONDS_TO_SHUN_THE_BROKER = 60


class Runner:
    def __init__(self, name: str, settings: Settings, heartbeat: Heartbeat) -> None:
        self._name, self._heartbeat = name, heartbeat
        self._lease = timedelta(seconds=settings.lease_seconds)
        self._database = PatientDatabase(settings, heartbeat)
        self._store = ModelStore(self._database, settings, self._fetching)
        self._cores = Cores(name)
        self._described: tuple[str, ...] | None = None
        # A large model may take long between two reports, but it finishes batch after batch.
        torch.nn.modules.module.register_module_forward_hook(
            lambda module, *_: heartbeat.beat() if isinstance(module, _NETWORKS) else None
        )
        if cause := unused_gpu():
            log.warning("the worker cannot use its GPU, and runs on the CPU", cause=cause)
        self._publish(device=f"cpu, as {cause}" if cause else str(device()), download=None)
        self._describe()

    def run(self, job_id: int, task_id: int, show: Show) -> str:
        """What is returned or raised reaches Flower and the logs, so it quotes no row."""
        with structlog.contextvars.bound_contextvars(job=job_id, task=task_id):
            try:
                with self._heartbeat.working_on(task_id):
                    return self._attempt(task_id, show)
            except tasks.SupersededError as error:
                log.info(f"task {error.outcome}")
                self._let_go(task_id)
                return error.outcome
            except ServerError as error:
                log.warning("task dropped; it will run again", cause=str(error))
                self._let_go(task_id)
                raise JobError(str(error)) from None
            finally:
                self._describe()

    def _attempt(self, task_id: int, show: Show) -> str:
        with self._database.transaction() as session:
            if not (task := tasks.claim(session, task_id, self._name, self._lease)):
                return "duplicate"
            job = session.get_one(Job, task.job_id)
            version = session.get_one(Version, task.version_id)
            self._cores.take_share(session, task)
        log.info("task started", action=task.action, attempt=task.attempt, failures=task.failures)
        start, report = time.monotonic(), self._reporter(task, show)
        try:
            with self._heartbeat.excused():
                if task.action != "judge":
                    method_of(version)
            write = STAGES[task.action](ClaimedTask(task, job, version, self._store, report))
            with self._database.transaction() as session:
                fenced = tasks.fence(session, task)
                write(session)
                tasks.finish(session, fenced)
        except (tasks.SupersededError, UnreachableError, SystemExit):
            raise
        except BaseException as error:  # A panic in a Rust tokenizer is no Exception.
            known = self._known_cause(error)
            cause = known or _place_of(error)
        else:
            seconds = round(time.monotonic() - start, 3)
            log.info("task done", action=task.action, rows=task.rows, seconds=seconds)
            return f"{task.rows} rows"
        # Out here, so that no error carries a context whose message might quote a row.
        log.error("task failed", action=task.action, cause=cause)
        with self._database.transaction() as session:
            tasks.fail(session, tasks.fence(session, task), cause, hopeless=known is not None)
        _leave_if_device_is_broken()
        raise JobError(cause)

    def _known_cause(self, error: BaseException) -> str | None:
        """Of an error that no row is to blame for, and that another try would not mend."""
        if isinstance(error, FewmarkError):
            return str(error)
        if isinstance(error, SafetensorError):
            return f"a model's weights are damaged, as {self._name} read them: {error}"
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"the disk of {self._name} is full"
        return None

    def _reporter(self, task: Task, show: Show) -> Callable[[float], None]:
        due = broker_due = 0.0

        def report(share: float) -> None:
            nonlocal due, broker_due
            self._heartbeat.beat()
            if time.monotonic() < due:
                return
            with suppress(UnreachableError), self._database.transaction() as session:
                tasks.fence(session, task).progress = share
                self._cores.take_share(session, task)
            if time.monotonic() >= broker_due:
                try:
                    with self._heartbeat.excused():
                        show(share)
                except Exception:  # Flower can do without; each transport has its own errors.
                    broker_due = time.monotonic() + _SECONDS_TO_SHUN_THE_BROKER
            due = time.monotonic() + _SECONDS_BETWEEN_REPORTS

        return report

    def _let_go(self, task_id: int) -> None:
        """Or the task, and this worker with it, would count as busy until the lease ran out."""
        with suppress(ServerError), self._database.transaction() as session:
            tasks.release(session, (Task.id == task_id) & tasks.held_by(self._name))
            tasks.wake_schedulers(session)

    def _describe(self) -> None:
        """Tell `fewmark status` and the schedulers which models are warm here."""
        keys = (key for key in self._store.models.warm.keys() if isinstance(key, tuple))  # noqa: SIM118
        warm = tuple(sorted({p.name for key in keys for p in key if isinstance(p, Pretrained)}))
        if warm != self._described and self._publish(warm=warm):
            self._described = warm

    @contextmanager
    def _fetching(self) -> Iterator[Progress]:
        """A download times itself out, so the supervisor need not."""
        with self._heartbeat.excused():
            try:
                yield lambda state: self._publish(download=state)
            finally:
                self._publish(download=None)

    def _publish(self, **facts: object) -> bool:
        """Set columns of this worker's `Process`, unless Postgres is away."""
        with suppress(ServerError):
            with self._database.transaction() as session:
                session.execute(update(Process).where(Process.name == self._name).values(facts))
            return True
        return False


def _place_of(error: BaseException) -> str:
    """The message of an error that we did not write may quote a row: give its place instead."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(frame.filename).name}, line {frame.lineno}"


def _leave_if_device_is_broken() -> None:
    """After an error within a kernel, CUDA fails every call until the process is replaced."""
    if device().type == "cuda":
        try:
            torch.cuda.synchronize()
        except RuntimeError:
            os._exit(1)
