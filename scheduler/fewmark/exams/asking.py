"""Put a few prompts to a judge, by a job on an exam that has no rows."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from fewmark.jobs import submit
from fewmark.jobs.chunking import Stage
from fewmark_shared.judging import Prompt
from fewmark_shared.options import Options
from fewmark_shared.store import replies
from fewmark_shared.tables import Input, Job, Judge, JudgeUse, Version


def queue(session: Session, judge: Judge, prompts: Sequence[Prompt]) -> int:
    """So that the request goes the way that answers will, from the worker that has the key."""
    exam = submit.new_exam(session)
    stored = Input(exam_id=exam.id, name=f"prompts for {judge.name}", layout="", columns=())
    session.add(stored)
    session.flush()
    job, version = Job(kind="ask"), Version(kind="grading", options=Options(judge=judge.identity))
    submit.queue(session, job, stored, [Stage("judge", version)], 1, JudgeUse(judge=judge.name))
    replies.request(session, job, judge.identity, enumerate(prompts))
    return job.id
