"""The HTTP API, which docs/reference/api.md describes."""

from fewmark.web.api import accounts, exams

ROUTERS = (
    accounts.router,
    accounts.secrets,
    exams.router,
)
