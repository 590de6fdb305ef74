"""Fill a page's template. Every value is escaped."""

from typing import cast
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from sqlalchemy import exists, select
from sqlalchemy.orm import Session, object_session

from fewmark.exams import info
from fewmark.web.wording import Wording
from fewmark_shared.explanations import plain
from fewmark_shared.records import as_text
from fewmark_shared.tables import Exam

templates = Environment(
    loader=PackageLoader("fewmark.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {
    "plain": plain,
    "as_text": as_text,
    "thousands": "{:,}".format,
    "percent": "{:.0%}".format,
}


def _is_of_texts(exam: Exam) -> bool:
    of_texts = exists().where(Exam.id == exam.id, info.of_kind("classification"))
    return bool(cast(Session, object_session(exam)).scalar(select(of_texts)))


templates.tests["of_texts"] = _is_of_texts


def login_address(request: Request) -> str:
    """It leads back to this page."""
    query = request.scope["query_string"].decode("latin-1")
    return "/login?next=" + quote(f"{request.scope['path']}?{query}".removesuffix("?"))


def page(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    """Templates also get `t`, the wording; `user`, who may be None; `path`; and `login`."""
    user = getattr(request.state, "user", None)
    common = {"t": Wording.of(request), "user": user, "path": request.url.path}
    common["login"] = login_address(request)
    return HTMLResponse(templates.get_template(template).render(common | values), status)
