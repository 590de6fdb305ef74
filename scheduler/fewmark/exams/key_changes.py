"""What a corrected key changed: the machine's marks, and people's that now look wrong."""

from collections.abc import Iterator

from msgspec import Struct
from sqlalchemy.orm import Session

from fewmark.exams.keys import Revision
from fewmark.jobs import contradictions, reading
from fewmark.jobs.reading import Change
from fewmark_shared.records import Result
from fewmark_shared.store import inputs, versions
from fewmark_shared.tables import Job


class DoubtfulMark(Struct, frozen=True):
    """A person's mark that the corrected key speaks against. It stands until someone changes it."""

    id: str
    question_id: str
    human: float | str
    machine: float | str


class KeyChange(Struct, frozen=True):
    """`changed` are the rows that no person has marked, whose mark is not what it was.

    `withdrawn` are the ids of those on which a person's mark was taken back.
    """

    questions: tuple[str, ...]
    changed: tuple[Change, ...] = ()
    doubtful: tuple[DoubtfulMark, ...] = ()
    withdrawn: tuple[str, ...] = ()


def report(session: Session, before: Job | None, after: Job, revision: Revision) -> KeyChange:
    revised, withdrawn = revision
    if before is None or not revised:
        return KeyChange(revised, withdrawn=withdrawn)
    was_marked = set(withdrawn)
    changes = (
        change
        for change in reading.changes(session, after, before)
        if change.after.row.id not in was_marked and not change.after.awaits
    )
    moved = tuple(change for change in changes if change.after.row.subject_id in revised)
    doubtful = (mark for mark in _doubtful(session, before, after) if mark.question_id in revised)
    return KeyChange(revised, moved, tuple(doubtful), withdrawn)


def _doubtful(session: Session, before: Job, after: Job) -> Iterator[DoubtfulMark]:
    """Marks that are contradicted, or that the machine has only now come to disagree with."""
    subjects = reading.subjects(session, after)
    then, now = _held_out(session, before), _held_out(session, after)
    contradicted = {mark.id for mark in contradictions.find(session, after)}
    for outcome in reading.outcomes(
        session, after, inputs.with_ids(after.exam_id, {*now, *contradicted})
    ):
        if (human := (row := outcome.row).human) is None:
            continue
        result, share = now.get(row.id, (outcome.result, None))
        has_moved = row.id not in then or then[row.id][1] != share
        is_against = has_moved and not subjects[row.subject_id].is_right(human, result)
        if is_against or row.id in contradicted:
            yield DoubtfulMark(row.id, row.subject_id, human.value, result.value)


def _held_out(session: Session, job: Job) -> dict[str, tuple[Result, float | str]]:
    """What the machine gives each sample unseen, and that as a label or a share of the maximum."""
    subjects, found = reading.subjects(session, job), {}
    for sample in versions.samples(session, job.version_id):
        if (result := sample.held_out) and (subject := subjects.get(sample.row.subject_id)):
            top = subject.max_score
            found[sample.id] = result, round(float(result.value) / top, 6) if top else result.value
    return found
