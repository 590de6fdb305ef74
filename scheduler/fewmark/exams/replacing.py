"""Keep a new exam's results from replacing a file whose human marks it lacks."""

from collections.abc import Sequence

from sqlalchemy import Text, select
from sqlalchemy.orm import Session

from fewmark.exams import marks
from fewmark_shared.errors import InputError
from fewmark_shared.records import as_text
from fewmark_shared.store import inputs
from fewmark_shared.tables import Exam, InputRow, Job, Version


def check_kept(
    session: Session, job_id: int, held: Sequence[tuple[str, str, str]], file: str
) -> None:
    """`held` are the file's marks: each a row's id, the mark as text, and the file's version.

    A mark that came with the earlier exam's rows is not lost: it is in the user's own file.
    """
    if not held:
        return
    exam_id, label = session.get_one(Job, job_id).exam_id, held[0][2]
    lost = {(row_id, mark) for row_id, mark, _ in held}
    named = select(InputRow.position, InputRow.id).where(inputs.with_ids(exam_id, dict(lost)))
    ids = dict(session.execute(named).all())
    for position, (_, steps) in marks.histories(session, exam_id, ids).items():
        given = (human for step in steps for human in (step.given, step.human) if human)
        lost -= {(ids[position], as_text(human.value)) for human in given}
        lost -= {(ids[position], as_text(step.shown)) for step in steps if step.shown is not None}
    of_file = (Version.name + ":" + Version.number.cast(Text) == label, Exam.id != exam_id)
    earlier = select(Exam).join(Job, Job.exam_id == Exam.id).join(Version).where(*of_file)
    exams = session.scalars(earlier.order_by(Exam.id)).unique().all()
    for exam in exams:
        rows = session.scalars(select(InputRow.row).where(inputs.with_ids(exam.id, dict(lost))))
        lost -= {(row.id, as_text(row.human.value)) for row in rows if row.human}
    if lost:
        raise InputError(
            f"{file} holds {len(lost):,} marks of people's that this job was not given, such as "
            f"that of the row with id {min(lost)[0]!r}, and they would be dropped",
            "keep_marks",
            file=file,
            exam=exams[-1].name if exams else "NAME",
        )
