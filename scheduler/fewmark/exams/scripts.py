"""Add late scripts, or more texts, to an exam."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmark.exams import marks
from fewmark.exams.marks import GivenMark, MarkBatch, Recorded
from fewmark_shared.digests import stable_json
from fewmark_shared.errors import InputError
from fewmark_shared.records import Row
from fewmark_shared.store import inputs
from fewmark_shared.tables import Input, InputRow

_COMPARED = 2000
"""So many of an exam's first rows show whether a file holds them under other ids."""
_CLASS = re.compile(r" \([^()]*\)$")


class LateRows(Struct, frozen=True, kw_only=True):
    """`columns` name the rows' `cells`. The ids of `numbered` rows are only their places."""

    source: str
    rows: Sequence[Row]
    layout: str = ""
    columns: tuple[str, ...] = ()
    numbered: bool = False
    further: Sequence[Row] = ()
    """Other markers' marks for the same rows."""


class Addition(Struct, frozen=True):
    """`known` rows were in the exam already, as when a whole export is downloaded again."""

    added: int
    known: int
    marks: Recorded
    layout: str
    """How the file was understood, with all that was left out of it."""


def add(session: Session, exam_id: int, late: LateRows) -> Addition:
    marks.lock(session, exam_id)
    before = inputs.latest(session, exam_id)
    rows = _renumbered(session, before, late.rows) if late.numbered else late.rows
    found = select(InputRow.row).where(inputs.with_ids(exam_id, (row.id for row in rows)))
    known = {row.id: row for row in session.scalars(found)}
    for row in (row for row in rows if row.id in known):
        if cause := _clash(known[row.id], row, before.name):
            raise InputError(f"{late.source}: {cause}")
    if new := [row for row in rows if row.id not in known]:
        _check_students(session, before, late.source, new)
        subjects = [each.subject for each in inputs.subjects(session, before.id)]
        columns = tuple(dict.fromkeys((*before.columns, *late.columns)))
        stored = Input(exam_id=exam_id, name=before.name, layout=before.layout, columns=columns)
        inputs.load(session, stored, subjects, _unmarked(new, late.columns, columns), before)
    given = [
        GivenMark(row.id, row.human, (row.subject_id, row.text.text))
        for row in (*rows, *late.further)
        if row.human
    ]
    batch = MarkBatch(late.source, given, states_scope=False, with_rows=True)
    return Addition(len(new), len(known), marks.record(session, exam_id, batch), late.layout)


def _first_rows(session: Session, stored: Input, count: int) -> Sequence[Row]:
    found = select(InputRow.row).where(InputRow.exam_id == stored.exam_id)
    return session.scalars(found.order_by(InputRow.position).limit(count)).all()


def _renumbered(session: Session, stored: Input, rows: Sequence[Row]) -> list[Row]:
    """Ids that no other file's rows have, and that the same file gets every time.

    But a file that begins with all the rows of the exam's first is that one, grown longer.
    """
    unmarked = [replace(row, human=None) for row in rows]
    suffix = hashlib.sha256(stable_json(unmarked)).hexdigest()[:8]
    ids = [f"{row.id}_{suffix}" for row in rows]
    pairs = zip(_first_rows(session, stored, len(rows)), rows, strict=False)
    same = takewhile(lambda p: marks.is_same_text(p[0], p[1].subject_id, p[1].text.text), pairs)
    known = [old.id for old, _ in same]
    first_size = select(func.min(Input.total)).where(Input.exam_id == stored.exam_id)
    if len(known) >= session.scalars(first_size).one():
        ids[: len(known)] = known
    return [replace(row, id=row_id) for row, row_id in zip(rows, ids, strict=True)]


def _check_students(session: Session, stored: Input, source: str, new: Iterable[Row]) -> None:
    """Who a student is can depend on the rest of a file, and no one must be added twice."""
    known: dict[Hashable, list[Row]] = defaultdict(list)
    for old in _first_rows(session, stored, _COMPARED):
        known[old.subject_id, old.text.text, old.attempt].append(old)
    for row in new:
        alike = known.get((row.subject_id, row.text.text, row.attempt), ())
        if student := next((old.student_id for old in alike if _is_renamed(old, row)), None):
            raise InputError(
                f"{source}: it has the exam's student {student!r} under another id. "
                "Give only the new students' rows, each with an id that no other student has"
            )


def _is_renamed(old: Row, new: Row) -> bool:
    """The same cells say whose the two are, or the old id was a name that the new row has."""
    (was, old_class), (now, new_class) = (_CLASS.subn("", row.student_id) for row in (old, new))
    if not was or old.student_id == new.student_id or (old_class and new_class):
        return False
    is_same = {was, "", *old.cells} == {now, "", *new.cells}
    return is_same or (was in new.cells and was != now and not was.isdecimal())


def _clash(stored: Row, row: Row, first_file: str) -> str | None:
    """Why a row is not the stored one that has its id, and what to do about it."""
    if stored.subject_id != row.subject_id or row.student_id not in ("", stored.student_id):
        taken = f"the id {row.id!r} is taken by another row of {first_file}"
        return f"{taken}. Give the new row an id of its own"
    if marks.is_same_text(stored, row.subject_id, row.text.text):
        return None
    differs = (
        f"the text of the row with id {row.id!r} differs from the exam's, which cannot be changed. "
        "Leave the row out, and mark it by hand if the new text is the right one"
    )
    if row.student_id:
        return differs
    return f"{differs}. If it is a new row, give it an id of its own"


def _unmarked(rows: Iterable[Row], own: Sequence[str], columns: Sequence[str]) -> Iterable[Row]:
    """With their cells in the order of the exam's columns. Their marks are recorded apart."""
    for row in rows:
        cells = dict(zip(own, row.cells, strict=True))
        yield replace(row, human=None, cells=tuple(cells.get(name, "") for name in columns))
