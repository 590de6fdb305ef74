"""Record people's marks and labels against an exam's rows. Every way in comes through `record`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from fewmark.exams import comments, settling
from fewmark.exams.settling import Entry, Rules, Step
from fewmark.results import Stamp
from fewmark_shared.errors import InputError
from fewmark_shared.records import Human, Question, Row, Subject
from fewmark_shared.store import inputs
from fewmark_shared.tables import Claim, Decision, Exam, Flag, Input, InputRow, InputSubject


class GivenMark(Struct, frozen=True):
    """A mark or label; None withdraws one. Any `seen` is the subject's id and the text marked."""

    row_id: str
    human: Human | None
    seen: tuple[str, str] | None = None
    stamp: Stamp | None = None
    position: int | None = None
    """Where its row is, if that is known. Ids have no index, so they take a pass over the exam."""


class MarkBatch(Struct, frozen=True):
    """Without `states_scope`, its marks say nothing on whether they are for one student only."""

    source: str
    marks: Sequence[GivenMark]
    states_scope: bool = True
    returned: bool = False
    """It is a result file, so it showed the marks that stood when it was written."""
    marker: str = ""
    """Who gave those of its marks that name no one."""
    by_lead: bool = False
    """Each of its marks is final, whatever others have given."""
    with_rows: bool = False
    """It came in a file of rows, such as an export, whose marks may name no one."""
    is_export: bool = False
    """It has a student a row, so it may repeat the marks that the exam was made with."""
    live: bool = False
    """It was given just now, so it is meant even if it repeats a mark that was since changed."""
    digest: str = ""
    keys_shown: Mapping[str, str] = {}
    """By row id, the key that stood beside the answer."""
    unmatched: str = ""
    """In words: its columns that are no question's, or the questions that have none in it."""


class Recorded(Struct, frozen=True):
    """`outdated` are the rows for which the batch repeats a mark that was since corrected.

    `disputed` are those of its rows that are now in dispute. The marks for `overruled` rows do not
    count, as the lead has decided them. Those for `old_key` rows count, but their sheet showed a
    key that has since been corrected. `unmatched` is the batch's.
    """

    added: int
    withdrawn: int
    outdated: tuple[str, ...]
    disputed: tuple[str, ...]
    overruled: tuple[str, ...]
    old_key: tuple[str, ...]
    unmatched: str


class Place(NamedTuple):
    """Where a row is in its exam."""

    position: int
    subject: int


class _Target(NamedTuple):
    place: Place
    row: Row
    needs_two: bool


def lock(session: Session, exam_id: int) -> Exam:
    """One change at a time, so that decisions' ids are in the order that they took effect."""
    return session.get_one(Exam, exam_id, with_for_update={"key_share": True})


def record(session: Session, exam_id: int, batch: MarkBatch, since: int = 0) -> Recorded:
    """All of the batch, or none.

    Where a mark has no stamp, its author is taken to have seen the decisions up to `since`.
    """
    exam, stored = lock(session, exam_id), inputs.latest(session, exam_id)
    targets, times = _targets(session, exam, batch), _times_marked(batch)
    marked = [target.place.subject for target in targets.values()]
    among = range(min(marked, default=0), max(marked, default=-1) + 1)
    subjects = {each.position: each.subject for each in inputs.subjects(session, stored.id, among)}
    past = histories(session, exam_id, [target.place.position for target in targets.values()])
    added: list[tuple[Place, Step]] = []
    outdated, disputed, overruled, counted = [], {}, [], []
    bank = comments.Bank(session, exam_id)
    for mark in batch.marks:
        place, row, needs_two = _checked(targets, mark, batch.source, stored)
        ids, steps = past[place.position]
        human = mark.human and validated(subjects[place.subject], mark.human, batch.source, row.id)
        human = bank.spelt_out(human, batch.source) if human and not batch.live else human
        entry = Entry(
            human=human,
            marker="" if batch.with_rows and _came_unsigned(steps, human) else batch.marker,
            named_in_sheet=human.marker if human else "",
            stamp=mark.stamp,
            seen=sum(each <= since for each in ids) if times[row.id] == 1 else 0,
            old_copy=batch.returned and mark.stamp is None,
            by_lead=batch.by_lead,
            live=batch.live,
            states_scope=batch.states_scope,
        )
        step = settling.settle(steps, entry, Rules(exam.threshold_for(row.subject_id), needs_two))
        if isinstance(step, Step):
            _check_named(exam, step, batch, row.id)
            steps.append(step)
            added.append((place, step))
            if step.number in step.counting:
                counted.append(row)
            elif step.given:
                overruled.append(row.id)
        elif step == "outdated":
            outdated.append(row.id)
        disputed[row.id] = bool(steps) and steps[-1].awaits == "third"
    save(session, stored, batch.source, added)
    _release(session, exam_id, [place.position for place, step in added if step.given], batch)
    withdrawn = sum(step.given is None for _, step in added)
    in_dispute = tuple(row_id for row_id, is_disputed in disputed.items() if is_disputed)
    old_key = _under_old_key(session, exam_id, subjects.values(), counted, batch.keys_shown)
    return Recorded(
        len(added) - withdrawn,
        withdrawn,
        tuple(outdated),
        in_dispute,
        tuple(overruled),
        old_key,
        batch.unmatched,
    )


