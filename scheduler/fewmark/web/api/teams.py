"""An exam's team, and what waits for its lead."""

from typing import Annotated

from fastapi import Request
from pydantic import Field

from fewmark.accounts import credentials, teams, users
from fewmark.accounts.teams import Teammate
from fewmark.exams.team import flags
from fewmark.exams.team.flags import Case
from fewmark.web.api.accounts import Invitation
from fewmark.web.api.routing import ApiRouter, Body, Line, Number, Page, Paging
from fewmark.web.context import Db, LedExam, Me
from fewmark_shared.tables import ExamRole

router, secrets = ApiRouter("teams"), ApiRouter("teams", keeps_replies=False)


class Assignment(Body):
    role: ExamRole = "marker"
    questions: Annotated[tuple[Line, ...], Field(description="Their ids. None listed is all.")] = ()
    seed_every: Annotated[
        int, Field(ge=0, le=1000, description="Slip in one marked answer in about this many.")
    ] = 0


class NewMember(Assignment):
    name: Line


@router.get("/exams/{exam}/team")
def list_team(session: Db, exam: LedExam, paging: Paging) -> Page[Teammate]:
    return paging.of_all(teams.describe(session, exam))


@secrets.post("/exams/{exam}/team")
def invite(body: NewMember, request: Request, session: Db, exam: LedExam, lead: Me) -> Invitation:
    """A name that is new gets a marker's account, and a link to join by."""
    known = users.named(session, body.name)
    user = known or users.create(session, body.name, "marker", lead)
    teams.assign(session, exam, lead, user, body.role, body.questions, body.seed_every)
    secret = None if known else credentials.invite(session, lead, user)
    return Invitation.of(request, user.name, secret)


@router.put("/exams/{exam}/team/{name}")
def assign(name: str, body: Assignment, session: Db, exam: LedExam, lead: Me) -> None:
    user = users.find(session, name)
    teams.assign(session, exam, lead, user, body.role, body.questions, body.seed_every)


@router.delete("/exams/{exam}/team/{name}")
def remove_from_team(name: str, session: Db, exam: LedExam, lead: Me) -> None:
    teams.remove(session, exam, lead, users.find(session, name))


@router.get("/exams/{exam}/cases")
def list_cases(session: Db, exam: LedExam, paging: Paging) -> Page[Case]:
    """The answers in dispute, and the flagged ones. A final mark settles one."""
    return paging.of_all(flags.cases(session, exam.id))


@router.delete("/exams/{exam}/answers/{number}/flag")
def dismiss_flag(number: Number, session: Db, exam: LedExam) -> None:
    """The answer goes back to the markers."""
    flags.dismiss(session, exam.id, number)
