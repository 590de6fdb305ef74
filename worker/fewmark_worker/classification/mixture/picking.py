"""Rank the batch's texts by how much of the doubt that is left each one's label would settle."""

import heapq
from collections.abc import Mapping

import numpy as np

from fewmark_shared.evidence.classification import NoContent, Unreadable
from fewmark_shared.records import Labelling, Text
from fewmark_worker.arrays import Floats
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.rows import PoolRows


def pick(rows: PoolRows, points: Floats, results: Mapping[Text, Labelling]) -> list[Text]:
    """Each is the text most like those in doubt that no example or earlier pick is like.

    That is a typical text of each unsure kind in turn. Texts in review come first, and what the
    model cannot read is left out, as it would learn nothing from it.
    """
    batch = rows.texts[rows.of_batch]
    legible = [row for row, text in enumerate(batch) if _is_legible(results[text])]
    legible.sort(key=lambda row: not results[batch[row]].review)
    among = legible[: constants.MOST_CANDIDATES]
    own, texts = points[rows.of_batch][among], [batch[row] for row in among]
    doubts = np.array([1 - results[text].confidence for text in texts])
    doubts *= np.sqrt(rows.counts[among])
    likeness = own @ own.T
    covered = (own @ points[rows.of_examples].T).max(1, initial=0)

    def rank(row: int) -> tuple[bool, float, int]:
        gain = float(np.maximum(likeness[row] - covered, 0) @ doubts)
        return not results[texts[row]].review, -gain, row

    # A gain only falls as others are picked, so one that is still the best when renewed is so.
    waiting, picks = sorted(map(rank, range(len(texts)))), list[Text]()
    while waiting and len(picks) < constants.MOST_PICKS:
        renewed = rank(heapq.heappop(waiting)[2])
        if waiting and renewed > waiting[0]:
            heapq.heappush(waiting, renewed)
        else:
            picks.append(texts[renewed[2]])
            covered = np.maximum(covered, likeness[renewed[2]])
    return picks


def _is_legible(result: Labelling) -> bool:
    return not any(isinstance(fact, NoContent | Unreadable) for fact in result.evidence)
