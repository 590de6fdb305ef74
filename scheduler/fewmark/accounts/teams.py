"""An exam's team: who is on it, with which questions, and how their marks compare."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from fewmark.accounts import users
from fewmark.exams import info, markers
from fewmark.exams.team import seeds
from fewmark_shared.agreement import Agreement
from fewmark_shared.errors import InputError
from fewmark_shared.store import inputs
from fewmark_shared.tables import Claim, Exam, ExamRole, Member, User


class Teammate(Struct, frozen=True, kw_only=True):
    """`role` is None for one who has marked and is not on the team, as from a sheet.

    `agreement` and `lean` are with colleagues, on rows that both marked blind. Of the `seeds` that
    they were slipped, they gave `seeds_agreed` the lead's mark, within the threshold.
    """

    name: str
    role: ExamRole | None = None
    questions: tuple[str, ...] | None = None
    seed_every: int = 0
    has_joined: bool = True
    marked: int
    agreement: Agreement | None
    lean: float | None
    seeds: int
    seeds_agreed: int


def assign(
    session: Session,
    exam: Exam,
    lead: User,
    user: User,
    role: ExamRole,
    questions: Sequence[str] | None,
    seed_every: int,
) -> None:
    """With no `questions`, they have them all."""
    ids = [each.id for each in info.subjects(session, exam.id)]
    if unknown := set(questions or ()) - set(ids):
        raise InputError(f"{exam.name} has no question {min(unknown)!r}")
    kept = set(questions or ids)
    remove(session, exam, lead, user, [place for place, name in enumerate(ids) if name in kept])
    subjects = tuple(questions) if questions else None
    session.add(
        Member(
            exam_id=exam.id, user_id=user.id, role=role, subjects=subjects, seed_every=seed_every
        )
    )


def remove(session: Session, exam: Exam, lead: User, user: User, kept: Sequence[int] = ()) -> None:
    """Their marks stay, and the answers that they held go to others, but for `kept` questions'."""
    if user.id == lead.id:
        raise InputError("another lead must change your own part", code="own_part")
    session.execute(delete(Member).filter_by(exam_id=exam.id, user_id=user.id))
    held = delete(Claim).filter_by(exam_id=exam.id, marker=user.name.casefold())
    session.execute(held.where(~inputs.at_positions(kept, Claim.subject)))


def describe(session: Session, exam: Exam) -> list[Teammate]:
    measured = {users.folded(each.name): each for each in markers.describe(session, exam.id)[0]}
    seeded = seeds.tallies(session, exam.id)

    def teammate(name: str) -> Teammate:
        own, tally = measured.pop(users.folded(name), None), seeded.get(name, seeds.Tally(0, 0))
        return Teammate(
            name=name,
            marked=own.marked if own else 0,
            agreement=own.agreement if own else None,
            lean=own.lean if own else None,
            seeds=tally.marked,
            seeds_agreed=tally.agreed,
        )

    members = select(User, Member).join(Member).where(Member.exam_id == exam.id)
    team = [
        replace(
            teammate(user.name),
            role=member.role,
            questions=member.subjects,
            seed_every=member.seed_every,
            has_joined=user.invited_by is None,
        )
        for user, member in session.execute(members.order_by(Member.role, User.folded_name))
    ]
    return team + [teammate(each.name) for each in list(measured.values())]
