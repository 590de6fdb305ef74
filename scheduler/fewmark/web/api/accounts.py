"""One's own account and tokens, and for an admin, everyone's accounts."""

from fastapi import Request
from msgspec import Struct

from fewmark.accounts import credentials, passwords, users
from fewmark.accounts.credentials import TokenInfo
from fewmark.accounts.users import UserInfo
from fewmark.web.api.routing import ApiRouter, Body, Line, Page, Paging
from fewmark.web.context import Admin, Db, Me
from fewmark.web.guards import COOKIE
from fewmark_shared.tables import Role

router, secrets = ApiRouter("accounts"), ApiRouter("accounts", keeps_replies=False)


class NewPassword(Body):
    password: Line


class NewToken(Body):
    label: Line


class NewUser(Body):
    name: Line
    role: Role


class UserChange(Body):
    role: Role
    disabled: bool = False


class Token(Struct, frozen=True):
    token: str


class Invitation(Struct, frozen=True):
    """`link` works once, within a week. It is None for someone who can log in already."""

    name: str
    link: str | None

    @classmethod
    def of(cls, request: Request, name: str, secret: str | None) -> "Invitation":
        return cls(name, secret and f"{request.base_url}join/{secret}")


@router.get("/me")
def show_account(user: Me) -> UserInfo:
    return users.describe(user)


@secrets.put("/me/password")
def set_password(body: NewPassword, request: Request, session: Db, user: Me) -> None:
    """It ends the account's other sessions."""
    passwords.change(session, user, body.password, request.cookies.get(COOKIE, ""))


@router.get("/me/tokens")
def list_tokens(session: Db, user: Me, paging: Paging) -> Page[TokenInfo]:
    return paging.of_all(credentials.tokens(session, user))


@secrets.post("/me/tokens")
def make_token(body: NewToken, session: Db, user: Me) -> Token:
    """It can do all that its account can, and is shown only now."""
    return Token(credentials.issue(session, user, "token", body.label))


@router.delete("/me/tokens/{token}")
def revoke_token(token: int, session: Db, user: Me) -> None:
    credentials.revoke(session, user, token)


@router.get("/users")
def list_users(session: Db, _: Admin, paging: Paging) -> Page[UserInfo]:
    return paging.of(lambda limit, offset: users.listed(session, limit, offset))


@secrets.post("/users")
def add_user(body: NewUser, request: Request, session: Db, admin: Admin) -> Invitation:
    user = users.create(session, body.name, body.role, admin)
    return Invitation.of(request, user.name, credentials.invite(session, admin, user))


@router.put("/users/{name}")
def change_user(name: str, body: UserChange, session: Db, admin: Admin) -> None:
    """Disabling an account ends its sessions and revokes its tokens. Its marks stay."""
    users.change(session, admin, users.find(session, name), body.role, body.disabled)


@secrets.post("/users/{name}/invitation")
def invite_again(name: str, request: Request, session: Db, sender: Me) -> Invitation:
    """A link that sets a new password. A lead can make one only until their invitee has joined."""
    user = users.find(session, name)
    return Invitation.of(request, user.name, credentials.invite(session, sender, user))
