"""Take a marker's marks from the screen, and show them those that they have given."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import ColumnElement, func, select, union_all
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import Session

from fewmark.exams import marks
from fewmark.exams.comments import Bank, Comment
from fewmark.exams.marks import GivenMark, MarkBatch
from fewmark.exams.settling import counting
from fewmark.exams.team import seeds
from fewmark.exams.team.answers import Answer, Suggestion, outcomes_at
from fewmark.exams.team.claims import Claims
from fewmark.exams.team.marker import Marker
from fewmark_shared.errors import ForbiddenError, InputError
from fewmark_shared.language import Language
from fewmark_shared.records import Human, Subject
from fewmark_shared.store import decisions, inputs
from fewmark_shared.tables import Decision, Flag, Input, SeedMark

THE_APP = "the app"
"""The source of a decision that was not read from a file."""


class Given(Struct, frozen=True):
    """`overruled` marks are recorded but do not count, as the lead has decided their rows.

    A queue has learnt from these marks once it has got to `decision`.
    """

    recorded: int
    overruled: int
    decision: int


def give(
    session: Session,
    marker: Marker,
    given: Mapping[int, Human | None],
    *,
    final: bool = False,
    out_of: float | None = None,
) -> Given:
    """For rows of one question. None takes their mark back, and hands them the first row again.

    A mark needs no claim: one that comes late is a second mark, and is not lost.
    """
    if final and not marker.leads:
        raise ForbiddenError("only a lead's mark can be final", code="leads_only")
    exam, rows = marker.exam, marker.rows(session, given)
    if len(subjects := {row.subject for row in rows}) != 1:
        raise InputError("give marks for the answers to one question at a time")
    claims = Claims(session, exam.id, subject := subjects.pop(), marker.name)
    marks.lock(session, exam.id)
    question = marker.question(session, subject)
    if out_of not in (None, question.max_score):
        raise InputError("the question's maximum has changed", code="maximum_changed")
    seeded = seeds.among(session, exam.id, marker.name, given, claims.held_for("seed"))
    real = []
    for row in rows:
        # Checked here, since the error of `record` would name the row by its id.
        human = (human := given[row.position]) and _validated(question, human)
        if row.position in seeded:
            seeds.record(session, exam, (row.position, subject), question.id, marker.name, human)
        else:
            real.append(GivenMark(row.id, human, position=row.position))
    batch = MarkBatch(THE_APP, real, marker=marker.name, by_lead=final, live=True)
    recorded = marks.record(session, exam.id, batch)
    claims.release(given)
    first = rows[0].position
    was_theirs = recorded.withdrawn or first in seeded
    if given[first] is None and was_theirs and not final and first not in claims.of_others:
        claims.take([(first, "seed" if first in seeded else "review")], first=True)
    return Given(len(rows), len(recorded.overruled), decisions.latest_id(session, exam.id))


def own(session: Session, marker: Marker, subject: int, limit: int, offset: int) -> list[Answer]:
    """The answers to a question that they have marked, with their mark; the latest first.

    A lead's decisions are not among them: to take one back would take the markers' marks too.
    """
    marker.question(session, subject)
    decided = (
        select(Decision.position, Decision.given, Decision.created_at, Decision.act)
        .filter_by(exam_id=marker.exam.id, subject=subject)
        .where(_by(marker))
        .ext(distinct_on(Decision.position))
        .order_by(Decision.position, Decision.id.desc())
        .subquery()
    )
    seeded = select(SeedMark.position, SeedMark.given, SeedMark.created_at).filter_by(
        exam_id=marker.exam.id, subject=subject, marker=marker.name
    )
    real = select(decided.c.position, decided.c.given, decided.c.created_at)
    real = real.where(decided.c.given.is_not(None), decided.c.act != "decide")
    both = union_all(real, seeded).subquery()
    found = select(both.c.position, both.c.given, inputs.row_at(marker.exam.id, both.c.position))
    found = found.order_by(both.c.created_at.desc(), both.c.position).limit(limit).offset(offset)
    return [
        Answer(position, row.text.text, marks=((marker.name, human),))
        for position, human, row in session.execute(found)
    ]


def comments(session: Session, marker: Marker, subject: int) -> Sequence[Comment]:
    marker.question(session, subject)
    latest = decisions.of_rows(inputs.latest(session, marker.exam.id), subject=subject)
    awaiting = select(latest.c.position).where(latest.c.awaits.is_not(None))
    shown = _by(marker) | Decision.position.not_in(awaiting)
    return Bank(session, marker.exam.id, Decision.subject == subject, shown).comments


def _by(marker: Marker) -> ColumnElement[bool]:
    return func.lower(Decision.marker) == func.lower(marker.name)


def to_decide(session: Session, marker: Marker, position: int, language: Language) -> Answer:
    """Any answer, for a lead, with all the marks that count and the machine's."""
    exam_id, row = marker.exam.id, marker.row(session, position).row
    steps = marks.histories(session, exam_id, [position])[position][1]
    counted = tuple((step.marker, step.given) for step in counting(steps) if step.given)
    flag, job = session.get(Flag, (exam_id, position)), marker.job(session)
    answer = Answer(position, row.text.text, None, counted, flag.note if flag else None)
    if position >= session.get_one(Input, job.input_id).total:
        return answer
    outcome = outcomes_at(session, job, [position])[position]
    return replace(answer, suggestion=Suggestion.of(outcome, language))


def _validated(question: Subject, human: Human) -> Human:
    try:
        return question.validated(human)
    except ValueError as error:
        raise InputError(str(error), code="bad_mark") from None
