"""Mark one question, an answer at a time. Questions and answers are numbered from 0."""

from typing import Annotated

from fastapi import Request
from pydantic import AwareDatetime, Field

from fewmark.accounts import access
from fewmark.exams.comments import Comment
from fewmark.exams.team import flags, giving, handing
from fewmark.exams.team.alike import LikeAnswer
from fewmark.exams.team.answers import Answer
from fewmark.exams.team.claims import Claims
from fewmark.exams.team.giving import Given
from fewmark.exams.team.handing import Batch
from fewmark.web.api.routing import ApiRouter, Body, Line, Number, Page, Paging, Prose
from fewmark.web.context import Db, Learn, MyExam
from fewmark.web.wording import Wording
from fewmark_shared.errors import InputError
from fewmark_shared.records import Human, HumanLabel, HumanMark

router, queue = ApiRouter("marking"), ApiRouter("marking", keeps_replies=False)


class Wish(Body):
    count: Annotated[int, Field(ge=1, le=50)] = 2


class NewMark(Body):
    """With no `score`, `points` or `label`, it takes your mark back."""

    number: Number
    score: float | None = None
    points: Annotated[tuple[float, ...], Field(max_length=1000)] = ()
    label: Prose | None = None
    comment: Prose = ""
    this_student_only: bool = False

    def human(self) -> Human | None:
        if self.label is not None:
            return HumanLabel(self.label)
        if self.score is None and not self.points:
            return None
        score = round(sum(self.points), 9) if self.score is None else self.score
        return HumanMark(score, self.points, "", self.this_student_only, self.comment.strip())


class NewMarks(Body):
    marks: Annotated[list[NewMark], Field(min_length=1, max_length=2000)]
    final: Annotated[bool, Field(description="A lead's decision, whatever others gave.")] = False
    out_of: Annotated[
        float | None, Field(description="The maximum that the marker saw. Another is refused.")
    ] = None
    exam_created_at: Annotated[
        AwareDatetime | None, Field(description="A later exam of the same name is refused.")
    ] = None


class NewFlag(Body):
    note: Line = ""


@queue.post("/exams/{exam}/questions/{question}/claims")
def claim_answers(
    question: Number, body: Wish, request: Request, session: Db, mine: MyExam, learn: Learn
) -> Batch:
    """Your next answers. They are yours for five minutes, and asking again renews that."""
    batch = handing.next_answers(session, mine, question, body.count, Wording.of(request).language)
    if not batch.is_learnt:
        learn(mine.exam.id)
    return batch


@queue.patch("/exams/{exam}/questions/{question}/claims")
def renew_claims(question: Number, session: Db, mine: MyExam) -> None:
    """Keep all that you hold, like answers too, for five more minutes."""
    mine.question(session, question)
    Claims(session, mine.exam.id, question, mine.name).renew()


@queue.post("/exams/{exam}/answers/{number}/alike")
def claim_like_answers(number: Number, session: Db, mine: MyExam) -> list[LikeAnswer]:
    """The answers that are like one that you hold. They are yours until you next claim."""
    return handing.like_answers(session, mine, number)


@router.post("/exams/{exam}/marks")
def give_marks(body: NewMarks, session: Db, mine: MyExam, learn: Learn) -> Given:
    """All or none, for answers to one question. It returns once they are committed."""
    if body.exam_created_at not in (None, mine.exam.created_at):
        raise InputError("these marks are for an exam that has been deleted", code="other_exam")
    given = {mark.number: mark.human() for mark in body.marks}
    learn(mine.exam.id)
    return giving.give(session, mine, given, final=body.final, out_of=body.out_of)


@router.post("/exams/{exam}/answers/{number}/skip")
def skip_answer(number: Number, session: Db, mine: MyExam) -> None:
    """You are not handed it again, but others may be."""
    Claims(session, mine.exam.id, mine.row(session, number).subject, mine.name).skip(number)


@router.delete("/exams/{exam}/questions/{question}/skips")
def bring_back_skipped(question: Number, session: Db, mine: MyExam) -> None:
    mine.question(session, question)
    Claims(session, mine.exam.id, question, mine.name).forget_skipped()


@router.post("/exams/{exam}/answers/{number}/flag")
def flag_answer(number: Number, body: NewFlag, session: Db, mine: MyExam) -> None:
    """Pass it to the lead."""
    subject = mine.row(session, number).subject
    Claims(session, mine.exam.id, subject, mine.name).release([number])
    flags.raise_(session, mine.exam.id, number, subject, mine.name, body.note)


@router.get("/exams/{exam}/answers/{number}/marking")
def show_to_decide(number: Number, request: Request, session: Db, mine: MyExam) -> Answer:
    """For a lead: the answer with each mark that counts, any flag, and the machine's mark."""
    access.led(mine)
    return giving.to_decide(session, mine, number, Wording.of(request).language)


@router.get("/exams/{exam}/questions/{question}/marks")
def list_own_marks(question: Number, session: Db, mine: MyExam, paging: Paging) -> Page[Answer]:
    """The answers that you have marked, the latest first."""
    return paging.of(lambda limit, offset: giving.own(session, mine, question, limit, offset))


@router.get("/exams/{exam}/questions/{question}/comments")
def list_comments(question: Number, session: Db, mine: MyExam, paging: Paging) -> Page[Comment]:
    """Those given on this question, in the order that they first came. Not a colleague's on an
    answer that awaits another mark, which must be blind."""
    return paging.of_all(giving.comments(session, mine, question))
