"""The pages."""

from fewmark.web.pages import accounts, exams, login, marking, operations, results, setup

ROUTERS = (
    login.router,
    accounts.router,
    exams.router,
    marking.router,
    setup.router,
    results.router,
    operations.router,
)
