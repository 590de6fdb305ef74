"""A finished job's rows, each with the machine's result and any human's beside it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from fewmark_shared.evidence.general import AwaitsSecondMark, Disputed, ExportedZero, Flagged
from fewmark_shared.explanations import explain
from fewmark_shared.language import Language
from fewmark_shared.records import (
    Awaited,
    HumanLabel,
    HumanMark,
    Labelling,
    Mark,
    Result,
    Row,
    Subject,
    as_text,
)

Status = Literal["human", "auto", "review"]
EXPORT_SCORE = "export_score"
"""A column that passes through, with the 0 of each row that has `exported_zero`."""

_WANTED = {"second": AwaitsSecondMark(), "third": Disputed()}


class Stamp(Struct, frozen=True):
    """What a sheet showed of a row: how many decisions it had had, and the mark that stood."""

    decisions: int
    value: float | str | None = None


class RowOutcome(Struct, frozen=True):
    """`row.human` is the human mark or label that stands, and always wins over `result`."""

    row: Row
    result: Result
    language: Language
    awaits: Awaited | None = None
    decisions: int = 0
    flagged: bool = False

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.decisions, self.row.human.value if self.row.human else None)

    def __post_init__(self) -> None:
        """A result is stored for all the rows with one text, so a row's own doubt is added here."""
        row, result = self.row, self.result
        raised = row.exported_zero and not row.human and isinstance(result, Mark) and result.score
        if raised and ExportedZero() not in result.evidence:
            doubted = replace(result, review=True, evidence=(*result.evidence, ExportedZero()))
            force_setattr(self, "result", doubted)

    @property
    def status(self) -> Status:
        if self.awaits:
            return "review"
        if self.row.human is not None:
            return "human"
        return "review" if self.result.review or self.flagged else "auto"

    @property
    def score(self) -> float:
        """The mark that stands, in a grading job."""
        standing = self.row.human or self.result
        if not isinstance(standing, HumanMark | Mark):
            raise AttributeError("a classified text has a label, not a score")
        return standing.score

    @property
    def label(self) -> str:
        """The label that stands, in a classification job."""
        standing = self.row.human or self.result
        if not isinstance(standing, HumanLabel | Labelling):
            raise AttributeError("a marked answer has a score, not a label")
        return standing.label

    @property
    def comment(self) -> str:
        """A marker's words for the student."""
        return self.row.human.comment if self.row.human else ""

    @property
    def machine_value(self) -> str:
        """The machine's own mark or label, as text."""
        return as_text(self.result.value)

    @property
    def explanation(self) -> str:
        """Why the machine decided as it did. It may cite other students' answers."""
        wanted = [_WANTED[self.awaits]] if self.awaits else []
        flag = [Flagged()] if self.flagged else []
        return explain([*wanted, *flag, *self.result.evidence], self.language)


@dataclass(frozen=True)
class Results:
    """Iterating streams the rows in input order, and can be repeated."""

    job_id: int
    model_version: str
    subjects: Mapping[str, Subject]
    columns: tuple[str, ...]
    """The names of the input's other columns, in the order of each row's `cells`."""
    stream: Callable[[], Iterator[RowOutcome]]

    def __iter__(self) -> Iterator[RowOutcome]:
        return self.stream()
