"""Model versions, what they are made of, and their results."""

from datetime import datetime

from sqlalchemy import (
    BigInteger,
    ForeignKey,
    UniqueConstraint,
)
from sqlalchemy.orm import Mapped, mapped_column

from fewmark_shared import methods, records
from fewmark_shared.agreement import Agreement
from fewmark_shared.options import Options, Pretrained
from fewmark_shared.tables.base import Base, Now, Serial, Typed, bulk_part, part_of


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
    version_id: Mapped[int] = part_of("versions")
    blob: Mapped[str] = mapped_column(ForeignKey("blobs.hash"), primary_key=True, index=True)


class Part(Base):
    """What a version learnt for one subject, from `batch` unmarked texts and its samples."""

    __tablename__ = "parts"
    version_id: Mapped[int] = part_of("versions")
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
    version_id: Mapped[int] = part_of("versions")
    id: Mapped[str] = mapped_column(primary_key=True)
    row: Mapped[records.Row] = mapped_column(Typed(records.Row))
    held_out: Mapped[records.Result | None] = mapped_column(Typed(records.Result))


class Alias(Base):
    """The latest row for a name and alias is in force; a rollback deletes it."""

    __tablename__ = "aliases"
    id: Mapped[Serial]
    name: Mapped[str]
    alias: Mapped[str]
    version_id: Mapped[int] = part_of("versions", key=False)
    created_at: Mapped[Now]


class StoredResult(Base):
    """The key makes the first write win, so one text has one result under one version."""

    __tablename__ = "results"
    version_id: Mapped[int] = bulk_part()
    key: Mapped[bytes] = mapped_column(primary_key=True)
    review: Mapped[bool]
    result: Mapped[records.Result] = mapped_column(Typed(records.Result))
    rank: Mapped[int | None]
    """Its place among the texts that the fit found most worth marking."""
