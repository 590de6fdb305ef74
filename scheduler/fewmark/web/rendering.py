"""Fill a page's template. Every value is escaped."""

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from fewmark.web.wording import Wording
from fewmark_shared.explanations import plain
from fewmark_shared.records import as_text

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


def page(request: Request, template: str, /, status: int = 200, **values: object) -> HTMLResponse:
    """Templates also get `t`, the wording; `user`, who may be None; and `path`."""
    user = getattr(request.state, "user", None)
    common = {"t": Wording.of(request), "user": user, "path": request.url.path}
    return HTMLResponse(templates.get_template(template).render(common | values), status)
