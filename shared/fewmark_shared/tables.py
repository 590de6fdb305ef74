"""The tables. A change here needs a migration, and a test checks that the two agree."""

from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal

import msgspec
from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    func,
)
from sqlalchemy.dialects.postgresql import JSON
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from fewmark_shared import methods, records
from fewmark_shared.agreement import Agreement
from fewmark_shared.judging import Prompt
from fewmark_shared.judging.settings import JudgeSettings
from fewmark_shared.language import Language
from fewmark_shared.options import JudgeId, Options, Pretrained
from fewmark_shared.queues import Action, Queue

JobKind = Literal["grade", "classify", "train", "suggest", "compare", "ask"]
JobState = Literal["queued", "running", "done", "failed", "cancelled"]
TaskState = Literal["pending", "queued", "running", "done", "failed"]
Role = Literal["admin", "lead", "marker"]
ExamRole = Literal["lead", "marker"]
Purpose = Literal["third", "second", "review", "check", "seed", "group"]
"""Why a row was handed out: for the queue's reasons, to measure its marker, or with a like one."""
CredentialKind = Literal["session", "token", "link", "invitation"]


class Typed(TypeDecorator[Any]):
    """A JSON column that holds one type of record. The engine passes JSON through as bytes."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def __init__(self, holds: Any) -> None:
        super().__init__()
        self.holds = holds

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        return None if value is None else msgspec.json.encode(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else _decoder(self.holds).decode(value)


_decoder = cache(msgspec.json.Decoder)

Serial = Annotated[int, mapped_column(BigInteger, primary_key=True)]
Now = Annotated[datetime, mapped_column(server_default=func.now())]


def _part_of(table: str, *, key: bool = True) -> Any:
    """A reference to the row that owns this one, and takes it along when deleted."""
    owner = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return mapped_column(BigInteger, owner, primary_key=key, index=not key)


def _bulk_part() -> Any:
    """The same without a foreign key, whose check would double the time to load a row."""
    return mapped_column(BigInteger, primary_key=True)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {str: Text, Literal: Text, datetime: DateTime(timezone=True)}  # noqa: RUF012


class Exam(Base):
    """Rows of answers or texts, with every person's mark for them. It outlives its jobs.

    A `double_marking` share of the rows that people mark need a second mark. Two marks agree
    when they differ by no more than `threshold`.
    """

    __tablename__ = "exams"
    id: Mapped[Serial]
    name: Mapped[str] = mapped_column(unique=True)
    threshold: Mapped[float] = mapped_column(default=0)
    scaled_thresholds: Mapped[dict[str, float]] = mapped_column(
        Typed(dict[str, float]), default=dict
    )
    """The threshold of each question whose marks have been scaled, by the question's id."""
    double_marking: Mapped[float] = mapped_column(default=0)
    created_at: Mapped[Now]

    def threshold_for(self, subject_id: str) -> float:
        return self.scaled_thresholds.get(subject_id, self.threshold)


class Input(Base):
    """A revision of an exam, and what a job works on: its subjects, and its first `total` rows.

    Late scripts and a corrected key each make a new one, so no job's input ever changes.
    """

    __tablename__ = "inputs"
    id: Mapped[Serial]
    exam_id: Mapped[int] = _part_of("exams", key=False)
    name: Mapped[str]
    layout: Mapped[str]
    columns: Mapped[tuple[str, ...]] = mapped_column(Typed(tuple[str, ...]))
    total: Mapped[int] = mapped_column(default=0)
    digest: Mapped[str] = mapped_column(default="")
    last_decision: Mapped[int | None] = mapped_column(BigInteger)
    """Set when a maximum or the labels change: later decisions do not fit these subjects."""


class InputSubject(Base):
    """A question or the set of labels. Its items are those numbered `first_item` onwards."""

    __tablename__ = "subjects"
    input_id: Mapped[int] = _part_of("inputs")
    position: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[records.Subject] = mapped_column(Typed(records.Subject))
    language: Mapped[Language]
    first_item: Mapped[int]
    items: Mapped[int]
    rows: Mapped[int]
    size: Mapped[int] = mapped_column(BigInteger)


