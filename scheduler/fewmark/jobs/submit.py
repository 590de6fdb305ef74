"""Make a job in one transaction: all of it, or nothing."""

import hashlib
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace
from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from fewmark.jobs import marks
from fewmark.jobs.chunking import Stage, add_tasks
from fewmark.jobs.requests import JobRequest
from fewmark.models import settings
from fewmark_shared.errors import InputError
from fewmark_shared.records import Row
from fewmark_shared.store import blobs, decisions, inputs, tasks, versions
from fewmark_shared.tables import Input, Job, Task, Version


def submit(session: Session, request: JobRequest, chunk_scale: float) -> int:
    """The id of the new job, or of the one that was already submitted under the request's key."""
    attempt = session.begin_nested()
    version = (_stored_version if request.model else _new_version)(session, request)
    stored = Input(name=request.source, layout=request.layout, columns=request.columns)
    inputs.load(session, stored, request.subjects, _validated_rows(request))
    if not stored.total:
        raise InputError(f"{stored.name} has no rows")
    further = []
    for batch in request.marks:
        marks.record(session, stored.id, batch)
        further.append(batch.marks)
    asked = (request.kind, request.model, request.base, request.name, request.picks, stored.digest)
    encoded = msgspec.json.encode(((*asked, further), None if request.model else version.options))
    job = Job(kind=request.kind, key=request.key, priority=request.priority, picks=request.picks)
    job.fingerprint = hashlib.sha256(encoded).hexdigest()
    if earlier := _earlier(session, job):
        attempt.rollback()
        return earlier
    stages: list[Stage] = [("apply", version)]
    if request.model:
        _check_subjects(session, version, stored)
    elif request.kind in ("train", "suggest"):
        stages = [("fit" if request.kind == "train" else "suggest", version)]
    else:
        stages = [("fit", version), *stages]
    queue(session, job, stored, stages, chunk_scale)
    attempt.commit()
    return job.id


def regrade(session: Session, parent: Job, chunk_scale: float) -> int | None:
    """A child job on the same rows, which learns afresh from all the marks that now stand.

    None if the parent has already learnt from them all.
    """
    if decisions.latest_id(session, parent.input_id) == parent.last_decision:
        return None
    before = session.get_one(Version, parent.version_id)
    stored = session.get_one(Input, parent.input_id)
    own = session.scalar(select(exists().where(Task.job_id == parent.id, Task.action == "fit")))
    version = Version(kind=before.kind, options=before.options, parent=before.label)
    # A stored version that was only applied here is built on, and keeps its name to itself.
    version.name, version.base_id = (before.name, before.base_id) if own else ("", before.id)
    job = Job(kind=parent.kind, parent_id=parent.id, priority=parent.priority)
    queue(session, job, stored, [("fit", version), ("apply", version)], chunk_scale)
    return job.id


def queue(
    session: Session, job: Job, stored: Input, stages: Sequence[Stage], chunk_scale: float
) -> None:
    """Add a job, and its last stage's version if that is new."""
    version = stages[-1][1]
    job.id = session.scalars(select(func.nextval("jobs_id_seq"))).one()
    if version not in session:
        version.name = version.name or f"job-{job.id}"
        version.data_name, version.data_digest = stored.name, stored.digest
        session.add(version)
        session.flush()
        blobs.hold(session, version.id, versions.blobs_named(version.options))
    job.input_id, job.version_id = stored.id, version.id
    job.last_decision = decisions.latest_id(session, stored.id)
    session.add(job)
    session.flush()
    add_tasks(session, job, stages, chunk_scale)
    tasks.wake_schedulers(session)


def _validated_rows(request: JobRequest) -> Iterator[Row]:
    subjects = {subject.id: subject for subject in request.subjects}
    for row in request.rows:
        if row.human:
            human = marks.validated(subjects[row.subject_id], row.human, request.source, row.id)
            row = replace(row, human=human)
        yield row


def _stored_version(session: Session, request: JobRequest) -> Version:
    extra = [*request.settings, *["base"] * bool(request.base)]
    version = versions.find(session, request.model or "", request.subjects[0].kind)
    if request.settings.get("method") == version.options.method:
        extra.remove("method")
    if extra:
        cause = f"a stored version is applied as it is, so it cannot go with {extra[0]}"
        raise InputError(cause, "use_as_base", version=version.label)
    return version


def _new_version(session: Session, request: JobRequest) -> Version:
    kind = request.subjects[0].kind
    base = versions.find(session, request.base, kind) if request.base else None
    options = settings.options(session, kind, request.settings, base)
    version = Version(kind=kind, options=options)
    if request.kind == "suggest" and not version.method.suggests:
        raise InputError(f"suggestions come from the default method, not from {options.method}")
    version.name = "" if request.name is None else versions.check_name(request.name)
    version.base_id, version.parent = (base.id, base.label) if base else (None, "")
    return version


def _earlier(session: Session, job: Job) -> int | None:
    if job.key is None:
        return None
    session.execute(select(func.pg_advisory_xact_lock(func.hashtext(job.key))))
    earlier = session.scalar(select(Job).where(Job.key == job.key))
    if earlier and earlier.fingerprint != job.fingerprint:
        raise InputError(f"the key {job.key!r} belongs to job {earlier.id}, whose input differs")
    return earlier.id if earlier else None


def _check_subjects(session: Session, version: Version, stored: Input) -> None:
    """A version is applied only to what it was made for."""
    parts = versions.parts(session, version.id)
    for subject in (each.subject for each in inputs.subjects(session, stored.id) if each.rows):
        if subject.id not in parts:
            cause = f"{version.label} has no question {subject.id!r}"
        elif change := subject.change_since(parts[subject.id].subject):
            cause = f"{change} since {version.label} was made"
        else:
            continue
        raise InputError(cause, "use_as_base", version=version.label)
