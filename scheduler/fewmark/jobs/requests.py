"""What a user asks of a job, in plain records."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from fewmark.jobs.marks import MarkBatch
from fewmark.models.settings import check_known
from fewmark_shared.errors import InputError
from fewmark_shared.records import Row, Subject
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
    marks: Iterable[MarkBatch] = ()
    settings: Mapping[str, Any] = {}
    model: str | None = None
    name: str | None = None
    picks: int | None = None
    base: str | None = None
    priority: int = 0
    key: str | None = None

    def __post_init__(self) -> None:
        check_known(self.settings)
        if self.priority not in _PRIORITIES:
            raise InputError(f"a priority is from {_PRIORITIES[0]} to {_PRIORITIES[-1]}")
        if self.picks is not None and not 0 < self.picks <= _MOST_PICKS:
            raise InputError(f"the count to suggest is from 1 to {_MOST_PICKS:,} a question")
