"""Accounts. An admin may do all, a lead may make exams, and a marker marks what they are given."""

import re
from unicodedata import normalize

from msgspec import Struct
from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from fewmark_shared.errors import InputError, NotFoundError
from fewmark_shared.tables import Credential, Role, User

_NAME = re.compile(r"\w[\w .'’@·-]{0,59}")


class UserInfo(Struct, frozen=True):
    name: str
    role: Role
    has_password: bool
    disabled: bool


def describe(user: User) -> UserInfo:
    return UserInfo(user.name, user.role, user.password_hash is not None, user.disabled)


def folded(name: str) -> str:
    return _tidy(name).casefold()


def named(session: Session, name: str) -> User | None:
    return session.scalar(select(User).where(User.folded_name == folded(name)))


def find(session: Session, name: str) -> User:
    if user := named(session, name):
        return user
    raise NotFoundError(f"there is no account called {name}")


def create(session: Session, name: str, role: Role, invited_by: User | None = None) -> User:
    if not _NAME.fullmatch(name := _tidy(name)):
        cause = "a name has up to 60 letters, digits, spaces and . ' @ -, and starts with a letter"
        raise InputError(cause, code="bad_name")
    new = insert(User).values(
        name=name, folded_name=folded(name), role=role, invited_by=invited_by and invited_by.id
    )
    user: User | None = session.scalar(new.on_conflict_do_nothing().returning(User))
    if user:
        return user
    raise InputError(f"there is already an account called {name}", code="name_taken", name=name)


def listed(session: Session, limit: int, offset: int = 0) -> list[UserInfo]:
    found = select(User).order_by(User.folded_name).limit(limit).offset(offset)
    return [describe(user) for user in session.scalars(found)]


def change(session: Session, admin: User, user: User, role: Role, disabled: bool) -> None:
    """No admin can change their own account, so there is always one left."""
    if user.id == admin.id:
        raise InputError("another admin must change your own account", code="own_account")
    user.role, user.disabled = role, disabled
    if disabled:
        session.execute(delete(Credential).where(Credential.user_id == user.id))


def _tidy(name: str) -> str:
    return " ".join(normalize("NFKC", name).split())
