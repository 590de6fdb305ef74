"""Apply a version to a chunk of distinct texts. No text can stop the others."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from safetensors import SafetensorError
from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark_shared.errors import FewmarkError, ModelError
from fewmark_shared.evidence.general import Unprocessable
from fewmark_shared.records import Labelling, Mark, Question, Result, Subject, Text
from fewmark_shared.store import inputs, results, versions
from fewmark_shared.tables import Item, Part
from fewmark_worker.method import Model
from fewmark_worker.stages.claimed import ClaimedTask, Write

_HARMLESS = Text("This is a plain sentence.")
_NO_ROWS_DOING = (FewmarkError, OSError, SafetensorError)
_ENOUGH_TO_BLAME_THE_MODEL = 20


def run(claimed: ClaimedTask) -> Write:
    task, version = claimed.task, claimed.version
    found: dict[int, dict[bytes, Result]] = defaultdict(dict)
    for part, texts in _outstanding(claimed):
        model = claimed.store.model(version, part)
        if not found:
            # A model that fails on this is at fault itself, and no row should take the blame.
            _probe(claimed, model, part.subject)
        claimed.report(sum(map(len, found.values())) / (task.stop - task.start))
        if claimed.last_try and task.stop - task.start == 1:
            given = [_unprocessable(part.subject, task.cause or "")]
        else:
            given = _apply(claimed, model, part.subject, list(texts.values()))
            _check_not_broken(given)
        found[part.results_version].update(zip(texts, given, strict=True))

    def write(session: Session) -> None:
        for version_id in sorted(found):
            results.save(session, version_id, found[version_id])

    return write


def _outstanding(claimed: ClaimedTask) -> list[tuple[Part, dict[bytes, Text]]]:
    """The chunk's texts that have no result under this version yet, by subject."""
    task, job = claimed.task, claimed.job
    texts: dict[str, dict[bytes, Text]] = defaultdict(dict)
    with claimed.store.database.transaction() as session:
        missing = (
            select(Item.key, inputs.row_at(job.exam_id, Item.position))
            .where(results.missing(session, task.version_id, job.input_id))
            .where(Item.number.between(task.start, task.stop - 1))
            .order_by(Item.number)
        )
        for key, row in session.execute(missing):
            texts[row.subject_id][key] = row.text
        parts = versions.parts(session, task.version_id, list(texts))
    return [(parts[subject_id], each) for subject_id, each in texts.items()]


def _probe(claimed: ClaimedTask, model: Model[Any, Any], subject: Subject) -> None:
    """A vector that was kept from before would hide an encoder that has broken since."""
    with claimed.store.models.uncached():
        model.apply(subject, [_HARMLESS])


def _apply(
    claimed: ClaimedTask, model: Model[Any, Any], subject: Subject, texts: Sequence[Text]
) -> list[Result]:
    """Halve the texts until the one that raises stands alone."""
    try:
        return list(model.apply(subject, texts))
    except _NO_ROWS_DOING:
        raise
    except Exception as error:
        cause = type(error).__name__
    if len(texts) == 1:
        _probe(claimed, model, subject)  # Raises if the model itself has broken since.
        return [_unprocessable(subject, cause)]
    half = len(texts) // 2
    halves = texts[:half], texts[half:]
    return [result for each in halves for result in _apply(claimed, model, subject, each)]


def _check_not_broken(given: Sequence[Result]) -> None:
    """The harmless text may have been settled without the part of the model that is broken."""
    causes = [e.cause for result in given for e in result.evidence if isinstance(e, Unprocessable)]
    if len(causes) >= max(_ENOUGH_TO_BLAME_THE_MODEL, len(given) / 2):
        raise ModelError(f"the model fails on {len(causes)} texts of {len(given)}: {causes[0]}")


def _unprocessable(subject: Subject, cause: str) -> Result:
    evidence = (Unprocessable(cause=cause),)
    if not isinstance(subject, Question):
        return Labelling(subject.labels[0].name, 0, True, evidence)
    points = (0.0,) * len(subject.points) if len(subject.points) > 1 else ()
    return Mark(0, 0, True, evidence, points)
