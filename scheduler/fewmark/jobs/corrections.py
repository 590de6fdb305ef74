"""Record the human marks and labels of a sheet against the rows of an earlier input."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

import msgspec
from msgspec import Struct
from sqlalchemy import Text, any_, cast, insert, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from fewmark_shared.errors import InputError
from fewmark_shared.records import Human, HumanMark, Row
from fewmark_shared.store import decisions
from fewmark_shared.tables import Decision, Input, InputRow


class Recorded(Struct, frozen=True):
    """`outdated` are the rows where the sheet still shows a mark that was since corrected."""

    marked: int
    added: int
    outdated: tuple[str, ...]
    digest: str


def record(
    session: Session,
    stored: Input,
    source: str,
    rows: Iterable[Row],
    states_scope: bool,
    since: int | None = None,
) -> Recorded:
    """`since` is the last decision that the sheet can be taken to have been written with."""
    judged = {row.id: row for row in rows if row.human}
    digest = hashlib.sha256(msgspec.json.encode(judged)).hexdigest()
    # One sheet at a time, so that decisions' ids are in the order that they came to stand.
    session.execute(select(Input.id).where(Input.id == stored.id).with_for_update(key_share=True))
    found = select(
        InputRow.position,
        InputRow.subject,
        InputRow.row,
        decisions.standing(stored.id),
        decisions.standing(stored.id, since),
    ).where(InputRow.input_id == stored.id, InputRow.id == any_(cast(list(judged), ARRAY(Text))))
    meanwhile = defaultdict(list)
    if since is not None:
        later = select(Decision.position, Decision.human).where(Decision.input_id == stored.id)
        for position, human in session.execute(later.where(Decision.id > since)):
            meanwhile[position].append(human)
    added, outdated, marked = [], [], len(judged)
    for position, subject, row, standing, earlier in session.execute(found):
        given = judged.pop(row.id)
        if _same(given.human, standing, states_scope):
            continue
        if any(_same(given.human, old, states_scope) for old in (earlier, *meanwhile[position])):
            outdated.append(row.id)
            continue
        if _gist(given) != _gist(row):
            raise InputError(
                f"{source}: the row with id {row.id!r} has another question or text than in "
                f"{stored.name}; if a spreadsheet rewrote the cell, use xlsx instead of CSV"
            )
        added.append({"position": position, "subject": subject, "human": given.human})
    if judged:
        raise InputError(f"{source}: {stored.name} has no row with id {next(iter(judged))!r}")
    if added:
        session.execute(insert(Decision).values(input_id=stored.id, source=source), added)
    return Recorded(marked, len(added), tuple(outdated), digest)


def _same(given: Human | None, stored: Human | None, states_scope: bool) -> bool:
    """A sheet that repeats a mark with less detail says nothing new."""
    if not isinstance(given, HumanMark) or not isinstance(stored, HumanMark):
        return given == stored
    return (
        given.score == stored.score
        and given.points in ((), stored.points)
        and given.marker in ("", stored.marker)
        and (given.this_student_only == stored.this_student_only or not states_scope)
    )


def _gist(row: Row) -> tuple[str, str]:
    return row.subject_id, "".join(row.text.text.split())
