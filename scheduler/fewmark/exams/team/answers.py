"""An answer as a marker is shown it: with no name or id, and when blind, with nothing else."""

from collections.abc import Collection, Mapping
from itertools import groupby
from operator import attrgetter

from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmark.jobs import reading, trust
from fewmark.results import RowOutcome
from fewmark_shared.evidence import Span
from fewmark_shared.evidence.judges import reason
from fewmark_shared.explanations import explain
from fewmark_shared.language import Language
from fewmark_shared.records import Human
from fewmark_shared.store import inputs
from fewmark_shared.tables import InputRow, Job


class Suggestion(Struct, frozen=True):
    """The machine's mark or label. `spans` are the stretches of the text that it went by, in
    Unicode code points. `reason` is any judge's, which the marker may pass to the student."""

    value: float | str
    points: tuple[float, ...]
    explanation: str
    spans: tuple[Span, ...]
    reason: str

    @classmethod
    def of(cls, outcome: RowOutcome, language: Language) -> "Suggestion":
        """What names another student's answer is left out. Each point has a line."""
        result = outcome.result
        spans = sorted({span for fact in result.evidence for span in fact.spans})
        by_point = groupby(result.evidence, attrgetter("point"))
        lines = (explain(facts, language, for_student=True) for _, facts in by_point)
        explanation = "\n".join(filter(None, lines))
        return cls(result.value, result.points, explanation, tuple(spans), reason(result.evidence))


class Answer(Struct, frozen=True):
    """`number` is its position in the exam. `marks` are those that the reader may see."""

    number: int
    text: str
    suggestion: Suggestion | None = None
    marks: tuple[tuple[str, Human], ...] = ()
    flag: str | None = None


def open_to_suggestion(
    session: Session, job: Job, positions: Collection[int]
) -> Mapping[int, RowOutcome]:
    """Those of these rows whose marker may see the machine's mark.

    Not one that awaits another mark, nor any of the random sample: once the model is sure of such
    a row, its mark serves as a blind check.
    """
    others = select(InputRow.position).where(
        InputRow.exam_id == job.exam_id,
        inputs.at_positions(positions),
        ~trust.to_check(session, job),
    )
    found = outcomes_at(session, job, session.scalars(others).all())
    return {position: each for position, each in found.items() if _is_unmarked(each)}


def _is_unmarked(outcome: RowOutcome) -> bool:
    return not (outcome.awaits or outcome.row.human)


def outcomes_at(session: Session, job: Job, positions: Collection[int]) -> Mapping[int, RowOutcome]:
    """The positions are of rows that the job has."""
    found = reading.outcomes(session, job, inputs.at_positions(positions))
    return dict(zip(sorted(set(positions)), found, strict=True))