class InputRow(Base):
    """`key` is the hash of what a model sees of the row: its subject's id and its text."""

    __tablename__ = "rows"
    # Partial, so that a planner with no statistics cannot choose it to find a row by position.
    __table_args__ = (Index(None, "exam_id", "subject", postgresql_where="subject >= 0"),)
    exam_id: Mapped[int] = _bulk_part()
    position: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str]
    subject: Mapped[int]
    key: Mapped[bytes]
    size: Mapped[int]
    row: Mapped[records.Row] = mapped_column(Typed(records.Row))


class Item(Base):
    """A distinct key, with its first row. Numbered by subject, then by key: a fixed shuffle."""

    __tablename__ = "items"
    input_id: Mapped[int] = _bulk_part()
    number: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[int]
    key: Mapped[bytes]
    size: Mapped[int]
    position: Mapped[int]
    rows: Mapped[int]


class Decision(Base):
    """What a person did to a row, and how that left it. Never changed: the row's latest holds.

    `fewmark.exams.settling` says what the columns from `number` on mean.
    """

    __tablename__ = "decisions"
    __table_args__ = (
        Index(None, "exam_id", "position", "id"),
        Index(None, "exam_id", "subject", "id"),
    )
    id: Mapped[Serial]
    exam_id: Mapped[int] = mapped_column(BigInteger)
    input_id: Mapped[int] = mapped_column(BigInteger)
    """The revision of the questions that it was given under."""
    position: Mapped[int]
    subject: Mapped[int]
    source: Mapped[str]
    created_at: Mapped[Now]
    number: Mapped[int]
    act: Mapped[records.Act]
    marker: Mapped[str]
    given: Mapped[records.Human | None] = mapped_column(Typed(records.Human))
    shown: Mapped[float | str | None] = mapped_column(Typed(float | str))
    counting: Mapped[tuple[int, ...]] = mapped_column(Typed(tuple[int, ...]))
    human: Mapped[records.Human | None] = mapped_column(Typed(records.Human))
    awaits: Mapped[records.Awaited | None]


class Blob(Base):
    """Weights, a file of a user's model, or a knowledge base, under the SHA-256 of its bytes."""

    __tablename__ = "blobs"
    hash: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger)


