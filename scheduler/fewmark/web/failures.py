"""Answer an error as JSON to a program or the script, and as a page to a browser."""

import psycopg
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import DataError
from starlette.exceptions import HTTPException

from fewmark.web.rendering import page
from fewmark.web.wording import Wording
from fewmark_shared.errors import (
    FewmarkError,
    ForbiddenError,
    InputError,
    JobError,
    ModelError,
    NotFoundError,
    ServerError,
)

_STATUSES = {
    ForbiddenError: 403,
    NotFoundError: 404,
    JobError: 409,
    ModelError: 409,
    ServerError: 503,
}


class Failure(BaseModel):
    """`error` is for a person. `code` is for a program, and may be empty."""

    error: str
    code: str


def refusal(request: Request, error: FewmarkError, status: int | None = None) -> Response:
    status = status or next((s for kind, s in _STATUSES.items() if isinstance(error, kind)), 422)
    message = Wording.of(request).error(error)
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        return page(request, "error.html", status, message=message, code=status)
    code = str(error.details.get("code", error.remedy))
    return JSONResponse(Failure(error=message, code=code).model_dump(), status)


def handle(app: FastAPI) -> None:
    app.exception_handler(FewmarkError)(refusal)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_from_routing)
    for kind in (DataError, psycopg.DataError, UnicodeEncodeError):
        app.exception_handler(kind)(_unstorable)


def _invalid(request: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    where = ".".join(map(str, fault["loc"][1:] or fault["loc"]))
    return refusal(
        request, InputError(f"{where}: {fault['msg']}".encode(errors="replace").decode())
    )


def _from_routing(request: Request, error: HTTPException) -> Response:
    cause = FewmarkError(error.detail, code=f"http_{error.status_code}")
    response = refusal(request, cause, error.status_code)
    response.headers.update(error.headers or {})
    return response


def _unstorable(request: Request, _: Exception) -> Response:
    return refusal(request, InputError("a number is too large, or a text is not valid Unicode"))
