"""What an account may see of an exam. One that it has no part in does not exist for it."""

from sqlalchemy import ColumnElement, exists, true
from sqlalchemy.orm import Session

from fewmark.exams import info
from fewmark.exams.team.marker import Marker
from fewmark_shared.errors import ForbiddenError, NotFoundError
from fewmark_shared.tables import Exam, Member, User


def to_exam(session: Session, user: User, name: str) -> Marker:
    exam = info.find(session, name)
    if user.role == "admin":
        return Marker(exam, user.name, leads=True)
    if (member := session.get(Member, (exam.id, user.id))) is None:
        raise NotFoundError(f"there is no exam {name}", "list_exams")
    if member.role == "lead":
        return Marker(exam, user.name, leads=True)
    return Marker(exam, user.name, False, member.subjects, member.seed_every)


def led(marker: Marker) -> Exam:
    if not marker.leads:
        raise ForbiddenError("only the exam's leads can do that", code="leads_only")
    return marker.exam


def visible_to(user: User) -> ColumnElement[bool]:
    """A condition on `Exam`."""
    if user.role == "admin":
        return true()
    return exists().where(Member.exam_id == Exam.id, Member.user_id == user.id)
