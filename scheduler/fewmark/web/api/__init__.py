"""The HTTP API, which docs/reference/api.md describes."""

from fewmark.web.api import accounts, drafts, exams, marking, teams

ROUTERS = (
    accounts.router,
    accounts.secrets,
    drafts.router,
    exams.router,
    marking.router,
    marking.queue,
    teams.router,
    teams.secrets,
)
