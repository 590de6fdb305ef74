"""Make a job in one transaction: all of it, or nothing."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from fewmark import files
from fewmark.files import Sheet, Source
from fewmark.jobs import corrections
from fewmark.jobs.orders import Order
from fewmark.jobs.plans import Stage, plan
from fewmark.models import settings as fit_settings
from fewmark_shared.errors import InputError
from fewmark_shared.records import LabelSet, Question, Subject
from fewmark_shared.store import blobs, decisions, inputs, tasks, versions
from fewmark_shared.tables import Input, Job, ModelKind, Task, Version


def submit(session: Session, order: Order, sheet: Sheet, chunk_scale: float) -> int:
    """The id of the new job, or of the one that was already submitted under the order's key."""
    attempt = session.begin_nested()
    version = _stored_version(session, order) if order.model else _new_version(session, order)
    stored = Input(name=name_of(order.source), layout=sheet.layout, columns=sheet.columns)
    inputs.load(session, stored, order.subjects, sheet.rows)
    if not stored.total:
        raise InputError(f"{stored.name} has no rows")
    added = [_add_marks(session, stored, marks, order) for marks in order.marks]
    asked = (order.kind, order.model, order.base, order.name, order.picks, stored.digest, added)
    encoded = msgspec.json.encode((asked, None if order.model else version.options))
    job = Job(kind=order.kind, key=order.key, priority=order.priority, picks=order.picks)
    job.fingerprint = hashlib.sha256(encoded).hexdigest()
    if earlier := _earlier(session, job):
        attempt.rollback()
        return earlier
    stages: list[Stage] = [("apply", version)]
    if order.model:
        _check_subjects(session, version, stored)
    elif order.kind in ("train", "suggest"):
        stages = [("fit" if order.kind == "train" else "suggest", version)]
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
    plan(session, job, stages, chunk_scale)
    tasks.wake_schedulers(session)


def read_rows(source: Source, subjects: Sequence[Subject], columns: Mapping[str, str]) -> Sheet:
    if isinstance(subjects[0], LabelSet):
        return files.read_texts(source, subjects[0], columns)
    return files.read_answers(source, [s for s in subjects if isinstance(s, Question)], columns)


def name_of(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return "the rows given"
    return os.fsencode(Path(source).name).decode(errors="replace")


def _add_marks(session: Session, stored: Input, marks: Source, order: Order) -> str:
    """The sheet may have the user's own headers, or ours if we wrote it. Returns its digest."""
    try:
        sheet = read_rows(marks, order.subjects, order.columns)
    except InputError:
        sheet = read_rows(marks, order.subjects, {})
    recorded = corrections.record(session, stored, name_of(marks), sheet.rows, sheet.states_scope)
    if not recorded.marked:
        raise InputError(f"{name_of(marks)} holds no mark or label of a person's: was it saved?")
    return recorded.digest


def _kind(order: Order) -> ModelKind:
    return "grading" if isinstance(order.subjects[0], Question) else "classification"


def _stored_version(session: Session, order: Order) -> Version:
    extra = [*fit_settings.given(order.settings), *["base"] * bool(order.base)]
    version = versions.find(session, order.model or "", _kind(order))
    if order.settings.get("method") == version.options.method:
        extra.remove("method")
    if extra:
        raise InputError(
            "--model applies a version as it is, so it cannot go with "
            f"--{extra[0].replace('_', '-')}: use --base in its place to learn from that version"
        )
    return version


def _new_version(session: Session, order: Order) -> Version:
    kind = _kind(order)
    base = versions.find(session, order.base, kind) if order.base else None
    options = fit_settings.options(session, kind, order.settings, base)
    if order.kind == "suggest" and options.method != "default":
        raise InputError(f"suggestions come from the default method, not from {options.method}")
    return Version(
        name="" if order.name is None else versions.check_name(order.name),
        kind=kind,
        options=options,
        base_id=base.id if base else None,
        parent=base.label if base else "",
    )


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
    remedy = f"use --base {version.label} to learn from that version instead"
    for subject in (each.subject for each in inputs.subjects(session, stored.id) if each.rows):
        if subject.id not in parts:
            raise InputError(f"{version.label} has no question {subject.id!r}: {remedy}")
        if change := _change(parts[subject.id].subject, subject):
            raise InputError(f"{change} changed since {version.label} was made: {remedy}")


def _change(before: Subject, now: Subject) -> str | None:
    if not isinstance(before, Question) or not isinstance(now, Question):
        return None if _labels(before) == _labels(now) else "the labels have"
    if [p.references for p in before.points] != [p.references for p in now.points]:
        return f"the reference of question {now.id!r} has"
    return None if before == now else f"the text or the marks of question {now.id!r} have"


def _labels(subject: Subject) -> object:
    return None if isinstance(subject, Question) else set(subject.labels)
