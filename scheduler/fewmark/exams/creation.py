"""Make an exam and its first job in one transaction: all of it, or nothing."""

import hashlib
from collections.abc import Iterator

from msgspec.structs import replace
from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from fewmark.exams import marks
from fewmark.exams.requests import JobRequest
from fewmark.jobs import submit
from fewmark.jobs.chunking import Stage
from fewmark.judges import registry
from fewmark.models import settings
from fewmark_shared.digests import stable_json
from fewmark_shared.errors import InputError
from fewmark_shared.records import LabelSet, Row
from fewmark_shared.store import decisions, inputs, versions
from fewmark_shared.tables import Exam, Input, Job, JudgeUse, Version


def create(session: Session, request: JobRequest, chunk_scale: float) -> int:
    """The id of its first job, or of the one that was already submitted under the request's key."""
    attempt = session.begin_nested()
    version = (_stored_version if request.model else _new_version)(session, request)
    exam = submit.new_exam(session, request.threshold, request.double_marking)
    stored = Input(
        exam_id=exam.id, name=request.source, layout=request.layout, columns=request.columns
    )
    inputs.load(session, stored, request.subjects, _validated_rows(request))
    if not stored.total:
        raise InputError(f"{stored.name} has no rows")
    loaded, digests = decisions.latest_id(session, exam.id), []
    for batch in (batch for batch in request.marks if batch.marks):
        # A result file showed the marks that came with the rows. Any other sheet may be blind.
        marks.record(session, exam.id, batch, loaded if batch.returned else 0)
        digests += [batch.digest] if batch.digest else []
        if batch.unmatched:
            stored.layout += f" (in {batch.source}, {batch.unmatched})"
    job = Job(kind=request.kind, key=request.key, priority=request.priority, picks=request.picks)
    job.fingerprint = _fingerprint(request, stored.digest, digests, version)
    if earlier := _earlier(session, job):
        attempt.rollback()
        return earlier
    stages = [Stage("apply", version)]
    if request.model:
        _check_subjects(session, version, stored)
    elif request.kind in ("train", "suggest"):
        stages = [Stage("fit" if request.kind == "train" else "suggest", version)]
    else:
        stages = [Stage("fit", version), *stages]
    name = request.exam and _free_name(session, request.exam)
    judge = request.settings.get("judge")
    use = JudgeUse(judge=judge, limit=request.judge_limit) if judge else None
    submit.queue(session, job, stored, stages, chunk_scale, use)
    exam.name = name or f"job-{job.id}"
    attempt.commit()
    return job.id


def _fingerprint(request: JobRequest, rows: str, sheets: list[str], version: Version) -> str:
    """Jobs are stored with it, so what it makes of a request must never change."""
    asked = (request.kind, request.model, request.base, request.name, request.picks, rows, sheets)
    of_exam = (request.exam, request.threshold, request.double_marking) if request.exam else ()
    options = None if request.model else version.options
    return hashlib.sha256(stable_json((asked, options, *of_exam))).hexdigest()


def _free_name(session: Session, name: str) -> str:
    session.execute(select(func.pg_advisory_xact_lock(func.hashtext(name))))
    if session.scalar(select(exists().where(Exam.name == name))):
        raise InputError(f"there is already an exam called {name}", "exam_exists", exam=name)
    return name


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
    judge = request.settings.get("judge")
    if judge is not None and registry.find(session, judge).identity == version.options.judge:
        extra.remove("judge")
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
    first = request.subjects[0]
    if isinstance(first, LabelSet) and first.multi_label and not version.method.multi_label:
        raise InputError(f"the method {options.method} gives a text one label: use the default")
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
