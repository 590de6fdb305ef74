"""Hand a marker their next answers, in the order that `choosing` gives."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from sqlalchemy.orm import Session

from fewmark.exams import choosing, learning
from fewmark.exams.progress import Finished
from fewmark.exams.team import alike, seeds
from fewmark.exams.team.alike import LikeAnswer
from fewmark.exams.team.answers import Answer, Suggestion, open_to_suggestion
from fewmark.exams.team.claims import Claims
from fewmark.exams.team.marker import Marker
from fewmark_shared.errors import InputError, JobError
from fewmark_shared.language import Language
from fewmark_shared.records import Subject
from fewmark_shared.store import inputs
from fewmark_shared.tables import Job, Purpose


class Batch(Struct, frozen=True, kw_only=True):
    """The `answers` that a marker holds, and how many of the question's `rows` are `left`.

    Of those, they have `skipped` some, and some are `flagged` or `with_others`. `finished` says
    why none is left, once every mark has been learnt from.
    """

    subject: Subject
    answers: Sequence[Answer]
    rows: int
    left: int
    automatic: int
    finished: Finished | None
    skipped: int
    flagged: int
    with_others: int
    is_learnt: bool
    learnt_to: int
    """The id of the last decision that the queue's order takes in."""


def next_answers(
    session: Session, marker: Marker, subject: int, count: int, language: Language
) -> Batch:
    """Those that they hold already come first, as they were, so what is on a screen never jumps."""
    question, job = marker.question(session, subject), marker.job(session)
    then = inputs.subjects(session, job.input_id, range(subject, subject + 1))
    if not then:
        raise JobError(f"question {question.id!r} has no results yet", code="no_results")
    claims = Claims(session, marker.exam.id, subject, marker.name)
    claims.release(claims.held_for("group"))
    claims.renew()
    if (room := count - len(claims.held)) > 0:
        claims.take(_chosen(session, marker, job, subject, room, claims.unavailable))
    held = [claim.position for claim in claims.held[:count]]
    # What the machine gave under a key that has since been corrected is not shown.
    reviewed = claims.held_for("review") if then[0].subject == question else ()
    shown = open_to_suggestion(session, job, reviewed)
    suggestions = {position: Suggestion.of(each, language) for position, each in shown.items()}
    rows = marker.rows(session, held)
    progress = choosing.progress(session, job, subject)[question.id]
    is_learnt = learning.has_learnt(session, job, subject)
    return Batch(
        subject=question,
        answers=[Answer(r.position, r.row.text.text, suggestions.get(r.position)) for r in rows],
        rows=then[0].rows,
        left=progress.left,
        automatic=progress.counts.auto,
        finished=progress.finished if is_learnt else None,
        skipped=len(claims.skipped),
        flagged=len(claims.flagged),
        with_others=len(claims.of_others),
        is_learnt=is_learnt,
        learnt_to=job.last_decision,
    )


def like_answers(session: Session, marker: Marker, position: int) -> list[LikeAnswer]:
    """They are the marker's until they next ask for answers. A blind mark is given alone."""
    subject = marker.row(session, position).subject
    claims = Claims(session, marker.exam.id, subject, marker.name)
    job = marker.job(session)
    if position not in open_to_suggestion(session, job, claims.held_for("review")):
        raise InputError("that answer is to be marked by itself", code="mark_alone")
    but = claims.of_others | claims.flagged | claims.skipped
    found = alike.find(session, job, subject, position, but)
    claims.take((number, "group") for each in found for number in each.numbers)
    return found


def _chosen(
    session: Session, marker: Marker, job: Job, subject: int, count: int, but: Collection[int]
) -> list[tuple[int, Purpose]]:
    """A seed takes the place of a row, so none is handed out once the real ones have run out."""
    chosen: list[tuple[int, Purpose]] = []
    for row in choosing.queue(session, job, subject, count, marker.name, but):
        taken = {*but, *(position for position, _ in chosen)}
        seed = seeds.draw(session, marker.exam, subject, marker.name, marker.seed_every, taken)
        chosen.append((row.position, row.reason) if seed is None else (seed, "seed"))
    return chosen
