"""Correct an exam's questions or labels, with every person's mark kept."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from fewmark.exams import marks, settling
from fewmark.exams.marks import Place
from fewmark.exams.settling import Rules, Step
from fewmark_shared.errors import InputError
from fewmark_shared.explanations import plain
from fewmark_shared.records import Human, HumanMark, Question, Subject
from fewmark_shared.store import decisions, inputs
from fewmark_shared.tables import Exam, Input, InputRow

OldMarks = Literal["scale", "keep", "withdraw"]
"""What becomes of the marks for a question whose maximum changes, or of a label that goes."""


class Revision(NamedTuple):
    """The ids of the new or changed subjects, and of the rows that lost a person's mark."""

    subjects: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()


def revise(
    session: Session,
    exam_id: int,
    source: str,
    given: Sequence[Subject],
    old_marks: OldMarks | None,
) -> Revision:
    """Subjects that are not given stay as they are."""
    exam, before = marks.lock(session, exam_id), inputs.latest(session, exam_id)
    old = {each.subject.id: each.subject for each in inputs.subjects(session, before.id)}
    new = old | {subject.id: subject for subject in given}
    if not (changed := tuple(name for name, subject in new.items() if subject != old.get(name))):
        return Revision()
    pairs = {i: (old[name], new[name]) for i, name in enumerate(old) if name in changed}
    if old_marks == "scale":
        _scale_thresholds(exam, pairs.values())
    steps = list(_conversions(session, exam, before, pairs, old_marks))
    if steps or any(_scale(was) != _scale(now) for was, now in pairs.values()):
        earlier = update(Input).where(Input.exam_id == exam_id, Input.last_decision.is_(None))
        session.execute(earlier.values(last_decision=decisions.latest_id(session, exam_id)))
    stored = Input(exam_id=exam_id, name=before.name, layout=before.layout, columns=before.columns)
    inputs.load(session, stored, list(new.values()), (), before)
    marks.save(session, stored, source, [(place, step) for _, place, step in steps])
    withdrawn = dict.fromkeys(row_id for row_id, _, step in steps if step.given is None)
    return Revision(changed, tuple(withdrawn))


def _scale_thresholds(exam: Exam, pairs: Iterable[tuple[Subject, Subject]]) -> None:
    """Marks that agreed must still agree on the new scale, and marks in dispute still differ."""
    exam.scaled_thresholds = exam.scaled_thresholds | {
        new.id: exam.threshold_for(new.id) * new.max_score / old.max_score
        for old, new in pairs
        if old.max_score and new.max_score and old.max_score != new.max_score
    }


def _conversions(
    session: Session,
    exam: Exam,
    before: Input,
    pairs: Mapping[int, tuple[Subject, Subject]],
    old_marks: OldMarks | None,
) -> Iterator[tuple[str, Place, Step]]:
    """Each step with its row's id and place."""
    latest = decisions.of_rows(before)
    row_id = inputs.row_at(exam.id, latest.c.position, InputRow.id)
    found = select(latest.c.position, latest.c.subject, row_id).where(latest.c.subject.in_(pairs))
    rows = session.execute(found).all()
    past = marks.histories(session, exam.id, [position for position, _, _ in rows])
    for position, subject, name in rows:
        history = past[position][1]
        given = [human for n in history[-1].counting if (human := history[n - 1].given)]
        fitted = [_fitted(human, name, *pairs[subject], old_marks) for human in given]
        if (stands := history[-1].human) and not _fitted(stands, name, *pairs[subject], old_marks):
            fitted = [None] * len(given)  # Or a label that was outvoted would come to stand.
        if fitted != given:
            rules = Rules(exam.threshold_for(pairs[subject][1].id))
            for step in settling.convert(history, fitted, rules):
                yield name, Place(position, subject), step


def _fitted(
    human: Human, row_id: str, old: Subject, new: Subject, old_marks: OldMarks | None
) -> Human | None:
    """The mark as it is to stand under the new subject; None if it is withdrawn."""
    if isinstance(human, HumanMark) and isinstance(old, Question) and isinstance(new, Question):
        if old.max_score != new.max_score and old_marks in (None, "withdraw"):
            if old_marks:
                return None
            change = f"from {plain(old.max_score)} to {plain(new.max_score)}"
            cause = (
                f"the maximum of question {new.id!r} changes {change}, and people have marked it"
            )
            raise InputError(cause, "old_marks")
        human = _on_scale(
            human, old, new, new.max_score / old.max_score if old_marks == "scale" else 1
        )
    try:
        return new.validated(human)
    except ValueError as error:
        if old_marks == "withdraw":
            return None
        cause = f"what a person gave the row with id {row_id!r} no longer fits: {error}"
        raise InputError(cause, "old_marks") from None


def _on_scale(mark: HumanMark, old: Question, new: Question, factor: float) -> HumanMark:
    """Marks by point go with the total only while each point keeps its name and its worth."""
    worth = [(point.name, round(point.max_score * factor, 6)) for point in old.points]
    are_same_points = worth == [(point.name, round(point.max_score, 6)) for point in new.points]
    points = mark.points if are_same_points else ()
    scaled = tuple(None if each is None else round(each * factor, 9) for each in points)
    return replace(mark, score=round(mark.score * factor, 9), points=scaled)


def _scale(subject: Subject) -> object:
    if isinstance(subject, Question):
        return [(point.name, point.max_score) for point in subject.points]
    return subject.names
