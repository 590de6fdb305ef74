"""Give a job the stages that ask its judge."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from fewmark.jobs.chunking import Stage
from fewmark_shared.errors import InputError
from fewmark_shared.tables import Job, JudgeUse


def check_limit(limit: int | None) -> None:
    if not 0 <= (limit or 0) < 2**31:
        raise InputError("a limit on requests is a whole number, from 0 up")


def with_judge(
    session: Session, job: Job, stages: Sequence[Stage], use: JudgeUse | None
) -> Sequence[Stage]:
    """A regrade asks the judge that its parent asked, within what is left of the limit."""
    parent = session.get(JudgeUse, job.parent_id) if job.parent_id else None
    if parent and job.kind != "suggest":
        use = JudgeUse(judge=parent.judge, limit=parent.allowed)
        use.problem, use.rests_until = parent.problem, parent.rests_until
    if use is None:
        return stages
    use.job_id = job.id
    session.add(use)
    action, version, subjects = stages[-1]
    if action == "judge":
        return stages
    return [Stage("screen", version, subjects), Stage("judge", version), *stages]
