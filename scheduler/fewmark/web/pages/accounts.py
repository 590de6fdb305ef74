"""One's own account, and an admin's list of them all."""

from fastapi import APIRouter, Request, Response

from fewmark.accounts import credentials, passwords
from fewmark.web.api.accounts import list_users
from fewmark.web.api.routing import Paging
from fewmark.web.context import Admin, Db, Me
from fewmark.web.rendering import page

router = APIRouter()


@router.get("/account")
def account(request: Request, session: Db, user: Me) -> Response:
    tokens = credentials.tokens(session, user)
    return page(request, "account.html", tokens=tokens, shortest=passwords.SHORTEST)


@router.get("/people")
def people(request: Request, session: Db, admin: Admin, paging: Paging) -> Response:
    return page(request, "people.html", people=list_users(session, admin, paging), paging=paging)
