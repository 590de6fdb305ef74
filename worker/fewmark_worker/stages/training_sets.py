"""Gather what a fit or a suggestion learns from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import msgspec
from sqlalchemy import ARRAY, LargeBinary, Select, any_, literal, select
from sqlalchemy.orm import Session

from fewmark_shared.methods import ModelKind
from fewmark_shared.records import HumanMark, Row, Subject, Text
from fewmark_shared.store import decisions, inputs, results, versions
from fewmark_shared.tables import Decision, InputSubject, Item, Job, Version
from fewmark_worker.artifacts import Artifact
from fewmark_worker.method import Context, Sample, TrainingSet, carried
from fewmark_worker.stages.claimed import ClaimedTask

BATCH: dict[ModelKind, int] = {"grading": 1000, "classification": 8000}


@dataclass(frozen=True)
class SubjectData:
    """A training set, with the rows behind its samples and the position of each unmarked text."""

    training_set: TrainingSet[Any, Any]
    judged: list[Row]
    positions: dict[Text, int]


def gather(claimed: ClaimedTask, at_least: int = 0) -> list[SubjectData]:
    """One for each of the task's subjects, with `at_least` unjudged texts if it has so many."""
    job, among = claimed.job, range(claimed.task.start, claimed.task.stop)
    # A fit that keeps dying may be choking on an unmarked row. Without any, it can finish,
    # and the tasks that apply it will find that row.
    bound = 0 if claimed.last_try else max(at_least, BATCH[claimed.version.kind])
    with claimed.store.database.transaction() as session:
        judged: dict[str, list[Row]] = defaultdict(list)
        decided = decisions.judged_rows(session, job.exam_id, among, job.last_decision)
        own = [row for row in decided if _teaches(row)]
        subjects = inputs.subjects(session, job.input_id, among)
        for row in (*own, *_carried(session, claimed, subjects, own)):
            judged[row.subject_id].append(row)
        texts = _candidates(session, job)
        return [_subject_data(session, s, texts, judged[s.subject.id], bound) for s in subjects]


def context(claimed: ClaimedTask) -> Context:
    store, version = claimed.store, claimed.version
    base: dict[str, Artifact] = {}
    if version.base_id is not None:
        with store.database.transaction() as session:
            parts = versions.parts(session, version.base_id)
        artifacts = {blob: store.artifact(blob) for blob in {p.artifact for p in parts.values()}}
        base = {subject_id: artifacts[part.artifact] for subject_id, part in parts.items()}
    return replace(
        store.context(version),
        base=base,
        progress=claimed.report,
        is_regrade=claimed.job.parent_id is not None,
        exam_marks=partial(_exam_marks, claimed),
        peers=partial(_peers, claimed),
    )


def _exam_marks(claimed: ClaimedTask, most: int) -> list[tuple[Subject, list[Sample[Any]]]]:
    job, found = claimed.job, []
    with claimed.store.database.transaction() as session:
        positions = _marked_subjects(session, job, most)
        for among in (range(position, position + 1) for position in positions):
            rows = decisions.judged_rows(session, job.exam_id, among, job.last_decision)
            samples = [Sample(r.id, r.text, r.human) for r in rows if r.human and _teaches(r)]
            found += [(s.subject, samples) for s in inputs.subjects(session, job.input_id, among)]
    return found


def _peers(claimed: ClaimedTask, most: int) -> dict[str, Artifact]:
    if (parent_id := claimed.job.parent_id) is None:
        return {}
    with claimed.store.database.transaction() as session:
        parent = session.get_one(Job, parent_id)
        sources = results.sources(session, parent.version_id, parent.input_id)
        marked = _marked_subjects(session, parent, most)
        names = [sources[position].subject_id for position in marked if position < len(sources)]
        return claimed.store.peers(session, versions.parts(session, parent.version_id, names))


def _marked_subjects(session: Session, job: Job, most: int) -> Sequence[int]:
    """The positions of the first that had a decision when the job was queued."""
    found = select(Decision.subject).distinct().order_by(Decision.subject).limit(most)
    known = Decision.exam_id == job.exam_id, Decision.id <= job.last_decision
    return session.scalars(found.where(*known)).all()


def _teaches(row: Row) -> bool:
    return not (isinstance(row.human, HumanMark) and row.human.this_student_only)


def _candidates(session: Session, job: Job) -> Select[Row, int, int]:
    """Each distinct text's first row, with its position and its number of rows."""
    texts = select(inputs.row_at(job.exam_id, Item.position), Item.position, Item.rows)
    return texts.order_by(Item.number)


def _carried(
    session: Session, claimed: ClaimedTask, subjects: Sequence[InputSubject], own: list[Row]
) -> list[Row]:
    """A regrade of rows that a stored version marked learns from that version's samples too.

    Corrections contradict the version by their nature, so a method that weighs a base against
    the new marks would wrongly set it aside. Samples that a corrected key has outdated stay behind.
    """
    base_id = claimed.version.base_id
    applied = select(Version).join(Job, Job.version_id == Version.id).where(Version.id == base_id)
    if not (base := session.scalar(applied.where(Job.exam_id == claimed.job.exam_id))):
        return []
    parts = versions.parts(session, base.id)
    unchanged = {
        subject.id
        for subject in (each.subject for each in subjects)
        if subject.id in parts and not subject.change_since(parts[subject.id].subject)
    }
    samples = (s for s in versions.samples(session, base.id) if s.row.subject_id in unchanged)
    earlier = (msgspec.structs.replace(s.row, id=f"{base.label}/{s.id}") for s in samples)
    return carried(earlier, own, lambda row: (row.subject_id, row.text))


def _subject_data(
    session: Session,
    stored: InputSubject,
    texts: Select[Row, int, int],
    judged: list[Row],
    bound: int,
) -> SubjectData:
    judged.sort(key=lambda row: (inputs.key_of(row.subject_id, row.text), repr(row.human), row.id))
    seen = {row.text for row in judged}
    found = texts.where(inputs.items_of(stored)).limit(bound + len(seen))
    unseen = ((r.text, at, rows) for r, at, rows in session.execute(found) if r.text not in seen)
    batch = list(islice(unseen, bound))
    training_set: TrainingSet[Any, Any] = TrainingSet(
        stored.subject,
        [Sample(row.id, row.text, row.human) for row in judged if row.human],
        {text: rows for text, _, rows in batch},
        max(len(batch), stored.items - len(seen)),
        _copies(session, stored, judged) if judged else Counter(),
    )
    return SubjectData(training_set, judged, {text: position for text, position, _ in batch})


def _copies(session: Session, stored: InputSubject, judged: list[Row]) -> Counter[Text]:
    """For each judged text, its other rows."""
    texts = {inputs.key_of(row.subject_id, row.text): row.text for row in judged}
    found = select(Item.key, Item.rows).where(
        inputs.items_of(stored),
        Item.key == any_(literal(list(texts), ARRAY(LargeBinary))),
    )
    rows = Counter({texts[key]: count for key, count in session.execute(found)})
    return rows - Counter(row.text for row in judged)