class BlobChunk(Base):
    __tablename__ = "blob_chunks"
    hash: Mapped[str] = mapped_column(
        ForeignKey("blobs.hash", ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Version(Base):
    """A model version. It has no `number`, and users cannot see it, until its fit is whole.

    A deleted version keeps this row alone, so that its number is never given out again.
    """

    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("name", "number"),)
    id: Mapped[Serial]
    name: Mapped[str]
    number: Mapped[int | None]
    kind: Mapped[methods.ModelKind]
    options: Mapped[Options] = mapped_column(Typed(Options))
    base_id: Mapped[int | None] = mapped_column(BigInteger, ForeignKey("versions.id"))
    parent: Mapped[str] = mapped_column(default="")
    data_name: Mapped[str] = mapped_column(default="")
    data_digest: Mapped[str] = mapped_column(default="")
    pretrained: Mapped[tuple[Pretrained, ...]] = mapped_column(
        Typed(tuple[Pretrained, ...]), default=()
    )
    agreement: Mapped[Agreement | None] = mapped_column(Typed(Agreement))
    libraries: Mapped[dict[str, str]] = mapped_column(Typed(dict[str, str]), default=dict)
    created_at: Mapped[Now]
    deleted_at: Mapped[datetime | None]

    @property
    def label(self) -> str:
        return f"{self.name}:{self.number}"

    @property
    def method(self) -> methods.MethodSpec:
        return methods.find(self.kind, self.options.method)


class Holding(Base):
    """A version needs this blob. A blob that nothing holds is swept away."""

    __tablename__ = "holdings"
    version_id: Mapped[int] = _part_of("versions")
    blob: Mapped[str] = mapped_column(ForeignKey("blobs.hash"), primary_key=True, index=True)


class Part(Base):
    """What a version learnt for one subject, from `batch` unmarked texts and its samples."""

    __tablename__ = "parts"
    version_id: Mapped[int] = _part_of("versions")
    subject_id: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[records.Subject] = mapped_column(Typed(records.Subject))
    artifact: Mapped[str]
    pretrained: Mapped[tuple[Pretrained, ...]] = mapped_column(Typed(tuple[Pretrained, ...]))
    batch: Mapped[int]
    kept_from: Mapped[int | None] = mapped_column(BigInteger)
    """The earlier version that learnt it, if this one had nothing new to learn of the subject."""
    samples_from: Mapped[int | None] = mapped_column(BigInteger)
    """The earlier version that its samples are stored under, if they were not copied to this."""
    agreement: Mapped[Agreement | None] = mapped_column(Typed(Agreement))

    @property
    def results_version(self) -> int:
        """The version that the part's results are stored under."""
        return self.kept_from or self.version_id


class VersionSample(Base):
    """A row that a version learnt from, and what the method gave it without having seen it."""

    __tablename__ = "samples"
    version_id: Mapped[int] = _part_of("versions")
    id: Mapped[str] = mapped_column(primary_key=True)
    row: Mapped[records.Row] = mapped_column(Typed(records.Row))
    held_out: Mapped[records.Result | None] = mapped_column(Typed(records.Result))


class Alias(Base):
    """The latest row for a name and alias is in force; a rollback deletes it."""

    __tablename__ = "aliases"
    id: Mapped[Serial]
    name: Mapped[str]
    alias: Mapped[str]
    version_id: Mapped[int] = _part_of("versions", key=False)
    created_at: Mapped[Now]


class StoredResult(Base):
    """The key makes the first write win, so one text has one result under one version."""

    __tablename__ = "results"
    version_id: Mapped[int] = _bulk_part()
    key: Mapped[bytes] = mapped_column(primary_key=True)
    review: Mapped[bool]
    result: Mapped[records.Result] = mapped_column(Typed(records.Result))
    rank: Mapped[int | None]
    """Its place among the texts that the fit found most worth marking."""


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
    exam_id: Mapped[int] = _part_of("exams", key=False)
    input_id: Mapped[int] = _part_of("inputs", key=False)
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
    job_id: Mapped[int] = _part_of("jobs")
    position: Mapped[int] = mapped_column(primary_key=True)
    rank: Mapped[int]


class Audit(Base):
    """Rows drawn at random, for blind marking, from a job's `population` of automatic ones."""

    __tablename__ = "audits"
    job_id: Mapped[int] = _part_of("jobs")
    population: Mapped[int]
    positions: Mapped[tuple[int, ...]] = mapped_column(Typed(tuple[int, ...]))


class Judge(Base):
    """A language model that jobs may name as a second reader."""

    __tablename__ = "judges"
    name: Mapped[str] = mapped_column(primary_key=True)
    settings: Mapped[JudgeSettings] = mapped_column(Typed(JudgeSettings))
    created_at: Mapped[Now]

    @property
    def identity(self) -> JudgeId:
        return JudgeId(self.name, self.settings.fingerprint)


class JudgeUse(Base):
    """A job's leave to ask a judge, and what came of it. It sends nothing before `rests_until`."""

    __tablename__ = "judge_uses"
    job_id: Mapped[int] = _part_of("jobs")
    judge: Mapped[str]
    limit: Mapped[int | None]
    requests: Mapped[int] = mapped_column(default=0)
    unanswered: Mapped[int] = mapped_column(default=0)
    problem: Mapped[str | None]
    rests_until: Mapped[datetime | None]

    @property
    def allowed(self) -> int | None:
        return None if self.limit is None else max(0, self.limit - self.requests)


class JudgeRequest(Base):
    """What a job has yet to ask."""

    __tablename__ = "judge_requests"
    job_id: Mapped[int] = _part_of("jobs")
    digest: Mapped[bytes] = mapped_column(primary_key=True)
    rank: Mapped[int]
    prompt: Mapped[Prompt] = mapped_column(Typed(Prompt))


class JudgeReply(Base):
    """Under the hash of its judge and prompt, for each exam that uses it."""

    __tablename__ = "judge_replies"
    digest: Mapped[bytes] = mapped_column(primary_key=True)
    exam_id: Mapped[int] = mapped_column(
        BigInteger, ForeignKey("exams.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    reply: Mapped[str]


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


class Output(Base):
    """The SHA-256 of a file that fewmark wrote. Any other file may hold someone's marking."""

    __tablename__ = "outputs"
    hash: Mapped[str] = mapped_column(primary_key=True)


class User(Base):
    """An account in the app. Its `name` is the marker's name on each of its marks."""

    __tablename__ = "users"
    id: Mapped[Serial]
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[Role]
    password_hash: Mapped[str | None]
    invited_by: Mapped[int | None] = mapped_column(BigInteger)
    """Who may send the invitation again. None once the account has been used."""
    disabled: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Now]


class Credential(Base):
    """The SHA-256 of a secret that logs its user in. A link or an invitation works once."""

    __tablename__ = "credentials"
    id: Mapped[Serial]
    hash: Mapped[bytes] = mapped_column(unique=True)
    user_id: Mapped[int] = _part_of("users", key=False)
    kind: Mapped[CredentialKind]
    label: Mapped[str]
    created_at: Mapped[Now]
    expires_at: Mapped[datetime | None]


class LoginFailures(Base):
    """Wrong passwords in a row for a name, whether or not an account has it."""

    __tablename__ = "login_failures"
    folded_name: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]
    not_before: Mapped[Now]


class Member(Base):
    """A user's part in an exam. With no `subjects`, which are ids, they have them all."""

    __tablename__ = "members"
    exam_id: Mapped[int] = _part_of("exams")
    user_id: Mapped[int] = _part_of("users")
    role: Mapped[ExamRole]
    subjects: Mapped[tuple[str, ...] | None] = mapped_column(Typed(tuple[str, ...]))
    seed_every: Mapped[int] = mapped_column(default=0)
    """One in this many of their answers is one that a lead has marked; 0 is none."""


class Claim(Base):
    """A row that was handed to a marker, named in folded case. It is theirs until it expires."""

    __tablename__ = "claims"
    exam_id: Mapped[int] = _part_of("exams")
    marker: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[int]
    purpose: Mapped[Purpose]
    skipped: Mapped[bool] = mapped_column(default=False)
    turn: Mapped[int] = mapped_column(BigInteger)
    """Its place among the marker's claims."""
    expires_at: Mapped[datetime]


class Flag(Base):
    """A row that a marker has passed to the lead. No one is handed it while the flag stands."""

    __tablename__ = "flags"
    exam_id: Mapped[int] = _part_of("exams")
    position: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[int]
    marker: Mapped[str]
    note: Mapped[str]
    created_at: Mapped[Now]


class SeedMark(Base):
    """What a marker gave a row that a lead had marked. It measures them, and changes no mark."""

    __tablename__ = "seed_marks"
    exam_id: Mapped[int] = _part_of("exams")
    marker: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[int]
    given: Mapped[records.Human] = mapped_column(Typed(records.Human))
    agrees: Mapped[bool]
    created_at: Mapped[Now]


class Draft(Base):
    """An uploaded file on its way to being an exam, with the key as it is being mended."""

    __tablename__ = "drafts"
    id: Mapped[Serial]
    user_id: Mapped[int] = _part_of("users", key=False)
    kind: Mapped[methods.ModelKind]
    file_name: Mapped[str]
    data: Mapped[bytes] = mapped_column(deferred=True)
    encoding: Mapped[str] = mapped_column(default="")
    columns: Mapped[dict[str, str]] = mapped_column(Typed(dict[str, str]), default=dict)
    key: Mapped[list[dict[str, str]] | None] = mapped_column(Typed(list[dict[str, str]]))
    """The rows of a file of questions or labels. None while they come from the upload itself."""
    created_at: Mapped[Now]


class Reply(Base):
    """What a write over HTTP answered, so that sending it again under its key repeats nothing."""

    __tablename__ = "replies"
    user_id: Mapped[int] = _part_of("users")
    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[bytes]
    body: Mapped[bytes]
    created_at: Mapped[Now]
