"""Judges, and what they have been asked."""

from datetime import datetime

from sqlalchemy import (
    BigInteger,
    ForeignKey,
)
from sqlalchemy.orm import Mapped, mapped_column

from fewmark_shared.judging import Prompt
from fewmark_shared.judging.settings import JudgeSettings
from fewmark_shared.options import JudgeId
from fewmark_shared.tables.base import Base, Now, Typed, part_of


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
    job_id: Mapped[int] = part_of("jobs")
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
    job_id: Mapped[int] = part_of("jobs")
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
