"""An exam, its revisions and rows, and people's marks."""

from sqlalchemy import (
    BigInteger,
    Index,
)
from sqlalchemy.orm import Mapped, mapped_column

from fewmark_shared import records
from fewmark_shared.language import Language
from fewmark_shared.tables.base import Base, Now, Serial, Typed, bulk_part, part_of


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
    columns: Mapped[dict[str, str] | None] = mapped_column(Typed(dict[str, str]))
    """The headers that were chosen for fewmark's columns, if it was set up in the app."""
    created_at: Mapped[Now]

    def threshold_for(self, subject_id: str) -> float:
        return self.scaled_thresholds.get(subject_id, self.threshold)


class Input(Base):
    """A revision of an exam, and what a job works on: its subjects, and its first `total` rows.

    Late scripts and a corrected key each make a new one, so no job's input ever changes.
    """

    __tablename__ = "inputs"
    id: Mapped[Serial]
    exam_id: Mapped[int] = part_of("exams", key=False)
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
    input_id: Mapped[int] = part_of("inputs")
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
    exam_id: Mapped[int] = bulk_part()
    position: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str]
    subject: Mapped[int]
    key: Mapped[bytes]
    size: Mapped[int]
    row: Mapped[records.Row] = mapped_column(Typed(records.Row))


class Item(Base):
    """A distinct key, with its first row. Numbered by subject, then by key: a fixed shuffle."""

    __tablename__ = "items"
    input_id: Mapped[int] = bulk_part()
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


class Output(Base):
    """The SHA-256 of a file that fewmark wrote. Any other file may hold someone's marking."""

    __tablename__ = "outputs"
    hash: Mapped[str] = mapped_column(primary_key=True)
