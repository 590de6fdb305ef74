"""Find what a job's judge is to be asked, for some of its subjects."""

from collections.abc import Iterator
from typing import cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark_shared.judging import Prompt
from fewmark_shared.records import Text
from fewmark_shared.store import inputs, replies, results, versions
from fewmark_shared.tables import InputSubject, Item
from fewmark_worker.method import JudgedMethod
from fewmark_worker.stages import training_sets
from fewmark_worker.stages.claimed import ClaimedTask, Write
from fewmark_worker.stages.model_store import method_of

_TEXTS_A_PAGE = 1000


def run(claimed: ClaimedTask) -> Write:
    """A row that keeps crashing this costs its neighbours their second reading, and no more."""
    ranked = [] if claimed.last_try else list(_prompts(claimed))

    def write(session: Session) -> None:
        if judge := claimed.version.options.judge:
            replies.request(session, claimed.job, judge, ranked)

    return write


def _prompts(claimed: ClaimedTask) -> Iterator[tuple[int, Prompt]]:
    """Each is ranked within its subject, so that all subjects share a limit on requests."""
    task, version = claimed.task, claimed.version
    method, context = cast(JudgedMethod, method_of(version)), training_sets.context(claimed)
    with claimed.store.database.transaction() as session:
        subjects = inputs.subjects(session, claimed.job.input_id, range(task.start, task.stop))
        parts = versions.parts(session, version.id, [each.subject.id for each in subjects])
    gathered = zip(subjects, training_sets.gather(claimed), strict=True)
    for done, (stored, data) in enumerate(gathered):
        claimed.report(done / len(subjects))
        part = parts.get(stored.subject.id)
        learnt = claimed.store.artifact(part.artifact) if part else None
        pages = _pages(claimed, stored, done / len(subjects))
        if claimed.job.kind == "train":
            pages = iter([list(data.training_set.batch)])
        yield from enumerate(method.screen(data.training_set, pages, learnt, context))


def _pages(claimed: ClaimedTask, stored: InputSubject, share: float) -> Iterator[list[Text]]:
    """The subject's distinct texts that have no result yet."""
    job, stop = claimed.job, stored.first_item + stored.items
    for start in range(stored.first_item, stop, _TEXTS_A_PAGE):
        claimed.report(share)
        with claimed.store.database.transaction() as session:
            rows = select(inputs.row_at(job.exam_id, Item.position)).where(
                results.missing(session, job.version_id, job.input_id),
                Item.number.between(start, min(start + _TEXTS_A_PAGE, stop) - 1),
            )
            page = [row.text for row in session.scalars(rows.order_by(Item.number))]
        yield page
