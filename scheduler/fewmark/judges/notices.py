"""What users are told before a judge is sent their texts, and after."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from fewmark.judges.registry import JudgeInfo
from fewmark_shared.judging.labelling import MOST_LABELLED
from fewmark_shared.records import Question, Subject
from fewmark_shared.store import inputs
from fewmark_shared.tables import Job, Judge, JudgeUse, Part


class JudgeNotice(Struct, frozen=True):
    """`requests` is about the most that a job takes. `is_first` says that none has been sent."""

    judge: JudgeInfo
    requests: int
    is_first: bool

    def __str__(self) -> str:
        return (
            f"The judge {self.judge.name} ({self.judge.model}) will be sent students' texts at "
            f"{self.judge.destination}: up to about {self.requests:,} requests. No name or id "
            "goes with them, but a text may hold one."
        )


class JudgeReport(Struct, frozen=True):
    """One job's `requests` that were sent, and how many that it wanted got no reply to use."""

    name: str
    requests: int
    unanswered: int
    problem: str | None
    allowed: int | None
    """How many more its limit allows, if it has one."""


def before_job(session: Session, job_id: int) -> JudgeNotice | None:
    if not (use := session.get(JudgeUse, job_id)) or not (judge := session.get(Judge, use.judge)):
        return None
    subjects = inputs.subjects(session, session.get_one(Job, job_id).input_id)
    return before(session, judge, ((each.subject, each.items) for each in subjects), use.limit)


def before(
    session: Session, judge: Judge, texts: Iterable[tuple[Subject, int]], limit: int | None
) -> JudgeNotice:
    """`texts` has each subject with its number of distinct texts."""
    requests = sum(
        # The answer and an excerpt of it for each point, and the control.
        count * (2 * len(subject.points) + 1)
        if isinstance(subject, Question)
        else min(count, MOST_LABELLED)
        for subject, count in texts
    )
    used = exists().where(JudgeUse.judge == judge.name, JudgeUse.requests > 0)
    most = requests if limit is None else min(requests, limit)
    return JudgeNotice(JudgeInfo.of(judge), most, not session.scalar(select(used)))


def after(session: Session, job_id: int) -> JudgeReport | None:
    if not (use := session.get(JudgeUse, job_id)):
        return None
    problem = (
        f"The judge {use.judge} left {use.unanswered:,} requests without a usable reply: "
        f"{use.problem}. Those rows were decided without it, so more may be in review."
    )
    shown = problem if use.unanswered and use.problem else None
    return JudgeReport(use.judge, use.requests, use.unanswered, shown, use.allowed)


def on_exam(session: Session, job: Job) -> JudgeReport | None:
    """Its current job's, with the problem of an earlier one whose results it has kept."""
    own = after(session, job.id)
    if not own or own.problem:
        return own
    kept = select(Part.kept_from).where(Part.version_id == job.version_id)
    troubled = (
        select(Job.id).join(JudgeUse).where(Job.exam_id == job.exam_id, JudgeUse.unanswered > 0)
    )
    latest = troubled.where(Job.version_id.in_(kept)).order_by(Job.id.desc()).limit(1)
    earlier = session.scalar(latest)
    if earlier is None or not (report := after(session, earlier)):
        return own
    return replace(own, unanswered=report.unanswered, problem=report.problem)
