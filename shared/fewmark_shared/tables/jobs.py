"""Jobs, their tasks, and the processes that run them."""

from datetime import datetime
from typing import Literal

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    ForeignKey,
    Index,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column

from fewmark_shared.queues import Action, Queue
from fewmark_shared.tables.base import Base, Now, Serial, Typed, part_of

JobKind = Literal["grade", "classify", "train", "suggest", "compare", "ask"]
JobState = Literal["queued", "running", "done", "failed", "cancelled"]
TaskState = Literal["pending", "queued", "running", "done", "failed"]


class Job(Base):
    """Only tasks of the current `stage` may run. A fit sees decisions up to `last_decision`."""

    __tablename__ = "jobs"
    __table_args__ = (
        CheckConstraint("(state = 'failed') = (error IS NOT NULL)", "failure_has_cause"),
    )
    id: Mapped[Serial]
    kind: Mapped[JobKind]
    state: Mapped[JobState] = mapped_column(default="queued", index=True)
    stage: Mapped[int] = mapped_column(default=0)
    exam_id: Mapped[int] = part_of("exams", key=False)
    input_id: Mapped[int] = part_of("inputs", key=False)
    version_id: Mapped[int] = mapped_column(BigInteger, ForeignKey("versions.id"))
    parent_id: Mapped[int | None] = mapped_column(BigInteger, ForeignKey("jobs.id"), index=True)
    last_decision: Mapped[int] = mapped_column(BigInteger)
    priority: Mapped[int] = mapped_column(default=0)
    interim: Mapped[bool] = mapped_column(server_default=false())
    """The app made it to learn from marks, and no one has taken its results."""
    key: Mapped[str | None] = mapped_column(unique=True)
    fingerprint: Mapped[str] = mapped_column(default="")
    picks: Mapped[int | None]
    """How many answers a question to suggest."""
    error: Mapped[str | None]
    created_at: Mapped[Now]
    finished_at: Mapped[datetime | None]


class Task(Base):
    """Work on the items, for `apply`, or else the subjects, numbered `start` up to `stop`.

    The row is the outbox, the lease and the fence: only the holder of `attempt` may finish it.
    """

    __tablename__ = "tasks"
    __table_args__ = (
        Index(None, "job_id", "stage", "state", "id"),
        Index(None, "deadline", postgresql_where="deadline IS NOT NULL"),
        CheckConstraint(
            "(state IN ('queued', 'running')) = (deadline IS NOT NULL)", "out_has_deadline"
        ),
    )
    id: Mapped[Serial]
    job_id: Mapped[int] = mapped_column(BigInteger, ForeignKey("jobs.id", ondelete="CASCADE"))
    stage: Mapped[int]
    action: Mapped[Action]
    queue: Mapped[Queue]
    version_id: Mapped[int] = mapped_column(BigInteger)
    start: Mapped[int]
    stop: Mapped[int]
    rows: Mapped[int]
    state: Mapped[TaskState] = mapped_column(default="pending")
    attempt: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    cause: Mapped[str | None]
    progress: Mapped[float | None]
    """The share done. None until this attempt's model has loaded and shown that it works."""
    worker: Mapped[str | None]
    checkpoint: Mapped[str | None] = mapped_column(ForeignKey("blobs.hash"))
    not_before: Mapped[Now]
    deadline: Mapped[datetime | None]
    sent_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None] = mapped_column(index=True)


class Pick(Base):
    """A row that a `suggest` job found most worth marking."""

    __tablename__ = "picks"
    job_id: Mapped[int] = part_of("jobs")
    position: Mapped[int] = mapped_column(primary_key=True)
    rank: Mapped[int]


class Audit(Base):
    """Rows drawn at random, for blind marking, from a job's `population` of automatic ones."""

    __tablename__ = "audits"
    job_id: Mapped[int] = part_of("jobs")
    population: Mapped[int]
    positions: Mapped[tuple[int, ...]] = mapped_column(Typed(tuple[int, ...]))


class Process(Base):
    """A worker or a scheduler. It counts as alive until `alive_until`."""

    __tablename__ = "processes"
    name: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[Literal["scheduler", "worker"]]
    queues: Mapped[tuple[Queue, ...]] = mapped_column(Typed(tuple[Queue, ...]), default=())
    device: Mapped[str] = mapped_column(default="")
    warm: Mapped[tuple[str, ...]] = mapped_column(Typed(tuple[str, ...]), default=())
    download: Mapped[str | None]
    """The model that it is fetching from the hub, and how far it has got."""
    alive_until: Mapped[datetime]
