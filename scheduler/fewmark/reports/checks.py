"""Pair each human mark or label with a result that the model reached without it."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from fewmark.models.info import HeldOutResults
from fewmark.results import RowOutcome
from fewmark_shared.records import Human, Result, Row, Text

CheckSource = Literal["audited", "unseen", "held_out", "reviewed"]
SOURCES: tuple[CheckSource, ...] = ("audited", "unseen", "held_out", "reviewed")


class Check(Struct, frozen=True):
    source: CheckSource
    row: Row
    human: Human
    result: Result


class Checker:
    """`later` are the positions decided after the job began, and `audited` those drawn for it."""

    def __init__(
        self, learnt: HeldOutResults, rows: int, later: Iterable[int], audited: Iterable[int]
    ) -> None:
        self._learnt, self._audited = learnt, set(audited)
        self._later = bytearray(rows)
        for position in later:
            self._later[position] = True
        self._marked_subjects: set[str] = set()
        self._met: set[tuple[str, Text]] = set()
        self.left_out = 0
        """Marks that the model learnt from, and has no cross-validated result for."""

    def check(self, position: int, outcome: RowOutcome) -> Check | None:
        row = outcome.row
        if row.human is None:
            return None
        if position in self._audited:
            # An audit is of the results as they were given, copies of samples included.
            return Check("audited", row, row.human, outcome.result)
        key = row.subject_id, row.text
        source: CheckSource = "unseen"
        if key in self._learnt:
            source = "held_out"
            self._met.add(key)
        if self._later[position]:
            source = "reviewed"
        else:
            self._marked_subjects.add(row.subject_id)
        if result := self._learnt.get(key, outcome.result):
            return Check(source, row, row.human, result)
        self.left_out += 1
        return None

    def stand_ins(self, samples: Iterable[Row]) -> Iterator[Check]:
        """After the last row: a stored version's samples, for subjects that came with no marks."""
        for row in samples:
            key = row.subject_id, row.text
            wanted = row.subject_id not in self._marked_subjects and key not in self._met
            if wanted and row.human and (result := self._learnt[key]):
                yield Check("held_out", row, row.human, result)
