"""Who marks which exam, and what they hold."""

from datetime import datetime
from typing import Literal

from sqlalchemy import (
    BigInteger,
)
from sqlalchemy.orm import Mapped, mapped_column

from fewmark_shared import records
from fewmark_shared.tables.base import Base, Now, Typed, part_of

ExamRole = Literal["lead", "marker"]
Purpose = Literal["third", "second", "review", "check", "seed", "group"]
"""Why a row was handed out: for the queue's reasons, to measure its marker, or with a like one."""


class Member(Base):
    """A user's part in an exam. With no `subjects`, which are ids, they have them all."""

    __tablename__ = "members"
    exam_id: Mapped[int] = part_of("exams")
    user_id: Mapped[int] = part_of("users")
    role: Mapped[ExamRole]
    subjects: Mapped[tuple[str, ...] | None] = mapped_column(Typed(tuple[str, ...]))
    seed_every: Mapped[int] = mapped_column(default=0)
    """One in this many of their answers is one that a lead has marked; 0 is none."""


class Claim(Base):
    """A row that was handed to a marker, named in folded case. It is theirs until it expires."""

    __tablename__ = "claims"
    exam_id: Mapped[int] = part_of("exams")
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
    exam_id: Mapped[int] = part_of("exams")
    position: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[int]
    marker: Mapped[str]
    note: Mapped[str]
    created_at: Mapped[Now]


class SeedMark(Base):
    """What a marker gave a row that a lead had marked. It measures them, and changes no mark."""

    __tablename__ = "seed_marks"
    exam_id: Mapped[int] = part_of("exams")
    marker: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[int]
    given: Mapped[records.Human] = mapped_column(Typed(records.Human))
    agrees: Mapped[bool]
    created_at: Mapped[Now]
