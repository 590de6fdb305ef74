"""Rows that a marker has passed to the lead, such as an answer to another question."""

from msgspec import Struct
from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from fewmark.exams import info
from fewmark_shared.store import inputs
from fewmark_shared.tables import Flag, InputRow


class Case(Struct, frozen=True):
    """A row for the lead to decide: one in dispute, with its `marks`, or a flagged one."""

    number: int
    question_id: str
    text: str
    marks: tuple[tuple[str, float | str], ...]
    flagged_by: str | None
    note: str


def raise_(
    session: Session, exam_id: int, position: int, subject: int, marker: str, note: str
) -> None:
    """The first flag on a row stands."""
    flag = {"position": position, "subject": subject, "marker": marker, "note": note}
    session.execute(insert(Flag).values(exam_id=exam_id, **flag).on_conflict_do_nothing())


def dismiss(session: Session, exam_id: int, position: int) -> None:
    session.execute(delete(Flag).filter_by(exam_id=exam_id, position=position))


def cases(session: Session, exam_id: int) -> list[Case]:
    disputed = {
        d.position: d.marks for d in info.disputes(session, inputs.latest(session, exam_id))
    }
    flags = {f.position: f for f in session.scalars(select(Flag).filter_by(exam_id=exam_id))}
    rows = select(InputRow.position, InputRow.row).where(
        InputRow.exam_id == exam_id, inputs.at_positions({*disputed, *flags})
    )
    return [
        Case(
            position,
            row.subject_id,
            row.text.text,
            disputed.get(position, ()),
            *((flag.marker, flag.note) if (flag := flags.get(position)) else (None, "")),
        )
        for position, row in session.execute(rows.order_by(InputRow.subject, InputRow.position))
    ]
