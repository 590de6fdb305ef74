"""Bring an exam's results up to its marks, rows and key, by a job on only what has changed."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import ARRAY, Select, Text, any_, exists, insert, literal, null, select
from sqlalchemy.orm import Session

from fewmark.exams import marks
from fewmark.jobs import submit
from fewmark.jobs.chunking import Stage
from fewmark.jobs.info import MARKING_KINDS
from fewmark.jobs.judging import check_limit
from fewmark_shared.errors import InputError, JobError
from fewmark_shared.store import blobs, decisions, inputs, tasks, versions
from fewmark_shared.tables import (
    Decision,
    Exam,
    InputSubject,
    Job,
    JudgeUse,
    Part,
    Task,
    Version,
    VersionSample,
)

_GROWTH_TO_LEARN_AGAIN = 2
"""A few late scripts must not move marks that were handed back. But a threshold that was set on
under half of a question's answers says too little about the rest."""


class Changes(NamedTuple):
    """All that had happened to an exam at one moment."""

    input_id: int
    last_decision: int

    def are_in(self, job: Job) -> bool:
        return job.input_id >= self.input_id and job.last_decision >= self.last_decision


def changes(session: Session, exam_id: int) -> Changes:
    return Changes(inputs.latest(session, exam_id).id, decisions.latest_id(session, exam_id))


def marking_jobs(exam_id: int) -> Select[Job]:
    """The newest first."""
    found = select(Job).where(Job.exam_id == exam_id, Job.kind.in_(MARKING_KINDS))
    return found.order_by(Job.id.desc())


def current(session: Session, exam_id: int) -> Job | None:
    """The job whose results are the exam's."""
    return session.scalar(marking_jobs(exam_id).where(Job.state == "done").limit(1))


def has_learnt(session: Session, job: Job, subject: int) -> bool:
    """Whether the job takes in all that has happened to the subject at this position."""
    later = exists().where(
        Decision.exam_id == job.exam_id,
        Decision.subject == subject,
        Decision.id > job.last_decision,
    )
    is_latest = inputs.latest(session, job.exam_id).id == job.input_id
    return is_latest and not session.scalar(select(later))


def with_results(session: Session, exam: Exam) -> Job:
    """The current job, for a caller that cannot do without one."""
    if job := current(session, exam.id):
        return job
    raise JobError(f"{exam.name} has no results yet", code="no_results")


def catch_up(
    session: Session,
    exam_id: int,
    wanted: Changes,
    chunk_scale: float,
    *,
    share: bool = True,
    interim: bool = False,
) -> Job:
    """A job that takes in `wanted`: finished, under way, or queued now.

    With `share` it may be an earlier one that is under way. Ask again once that has ended, and
    all that arrived meanwhile is learnt in one job. An `interim` one may be pruned.
    """
    marks.lock(session, exam_id)
    # In this order, so that a job which ends between the two queries is not missed by both.
    active = session.scalar(marking_jobs(exam_id).where(tasks.ACTIVE).limit(1))
    done = current(session, exam_id)
    if done and wanted.are_in(done):
        return done
    if active and (share or wanted.are_in(active)):
        return active
    parent = done or session.scalars(marking_jobs(exam_id).limit(1)).one()
    return _regrade(session, parent, chunk_scale, interim=interim)


def allow_error(session: Session, exam_id: int, max_error: float, chunk_scale: float) -> Job:
    """Queue a job that learns every subject again under this limit, which later jobs keep."""
    if not 0 <= max_error < 1:
        raise InputError("the error to accept is a share from 0 to below 1, such as 0.1")
    return _regrade(session, _idle_job(session, exam_id), chunk_scale, max_error)


def ask_judge(session: Session, exam_id: int, limit: int | None, chunk_scale: float) -> Job:
    """Queue a job that asks at once for the replies that are missing, within any new `limit`."""
    check_limit(limit)
    parent = _idle_job(session, exam_id)
    if not session.get(JudgeUse, parent.id):
        raise InputError("this exam was made without a judge")
    max_error = session.get_one(Version, parent.version_id).options.max_error
    job = _regrade(session, parent, chunk_scale, max_error)
    use = session.get_one(JudgeUse, job.id)
    use.problem, use.rests_until = None, None
    if limit is not None:
        use.limit = limit
    return job


def _idle_job(session: Session, exam_id: int) -> Job:
    """The one to start from, with the exam locked. It is refused while another is under way."""
    marks.lock(session, exam_id)
    latest = session.scalars(marking_jobs(exam_id).limit(1)).one()
    if latest.state in ("queued", "running"):
        raise JobError(f"job {latest.id} is {latest.state}", "wait_for_job", job=latest.id)
    return current(session, exam_id) or latest


