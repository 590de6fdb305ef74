"""What an account may see of an exam. One that it has no part in does not exist for it."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, true
from sqlalchemy.orm import Session

from fewmark.exams import info
from fewmark_shared.errors import ForbiddenError, NotFoundError
from fewmark_shared.tables import Exam, Member, User


class Access(NamedTuple):
    exam: Exam
    user: User
    leads: bool
    subjects: tuple[str, ...] | None = None
    """The ids of the questions that they may mark; None is all."""
    seed_every: int = 0

    def may_mark(self, subject_id: str) -> bool:
        return self.subjects is None or subject_id in self.subjects


def to_exam(session: Session, user: User, name: str) -> Access:
    exam = info.find(session, name)
    if user.role == "admin":
        return Access(exam, user, leads=True)
    if (member := session.get(Member, (exam.id, user.id))) is None:
        raise NotFoundError(f"there is no exam {name}", "list_exams")
    if member.role == "lead":
        return Access(exam, user, leads=True)
    return Access(exam, user, False, member.subjects, member.seed_every)


def led(access: Access) -> Exam:
    if not access.leads:
        raise ForbiddenError("only the exam's leads can do that", code="leads_only")
    return access.exam


def visible_to(user: User) -> ColumnElement[bool]:
    """A condition on `Exam`."""
    if user.role == "admin":
        return true()
    return exists().where(Member.exam_id == Exam.id, Member.user_id == user.id)
