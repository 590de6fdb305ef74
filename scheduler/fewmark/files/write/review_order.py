"""Order rows for review: the most doubtful first, each followed by those like it."""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from sqlite3 import Connection
from typing import NamedTuple
from zlib import crc32

from msgspec import msgpack

from fewmark.files.formats import Cell
from fewmark.results import RowOutcome

_LIKE = 0.5
"""The share of their character pairs that two like texts have in common."""
_PROBES = 4
_RIVALS = 8
_BITS = 4096
"""A text's pairs are kept as the bits of one number, which is small and quick to compare."""


class _Group(NamedTuple):
    """Like texts, by the most doubtful of them."""

    confidence: float
    place: int
    pairs: int


class ReviewOrder:
    def __init__(self, scratch: Connection) -> None:
        self._scratch = scratch
        scratch.execute("CREATE TABLE doubtful (subject, text, confidence, cells)")
        scratch.execute(
            "CREATE TABLE grouped (subject, text, confidence, place, PRIMARY KEY (subject, text))"
        )

    def add(self, outcome: RowOutcome, cells: Sequence[Cell]) -> None:
        text = "".join(outcome.row.text.text.casefold().split())
        values = (outcome.row.subject_id, text, outcome.result.confidence, msgpack.encode(cells))
        self._scratch.execute("INSERT INTO doubtful VALUES (?, ?, ?, ?)", values)

    def rows(self) -> Iterator[list[Cell]]:
        """Once, when all have been added."""
        texts = self._scratch.execute(
            "SELECT subject, text, min(confidence), min(rowid) FROM doubtful "
            "GROUP BY subject, text ORDER BY 1, 3, 4"
        )
        for _, of_subject in groupby(texts, itemgetter(0)):
            self._scratch.executemany(
                "INSERT INTO grouped VALUES (?, ?, ?, ?)", _grouped(of_subject)
            )
        ordered = self._scratch.execute(
            "SELECT cells FROM doubtful d JOIN grouped g USING (subject, text) "
            "ORDER BY g.confidence, g.place, g.rowid, d.confidence, d.rowid"
        )
        return (msgpack.decode(cells) for (cells,) in ordered)


def _grouped(texts: Iterable[tuple[str, str, float, int]]) -> Iterator[tuple[str, str, float, int]]:
    """Each of one question's texts with its group's confidence and place, instead of its own.

    Like texts nearly always share one of their least hashes, so only those are compared.
    """
    by_hash: defaultdict[int, deque[_Group]] = defaultdict(lambda: deque(maxlen=_RIVALS))
    for subject, text, confidence, place in texts:
        hashes = {crc32(text[i : i + 2].encode()) % _BITS for i in range(len(text))}
        own = _Group(confidence, place, sum(1 << each for each in hashes))
        probes = [by_hash[each] for each in heapq.nsmallest(_PROBES, hashes)]
        like = (group for probe in probes for group in probe if _like(own.pairs, group.pairs))
        group = min(like, default=own)
        if group is own:
            for probe in probes:
                probe.append(own)
        yield subject, text, group.confidence, group.place


def _like(one: int, other: int) -> bool:
    return (one & other).bit_count() >= _LIKE * (one | other).bit_count()
