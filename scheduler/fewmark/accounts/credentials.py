"""Sessions, API tokens, one-time links and invitations. Only a hash of each secret is stored."""

import hashlib
import secrets
from datetime import datetime, timedelta

from msgspec import Struct
from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from fewmark.accounts import users
from fewmark_shared.errors import ForbiddenError, InputError, NotFoundError
from fewmark_shared.tables import Credential, CredentialKind, User

LIFETIMES: dict[CredentialKind, timedelta] = {
    "session": timedelta(days=14),
    "link": timedelta(hours=1),
    "invitation": timedelta(days=7),
}
"""A token lasts until it is revoked."""


class TokenInfo(Struct, frozen=True):
    id: int
    label: str
    created_at: datetime


def issue(session: Session, user: User, kind: CredentialKind, label: str = "") -> str:
    """The secret, which cannot be read again."""
    secret = secrets.token_urlsafe(32)
    expiry = func.now() + LIFETIMES[kind] if kind in LIFETIMES else None
    session.add(
        Credential(hash=_hash(secret), user_id=user.id, kind=kind, label=label, expires_at=expiry)
    )
    session.flush()
    return secret


def holder(session: Session, secret: str, kind: CredentialKind) -> User | None:
    return session.scalar(select(User).join(Credential).where(_valid(secret, kind), ~User.disabled))


def spend(session: Session, secret: str, kind: CredentialKind) -> User:
    """Use up a link or an invitation. Of two who try at once, one succeeds."""
    spent = delete(Credential).where(_valid(secret, kind)).returning(Credential.user_id)
    if (user_id := session.scalar(spent)) is None:
        raise ForbiddenError("this link has been used, or has expired", code="link_spent")
    user = session.get_one(User, user_id)
    user.invited_by = None
    return user


def link(session: Session, name: str) -> str:
    """For whoever runs the server. A name that is new gets an admin's account."""
    user = users.named(session, name) or users.create(session, name, "admin")
    if user.disabled:
        raise InputError(f"the account {user.name} is disabled: name another")
    return issue(session, user, "link")


def invite(session: Session, sender: User, user: User) -> str:
    """It sets the account's password, so only an admin may send one for an account in use."""
    if user.disabled or (sender.role != "admin" and user.invited_by != sender.id):
        raise ForbiddenError(f"you cannot make a link for {user.name}", code="cannot_invite")
    end_all(session, user, "invitation")
    return issue(session, user, "invitation")


def end(session: Session, secret: str) -> None:
    session.execute(delete(Credential).where(Credential.hash == _hash(secret)))


def end_all(session: Session, user: User, kind: CredentialKind, but: str = "") -> None:
    others = (Credential.user_id == user.id, Credential.hash != _hash(but))
    session.execute(delete(Credential).where(*others, Credential.kind == kind))


def tokens(session: Session, user: User) -> list[TokenInfo]:
    found = select(Credential.id, Credential.label, Credential.created_at).where(_tokens_of(user))
    return [TokenInfo(*each) for each in session.execute(found.order_by(Credential.id))]


def revoke(session: Session, user: User, token_id: int) -> None:
    gone = delete(Credential).where(_tokens_of(user), Credential.id == token_id)
    if session.scalar(gone.returning(Credential.id)) is None:
        raise NotFoundError(f"you have no token {token_id}")


def _tokens_of(user: User) -> ColumnElement[bool]:
    return (Credential.user_id == user.id) & (Credential.kind == "token")


def _valid(secret: str, kind: CredentialKind) -> ColumnElement[bool]:
    is_live = Credential.expires_at.is_(None) | (Credential.expires_at > func.now())
    return (Credential.hash == _hash(secret)) & (Credential.kind == kind) & is_live


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
