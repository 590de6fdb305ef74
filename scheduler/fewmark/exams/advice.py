"""What an exam's lead should know or do, beside marking what is left."""

from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark.exams import info, markers
from fewmark.exams.info import SecondMarker
from fewmark.exams.progress import Progress
from fewmark.exams.team import flags
from fewmark.jobs import contradictions, key_doubts, trust
from fewmark.jobs.key_doubts import KeyDoubt
from fewmark.jobs.trust import Trust
from fewmark.judges import notices
from fewmark.judges.notices import JudgeReport
from fewmark_shared.store import inputs
from fewmark_shared.tables import InputRow, Job


class Advice(Struct, frozen=True):
    """`cases` wait for a lead's decision. `contradicted` are the positions of doubtful marks."""

    cases: int
    key_doubts: tuple[KeyDoubt, ...]
    contradicted: tuple[int, ...]
    trust: Trust | None
    second_marker: SecondMarker | None
    judge: JudgeReport | None


def on(session: Session, job: Job, progress: Progress) -> Advice:
    ids = [each.id for each in contradictions.find(session, job)]
    positions = select(InputRow.position).where(inputs.with_ids(job.exam_id, ids))
    people = markers.describe(session, job.exam_id)[1]
    return Advice(
        len(flags.cases(session, job.exam_id)),
        key_doubts.find(session, job) if job.kind == "grade" else (),
        tuple(sorted(session.scalars(positions))) if ids else (),
        trust.describe(session, job, {each.id: each.counts.auto for each in progress.questions}),
        info.second_marker(session, job, people) if people else None,
        notices.on_exam(session, job),
    )
