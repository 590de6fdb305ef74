"""Order rows for review: the most doubtful first, each followed by those like it."""

import heapq
import re
from collections.abc import Iterable, Iterator
from zlib import crc32

from fewmark.results import RowOutcome

_LIKE = 0.5
"""The share of their character pairs that two like texts have in common."""
_PROBES = 4
_RIVALS = 8
_BITS = 4096
"""A text's pairs are kept as the bits of one number, which is small and quick to compare."""


def doubtful_first(outcomes: Iterable[RowOutcome]) -> Iterator[RowOutcome]:
    """Like texts nearly always share one of their least hashes, so only those are compared."""
    groups: list[dict[str, list[RowOutcome]]] = []
    firsts: list[int] = []
    by_hash: dict[tuple[str, int], list[int]] = {}
    by_text: dict[tuple[str, str], int] = {}
    for outcome in sorted(outcomes, key=lambda outcome: outcome.result.confidence):
        subject, text = outcome.row.subject_id, re.sub(r"\s", "", outcome.row.text.text.casefold())
        if (subject, text) not in by_text:
            hashes = {crc32(text[i : i + 2].encode()) % _BITS for i in range(len(text))}
            pairs = sum(1 << each for each in hashes)
            probes = [
                by_hash.setdefault((subject, h), []) for h in heapq.nsmallest(_PROBES, hashes)
            ]
            rivals = sorted({group for probe in probes for group in probe[-_RIVALS:]})
            group = next((g for g in rivals if _like(pairs, firsts[g])), len(groups))
            if group == len(groups):
                groups.append({})
                firsts.append(pairs)
                for probe in probes:
                    probe.append(group)
            by_text[subject, text] = group
        groups[by_text[subject, text]].setdefault(text, []).append(outcome)
    return (outcome for group in groups for copies in group.values() for outcome in copies)


def _like(one: int, other: int) -> bool:
    return (one & other).bit_count() >= _LIKE * (one | other).bit_count()
