"""The ways in and out: a password, the server's one-time link, and an invitation."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from sqlalchemy.orm import Session

from fewmark.accounts import credentials, passwords
from fewmark.accounts.passwords import Refusal
from fewmark.web.api.accounts import NewPassword
from fewmark.web.api.routing import Body, Line
from fewmark.web.context import Db
from fewmark.web.failures import refusal
from fewmark.web.guards import COOKIE
from fewmark.web.rendering import page
from fewmark_shared.errors import FewmarkError, ForbiddenError
from fewmark_shared.tables import User

router = APIRouter()

_OWN_PATH = re.compile(r"(/[\w.-]+)+(\?[\w=&%.+-]*)?")


class Login(Body):
    name: Line
    password: Line


@router.get("/login")
def login_page(request: Request, next: str = "/") -> Response:
    return page(request, "login.html", next=next if _OWN_PATH.fullmatch(next) else "/")


@router.post("/login")
def log_in(body: Login, request: Request, session: Db) -> Response:
    found = passwords.check(session, body.name, body.password)
    if not isinstance(found, Refusal):
        return _with_session(JSONResponse(None), request, session, found)
    if not found.wait_seconds:
        return refusal(request, FewmarkError("wrong name or password", code="wrong_password"), 401)
    slowed = FewmarkError("too many guesses", code="slow_down", n=found.wait_seconds)
    response = refusal(request, slowed, 429)
    response.headers["Retry-After"] = str(found.wait_seconds)
    return response


@router.get("/login/{secret}")
def follow_link(secret: str, request: Request, session: Db) -> Response:
    home = RedirectResponse("/", 303)
    if request.state.user and not credentials.holder(session, secret, "link"):
        return home  # The browser that the server opened has used it.
    return _with_session(home, request, session, credentials.spend(session, secret, "link"))


@router.get("/join/{secret}")
def invitation_page(secret: str, request: Request, session: Db) -> Response:
    """Looking does not use it up, so a chat program's preview of the link does no harm."""
    if (invited := credentials.holder(session, secret, "invitation")) is None:
        raise ForbiddenError("this link has been used, or has expired", code="link_spent")
    return page(request, "join.html", invited=invited, shortest=passwords.SHORTEST)


@router.post("/join/{secret}")
def join(secret: str, body: NewPassword, request: Request, session: Db) -> Response:
    user = credentials.spend(session, secret, "invitation")
    passwords.change(session, user, body.password)
    return _with_session(JSONResponse(None), request, session, user)


@router.post("/logout")
def log_out(request: Request, session: Db) -> Response:
    credentials.end(session, request.cookies.get(COOKIE, ""))
    response = JSONResponse(None)
    response.delete_cookie(COOKIE)
    return response


def _with_session(response: Response, request: Request, session: Session, user: User) -> Response:
    response.set_cookie(
        COOKIE,
        credentials.issue(session, user, "session"),
        max_age=int(credentials.LIFETIMES["session"].total_seconds()),
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )
    return response
