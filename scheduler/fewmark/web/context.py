"""What a route can ask for, as the types of its parameters."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Annotated, cast

from fastapi import Depends, Path, Request
from sqlalchemy import event
from sqlalchemy.orm import Session

from fewmark.accounts import access
from fewmark.client import Client
from fewmark.exams.team.marker import Marker
from fewmark_shared.errors import ForbiddenError
from fewmark_shared.tables import Exam, User


async def _client(request: Request) -> Client:
    return cast(Client, request.app.state.client)


Fewmark = Annotated[Client, Depends(_client)]


async def _turn(request: Request) -> AsyncIterator[None]:
    """Wait here and not in a thread, or threads that want a connection starve those with one."""
    async with request.app.state.turns:
        yield


def _transaction(
    client: Fewmark, _: Annotated[None, Depends(_turn, scope="function")]
) -> Iterator[Session]:
    with client.connection.database.transaction() as session:
        yield session


Db = Annotated[Session, Depends(_transaction, scope="function")]
"""One transaction for the request. It is committed before the response is sent."""


async def _user(request: Request) -> User:
    return cast(User, request.state.user)


Me = Annotated[User, Depends(_user)]


async def _creator(user: Me) -> User:
    if user.role == "marker":
        raise ForbiddenError("a marker's account cannot do that", code="leads_only")
    return user


async def _admin(user: Me) -> User:
    if user.role != "admin":
        raise ForbiddenError("only an admin can do that", code="admins_only")
    return user


Creator = Annotated[User, Depends(_creator)]
"""One who may make exams: a lead or an admin."""
Admin = Annotated[User, Depends(_admin)]


def _access(exam: Annotated[str, Path(description="Its name.")], session: Db, user: Me) -> Marker:
    return access.to_exam(session, user, exam)


MyExam = Annotated[Marker, Depends(_access)]
"""The exam in the path, for any of its team."""


async def _led(mine: MyExam) -> Exam:
    return access.led(mine)


LedExam = Annotated[Exam, Depends(_led)]
"""The exam in the path, for its leads alone. Whatever shows a student's name or id needs this."""


async def _learn(request: Request, session: Db) -> Callable[[int], None]:
    def learn(exam_id: int) -> None:
        event.listen(session, "after_commit", lambda _: request.app.state.learner.wake(exam_id))

    return learn


Learn = Annotated[Callable[[int], None], Depends(_learn)]
"""Call it with an exam's id to have its results catch up, once the request is committed."""
