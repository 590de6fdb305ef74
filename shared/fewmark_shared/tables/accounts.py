"""The app's users, and what it keeps for each."""

from datetime import datetime
from typing import Literal

from sqlalchemy import (
    BigInteger,
)
from sqlalchemy.orm import Mapped, mapped_column

from fewmark_shared import methods
from fewmark_shared.tables.base import Base, Now, Serial, Typed, part_of

Role = Literal["admin", "lead", "marker"]
CredentialKind = Literal["session", "token", "link", "invitation"]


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
    user_id: Mapped[int] = part_of("users", key=False)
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


class Draft(Base):
    """An uploaded file on its way to being an exam, with the key as it is being mended."""

    __tablename__ = "drafts"
    id: Mapped[Serial]
    user_id: Mapped[int] = part_of("users", key=False)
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
    user_id: Mapped[int] = part_of("users")
    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[bytes]
    body: Mapped[bytes]
    created_at: Mapped[Now]
