"""What a user asks of a new exam and its first job, in plain records."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from fewmark.exams.marks import MarkBatch
from fewmark.jobs.judging import check_limit
from fewmark.models.settings import check_known
from fewmark_shared.errors import InputError
from fewmark_shared.records import Row, Subject
from fewmark_shared.store.versions import check_name
from fewmark_shared.tables import JobKind

_PRIORITIES = range(-100, 101)
_MOST_PICKS = 1000


class JobRequest(Struct, frozen=True, kw_only=True):
    """`source` and `layout` say where the rows came from, and `columns` name their `cells`."""

    kind: JobKind
    subjects: Sequence[Subject]
    source: str
    rows: Iterable[Row]
    layout: str = ""
    columns: tuple[str, ...] = ()
    size: int = 0
    """About how many rows there are, if that is known before they are read."""
    marks: Iterable[MarkBatch] = ()
    settings: Mapping[str, Any] = {}
    model: str | None = None
    name: str | None = None
    picks: int | None = None
    base: str | None = None
    judge_limit: int | None = None
    priority: int = 0
    key: str | None = None
    exam: str | None = None
    """Its name. Without one, it is called after its first job."""
    threshold: float = 0
    double_marking: float = 0

    def __post_init__(self) -> None:
        check_known(self.settings)
        if self.exam is not None and re.fullmatch(r"job-\d+", check_name(self.exam)):
            raise InputError(f"{self.exam} cannot be a name: it is what a job's own exam is called")
        if not 0 <= self.threshold < math.inf:
            raise InputError("the threshold is a number of marks, from 0 up")
        if not 0 <= self.double_marking <= 1:
            raise InputError("the share to double mark is from 0 to 1")
        if self.judge_limit is not None and "judge" not in self.settings:
            raise InputError("a limit on requests needs a judge")
        check_limit(self.judge_limit)
        if self.priority not in _PRIORITIES:
            raise InputError(f"a priority is from {_PRIORITIES[0]} to {_PRIORITIES[-1]}")
        if self.picks is not None and not 0 < self.picks <= _MOST_PICKS:
            raise InputError(f"the count to suggest is from 1 to {_MOST_PICKS:,} a question")