def validated(subject: Subject, human: Human, source: str, row_id: str) -> Human:
    try:
        return subject.validated(human)
    except ValueError as error:
        raise InputError(f"{source}, the row with id {row_id!r}: {error}") from None


def histories(
    session: Session, exam_id: int, positions: Iterable[int]
) -> Mapping[int, tuple[list[int], list[Step]]]:
    """For each row, its decisions' ids and their steps, oldest first."""
    columns = (getattr(Decision, name) for name in Step.__struct_fields__)
    found = select(Decision.position, Decision.id, *columns).where(
        Decision.exam_id == exam_id, inputs.at_positions(positions, Decision.position)
    )
    past: dict[int, tuple[list[int], list[Step]]] = defaultdict(lambda: ([], []))
    for position, decision_id, *fields in session.execute(found.order_by(Decision.id)):
        past[position][0].append(decision_id)
        past[position][1].append(Step(*fields))
    return past


def save(session: Session, stored: Input, source: str, steps: Sequence[tuple[Place, Step]]) -> None:
    common = {"exam_id": stored.exam_id, "input_id": stored.id, "source": source}
    if steps:
        decided = [common | place._asdict() | asdict(step) for place, step in steps]
        session.execute(insert(Decision).execution_options(render_nulls=True), decided)


def _release(session: Session, exam_id: int, positions: Sequence[int], batch: MarkBatch) -> None:
    """A mark ends the claim on its row, and the lead's ends a flag."""
    if positions:
        marked = (Claim.exam_id == exam_id, inputs.at_positions(positions, Claim.position))
        session.execute(delete(Claim).where(*marked, Claim.purpose != "seed"))
    if positions and batch.by_lead:
        flagged = (Flag.exam_id == exam_id, inputs.at_positions(positions, Flag.position))
        session.execute(delete(Flag).where(*flagged))


def _targets(session: Session, exam: Exam, batch: MarkBatch) -> dict[str, _Target]:
    found = select(InputRow.position, InputRow.subject, InputRow.row, inputs.double_marked(exam))
    positions = [mark.position for mark in batch.marks if mark.position is not None]
    named = (
        (InputRow.exam_id == exam.id) & inputs.at_positions(positions)
        if len(positions) == len(batch.marks)
        else inputs.with_ids(exam.id, (mark.row_id for mark in batch.marks))
    )
    return {
        row.id: _Target(Place(position, subject), row, needs_two)
        for position, subject, row, needs_two in session.execute(found.where(named))
    }


def _under_old_key(
    session: Session,
    exam_id: int,
    subjects: Iterable[Subject],
    rows: Sequence[Row],
    keys_shown: Mapping[str, str],
) -> tuple[str, ...]:
    """The ids of the rows that were shown beside a key that their question had, and has no more."""
    if not keys_shown:
        return ()

    def keys(of: Iterable[Subject]) -> set[tuple[str, ...]]:
        return {(each.id, *each.key.split()) for each in of if isinstance(each, Question)}

    of_exam = select(Input.id).where(Input.exam_id == exam_id)
    ever = session.scalars(select(InputSubject.subject).where(InputSubject.input_id.in_(of_exam)))
    old = keys(ever) - keys(subjects)
    return tuple(r.id for r in rows if (r.subject_id, *keys_shown.get(r.id, "").split()) in old)


def _times_marked(batch: MarkBatch) -> Counter[str]:
    """Several people may mark a row in one batch, but none of them in two ways."""
    given: dict[tuple[str, str], Human] = {}
    for mark in batch.marks:
        if mark.human and (name := mark.human.marker or batch.marker):
            first = given.setdefault((mark.row_id, name.casefold()), mark.human)
            if first != mark.human:
                cause = f"the row with id {mark.row_id!r} is marked twice by {name}"
                raise InputError(f"{batch.source}: {cause}")
    return Counter(mark.row_id for mark in batch.marks)


def _checked(
    targets: Mapping[str, _Target], mark: GivenMark, source: str, stored: Input
) -> _Target:
    if (target := targets.get(mark.row_id)) is None:
        raise InputError(f"{source}: {stored.name} has no row with id {mark.row_id!r}")
    if mark.seen and not is_same_text(target.row, *mark.seen):
        cause = (
            f"the row with id {mark.row_id!r} has another question or text than in {stored.name}"
        )
        raise InputError(f"{source}: {cause}", "keep_text")
    return target


def _came_unsigned(steps: Iterable[Step], human: Human | None) -> bool:
    """Signed by whoever hands it in, an export's old mark would replace their correction."""
    unsigned = (step.given.value for step in steps if step.given and not step.marker)
    return human is not None and human.value in unsigned


def _check_named(exam: Exam, step: Step, batch: MarkBatch, row_id: str) -> None:
    if exam.double_marking and step.act == "mark" and not (step.marker or batch.with_rows):
        cause = f"{exam.name} is double marked, so each mark needs its marker's name"
        raise InputError(f"{batch.source}, the row with id {row_id!r}: {cause}", "name_marker")


def is_same_text(row: Row, subject_id: str, text: str) -> bool:
    return row.subject_id == subject_id and "".join(row.text.text.split()) == "".join(text.split())
