"""The HTTP API, which docs/reference/api.md describes."""

from fewmark.web.api import (
    accounts,
    answers,
    drafts,
    exams,
    jobs,
    judges,
    marking,
    models,
    release,
    submitting,
    teams,
    workers,
)

ROUTERS = (
    accounts.router,
    accounts.secrets,
    drafts.router,
    exams.router,
    judges.router,
    marking.router,
    marking.queue,
    teams.router,
    teams.secrets,
    answers.router,
    release.router,
    submitting.router,
    jobs.router,
    models.router,
    workers.router,
)
