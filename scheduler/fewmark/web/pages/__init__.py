"""The pages."""

from fewmark.web.pages import accounts, exams, login

ROUTERS = (
    login.router,
    accounts.router,
    exams.router,
)
