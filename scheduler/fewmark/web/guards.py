"""What every request passes before any route sees it. All needs a login unless it is listed here.

The script makes every write, so a browser always says where one comes from. That is what stops
another site's requests, and forms need no token.
"""

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy import exists, select
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fewmark.accounts import credentials
from fewmark.web.failures import refusal
from fewmark.web.rendering import login_address
from fewmark_shared.errors import FewmarkError, ForbiddenError, ServerError
from fewmark_shared.store.database import Database
from fewmark_shared.tables import Member, User

COOKIE = "fewmark_session"

_FOR_ALL = ("/static/", "/openapi.json", "/health")
_WAYS_IN = ("/login", "/join/")
_BODY_BYTES = 2**20
"""For all but those who may upload."""
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guards:
    def __init__(self, app: ASGIApp, database: Database, upload_bytes: int) -> None:
        self._app, self._database = app, database
        self._small = RequestBodyLimitMiddleware(app, _BODY_BYTES)
        self._large = RequestBodyLimitMiddleware(app, upload_bytes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                for name, value in (_HEADERS | {"Cache-Control": caching}).items():
                    headers.setdefault(name, value)
            await send(message)

        return await (await self._handler(Request(scope)))(scope, receive, send_guarded)

    async def _handler(self, request: Request) -> ASGIApp:
        path = request.scope["path"]
        if _is_cross_site(request):
            return refusal(request, ForbiddenError("requests from other sites are refused"))
        if path.startswith(_FOR_ALL):
            return self._small
        try:
            user = request.state.user = await run_in_threadpool(self._user, request)
        except ServerError:
            return refusal(request, ServerError("the database cannot be reached", code="no_store"))
        if user is None and not path.startswith(_WAYS_IN):
            return _ask_for_login(request)
        if user is None:
            return self._small
        is_upload = request.headers.get("content-type", "").startswith("multipart/")
        may_upload = user.role != "marker" or (
            is_upload and await run_in_threadpool(self._leads_an_exam, user)
        )
        return self._large if may_upload else self._small

    def _user(self, request: Request) -> User | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        with self._database.transaction() as session:
            if scheme.lower() == "bearer":
                return credentials.holder(session, token, "token")
            secret = request.cookies.get(COOKIE)
            user = credentials.holder(session, secret, "session") if secret else None
        # The script says whom its page was made for, so that no one's marks become another's.
        return (
            user
            if user and request.headers.get("fewmark-user") in (None, "", str(user.id))
            else None
        )

    def _leads_an_exam(self, user: User) -> bool:
        with self._database.transaction() as session:
            return bool(
                session.scalar(
                    select(exists().where(Member.user_id == user.id, Member.role == "lead"))
                )
            )


def _is_cross_site(request: Request) -> bool:
    """Following a link to a page is not: it changes nothing, and shows the other site nothing."""
    if request.method in ("GET", "HEAD") and not request.scope["path"].startswith("/api/"):
        return False
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def _ask_for_login(request: Request) -> Response:
    if request.method == "GET" and not request.scope["path"].startswith("/api"):
        return RedirectResponse(login_address(request), 303)
    response = refusal(request, FewmarkError("log in, or send a token", code="log_in"), 401)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response