def _regrade(
    session: Session,
    parent: Job,
    chunk_scale: float,
    max_error: float | None = None,
    *,
    interim: bool = False,
) -> Job:
    stored, before = (
        inputs.latest(session, parent.exam_id),
        session.get_one(Version, parent.version_id),
    )
    subjects = inputs.subjects(session, stored.id)
    earlier = {each.position: each for each in inputs.subjects(session, parent.input_id)}
    everything = {each.position for each in subjects}
    parts = versions.parts(session, before.id)
    relearn = _changed(session, parent, subjects, earlier, parts)
    if before.number is None or max_error is not None or (relearn and before.method.joint):
        relearn = everything
    grown = {s.position for s in subjects if s.rows > _rows(earlier.get(s.position))}
    if parent.state != "done":
        grown = everything
    job = Job(kind=parent.kind, parent_id=parent.id, priority=parent.priority)
    if not relearn:
        # Even with nothing to mark a job needs a task, whose end is the job's.
        stages = [Stage("apply", before, grown or everything)]
        submit.queue(session, job, stored, stages, chunk_scale)
        return job
    version, is_own = _successor(session, parent, before)
    if max_error is not None:
        version.options = replace(version.options, max_error=max_error)
    stages = [Stage("fit", version, relearn), Stage("apply", version, relearn | grown)]
    submit.queue(session, job, stored, stages, chunk_scale)
    unchanged = (each.subject.id for each in subjects if each.position not in relearn)
    _keep(session, version, before, [parts[name] for name in unchanged if name in parts], is_own)
    job.interim = interim and parent.state == "done" and stored.id == parent.input_id
    return job


def _changed(
    session: Session,
    parent: Job,
    subjects: Sequence[InputSubject],
    earlier: Mapping[int, InputSubject],
    parts: Mapping[str, Part],
) -> set[int]:
    """The subjects with new decisions, a new key, or far more rows."""
    later = (Decision.exam_id == parent.exam_id, Decision.id > parent.last_decision)
    found = set(session.scalars(select(Decision.subject).where(*later).distinct()))
    for each in (each for each in subjects if each.rows):
        part = parts.get(each.subject.id)
        has_grown = each.rows > _GROWTH_TO_LEARN_AGAIN * _rows(earlier.get(each.position))
        if (
            part is None
            or each.subject.change_since(part.subject)
            or (has_grown and _is_own(session, parent))
        ):
            found.add(each.position)
    return found


def _rows(subject: InputSubject | None) -> int:
    return subject.rows if subject else 0


def _is_own(session: Session, job: Job) -> bool:
    """Its version was learnt from this exam, and not just applied to it."""
    fitted = (Task.version_id == job.version_id, Task.action == "fit")
    return bool(
        session.scalar(
            select(exists().where(Job.exam_id == job.exam_id, Task.job_id == Job.id, *fitted))
        )
    )


def _successor(session: Session, parent: Job, before: Version) -> tuple[Version, bool]:
    is_own = _is_own(session, parent)
    version = Version(kind=before.kind, options=before.options)
    version.parent = before.label if before.number else before.parent
    # A stored version that was only applied here is built on, and keeps its name to itself.
    version.name, version.base_id = (before.name, before.base_id) if is_own else ("", before.id)
    return version, is_own


def _keep(
    session: Session, version: Version, before: Version, parts: Collection[Part], is_own: bool
) -> None:
    """Give a new version these parts of an earlier one, with their samples and results."""
    if not parts:
        return
    kept = Part.subject_id == any_(literal([part.subject_id for part in parts], ARRAY(Text)))
    same = ("subject_id", "subject", "artifact", "pretrained", "batch", "agreement")
    columns = {name: getattr(Part, name) for name in same} | {
        "version_id": literal(version.id),
        "kept_from": versions.RESULTS_UNDER,
        "samples_from": versions.SAMPLES_UNDER if is_own else null(),
    }
    copies = select(*columns.values()).where(Part.version_id == before.id, kept)
    session.execute(insert(Part).from_select(list(columns), copies))
    models = {model for part in parts for model in part.pretrained}
    held = [*(part.artifact for part in parts), *versions.blobs_named(version.options, [*models])]
    blobs.hold(session, version.id, held)
    if not is_own:
        # Another exam's samples are copied, under ids that none of this one's can have.
        renamed = literal(f"{before.label}/") + VersionSample.id
        samples = select(literal(version.id), renamed, VersionSample.row, VersionSample.held_out)
        names = ["version_id", "id", "row", "held_out"]
        copied = samples.where(versions.learnt_by(before.id, kept))
        session.execute(insert(VersionSample).from_select(names, copied))
