"""Record people's marks and labels against stored rows. Every way in comes through `record`."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import Text, any_, cast, insert, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from fewmark_shared.errors import InputError
from fewmark_shared.records import Human, Row, Subject
from fewmark_shared.store import decisions, inputs
from fewmark_shared.tables import Decision, Input, InputRow


class GivenMark(Struct, frozen=True):
    """A mark or label. Any `seen` is the subject's id and the text that its marker saw."""

    row_id: str
    human: Human
    seen: tuple[str, str] | None = None


class MarkBatch(Struct, frozen=True):
    """Without `states_scope`, its marks say nothing on whether they are for one student only."""

    source: str
    marks: Sequence[GivenMark]
    states_scope: bool = True


class Recorded(Struct, frozen=True):
    """`outdated` are the rows for which the batch repeats a mark that was since corrected."""

    added: int
    outdated: tuple[str, ...]


def record(session: Session, input_id: int, batch: MarkBatch, since: int | None = None) -> Recorded:
    """All of the batch, or none. `since` is the last decision that its markers can have seen."""
    waiting = {mark.row_id: mark for mark in batch.marks}
    if len(waiting) < len(batch.marks):
        raise InputError(f"{batch.source}: a row is marked twice")
    # One batch at a time, so that decisions' ids are in the order that they came to stand.
    stored = session.get_one(Input, input_id, with_for_update={"key_share": True})
    subjects = [each.subject for each in inputs.subjects(session, input_id)]
    stood = decisions.standing(input_id), decisions.standing(input_id, since)
    found = select(InputRow.position, InputRow.subject, InputRow.row, *stood).where(
        InputRow.input_id == input_id, InputRow.id == any_(cast(list(waiting), ARRAY(Text)))
    )
    meanwhile = defaultdict(list)
    if since is not None:
        later = select(Decision.position, Decision.human).where(Decision.input_id == input_id)
        for position, human in session.execute(later.where(Decision.id > since)):
            meanwhile[position].append(human)
    added, outdated = [], []
    for position, subject, row, standing, earlier in session.execute(found):
        given = waiting.pop(row.id)
        if _repeats(given.human, standing, batch):
            continue
        if any(_repeats(given.human, old, batch) for old in (earlier, *meanwhile[position])):
            outdated.append(row.id)
            continue
        if given.seen and not _is_same_text(row, *given.seen):
            cause = f"the row with id {row.id!r} has another question or text than in {stored.name}"
            raise InputError(f"{batch.source}: {cause}", "keep_text")
        human = validated(subjects[subject], given.human, batch.source, row.id)
        added.append({"position": position, "subject": subject, "human": human})
    if waiting:
        unknown = next(iter(waiting))
        raise InputError(f"{batch.source}: {stored.name} has no row with id {unknown!r}")
    if added:
        session.execute(insert(Decision).values(input_id=input_id, source=batch.source), added)
    return Recorded(len(added), tuple(outdated))


def validated(subject: Subject, human: Human, source: str, row_id: str) -> Human:
    try:
        return subject.validated(human)
    except ValueError as error:
        raise InputError(f"{source}, the row with id {row_id!r}: {error}") from None


def _repeats(given: Human, stored: Human | None, batch: MarkBatch) -> bool:
    """The same mark with less detail says nothing new."""
    return (
        stored is not None
        and given.value == stored.value
        and given.points in ((), stored.points)
        and given.marker in ("", stored.marker)
        and given.comment in ("", stored.comment)
        and (given.this_student_only == stored.this_student_only or not batch.states_scope)
    )


def _is_same_text(row: Row, subject_id: str, text: str) -> bool:
    return row.subject_id == subject_id and "".join(row.text.text.split()) == "".join(text.split())
