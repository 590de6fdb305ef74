"""Routes that return the application's own records, page them, and can be sent twice."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

import msgspec
from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.security import HTTPBearer
from msgspec import Struct
from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import func, select
from starlette.datastructures import UploadFile

from fewmark.web.context import Db, Me
from fewmark.web.failures import Failure
from fewmark_shared.errors import InputError
from fewmark_shared.tables import Reply

T = TypeVar("T")

Line = Annotated[str, StringConstraints(max_length=500, pattern=r"^[^\x00]*$")]
Prose = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]
Number = Annotated[int, Field(ge=0, lt=2**31 - 1)]
"""The position of a question or an answer in its exam."""


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Page(Struct, Generic[T], frozen=True):
    """`next` is the offset of the page after this one, if there is any."""

    items: Sequence[T]
    next: int | None


class _Paging:
    def __init__(
        self,
        limit: Annotated[int, Query(ge=1, le=1000)] = 50,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    ) -> None:
        self.limit, self.offset = limit, offset

    def of(self, fetch: Callable[[int, int], Sequence[T]]) -> Page[T]:
        """`fetch` takes a limit and an offset."""
        found = fetch(self.limit + 1, self.offset)
        return Page(found[: self.limit], self.offset + self.limit if found[self.limit :] else None)

    def of_all(self, items: Sequence[T]) -> Page[T]:
        return self.of(lambda limit, offset: items[offset : offset + limit])


Paging = Annotated[_Paging, Depends()]


class _Write:
    """A write's reply is stored in its own transaction, so it is done once or not at all."""

    def __init__(
        self,
        request: Request,
        session: Db,
        user: Me,
        idempotency_key: Annotated[str | None, Header(max_length=200)] = None,
    ) -> None:
        self._route = f"{request.method} {request.url.path}?{request.url.query}"
        self._session, self._user_id, self._key = session, user.id, idempotency_key

    def once(self, write: Callable[[], bytes], arguments: Sequence[object]) -> bytes:
        if not self._key:
            return write()
        session, fingerprint = self._session, self._fingerprint(arguments)
        session.execute(select(func.pg_advisory_xact_lock(func.hashtext(self._key))))
        if earlier := session.get(Reply, (self._user_id, self._key)):
            if earlier.fingerprint != fingerprint:
                raise InputError("that Idempotency-Key was used for another request")
            return earlier.body
        body = write()
        session.add(Reply(user_id=self._user_id, key=self._key, fingerprint=fingerprint, body=body))
        return body

    def _fingerprint(self, arguments: Sequence[object]) -> bytes:
        digest = hashlib.sha256(self._route.encode())
        for each in arguments:
            if isinstance(each, UploadFile):
                digest.update(hashlib.file_digest(each.file, "sha256").digest())  # type: ignore[call-overload]
                each.file.seek(0)
            elif isinstance(each, BaseModel):  # It may be a form, with files.
                digest.update(repr(each).encode() + self._fingerprint(list(dict(each).values())))
            elif isinstance(each, str | float | int):
                digest.update(repr(each).encode())
        return digest.digest()


class ApiRouter(APIRouter):
    """Its routes return msgspec records or None, sent as JSON; or a `Response`, sent as it is.

    Writes take an `Idempotency-Key`. Without `keeps_replies` they do not: that is for those whose
    reply holds a secret or an answer's text, which must not be stored.
    """

    def __init__(self, tag: str, *, keeps_replies: bool = True) -> None:
        super().__init__(
            prefix="/api",
            tags=[tag],
            dependencies=[Depends(HTTPBearer(auto_error=False))],
            responses={"4XX": {"model": Failure}},
        )
        self._keeps_replies = keeps_replies
        self.returns: dict[str, Any] = {}
        """What each route returns, by its operation's id."""

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        returned = get_type_hints(endpoint)["return"]
        options |= {"operation_id": endpoint.__name__, "response_model": None}
        if not (isinstance(returned, type) and issubclass(returned, Response)):
            self.returns[endpoint.__name__] = returned
            is_write = self._keeps_replies and "GET" not in options["methods"]
            endpoint = _as_json(endpoint, is_write)
        super().add_api_route(path, endpoint, **options)


def _as_json(endpoint: Callable[..., Any], is_write: bool) -> Callable[..., Response]:
    @wraps(endpoint)
    def route(_write: _Write | None = None, **arguments: Any) -> Response:
        def run() -> bytes:
            return msgspec.json.encode(endpoint(**arguments))

        body = _write.once(run, list(arguments.values())) if _write else run()
        return Response(body, media_type="application/json")

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = [each.replace(kind=keyword) for each in inspect.signature(endpoint).parameters.values()]
    write = inspect.Parameter("_write", keyword, annotation=Annotated[_Write, Depends()])
    vars(route)["__signature__"] = inspect.Signature([*own, write] if is_write else own)
    return route
