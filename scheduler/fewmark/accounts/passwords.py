"""Passwords, hashed with Argon2. Each wrong guess past the first few doubles the wait."""

import math
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import func
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from fewmark.accounts import credentials, users
from fewmark_shared.errors import InputError
from fewmark_shared.tables import LoginFailures, User

SHORTEST = 10
_FREE_GUESSES = 4
_MOST_DOUBLINGS = 9
"""About eight minutes: slow for a guesser, and not a way to lock someone out for the day."""

_hasher = PasswordHasher()


class Refusal(NamedTuple):
    """Returned and not raised, since the count of failures has to be committed."""

    wait_seconds: int
    """Above 0, the password was not even tried."""


def check(session: Session, name: str, password: str) -> User | Refusal:
    """A name with no account takes as long, and is slowed the same, as one with."""
    counted = insert(LoginFailures).values(folded_name=users.folded(name), count=0)
    # The update locks the row, so guesses at one name take turns.
    counted = counted.on_conflict_do_update(
        index_elements=["folded_name"], set_={"count": LoginFailures.count}
    )
    failures, now = session.execute(counted.returning(LoginFailures, func.clock_timestamp())).one()
    if failures.not_before > now:
        return Refusal(math.ceil((failures.not_before - now).total_seconds()))
    user = users.named(session, name)
    stored = user.password_hash if user and not user.disabled else None
    if _matches(stored or _decoy(), password) and user and stored:
        session.delete(failures)
        return user
    failures.count += 1
    doublings = min(failures.count - _FREE_GUESSES, _MOST_DOUBLINGS)
    failures.not_before = now + timedelta(seconds=2**doublings if doublings > 0 else 0)
    return Refusal(0)


def change(session: Session, user: User, password: str, keep_session: str = "") -> None:
    """It logs the account out everywhere else."""
    if len(password) < SHORTEST:
        cause = f"a password has at least {SHORTEST} characters"
        raise InputError(cause, code="short_password", n=SHORTEST)
    session.get_one(User, user.id).password_hash = _hasher.hash(password)
    credentials.end_all(session, user, "session", but=keep_session)


def _matches(stored: str, password: str) -> bool:
    try:
        return _hasher.verify(stored, password)
    except VerifyMismatchError:
        return False


@cache
def _decoy() -> str:
    return _hasher.hash("")
