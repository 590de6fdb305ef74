"""Groups of like texts among those that fit no label: the labels that may be missing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.classification import InUnlistedGroup
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.classification.core.words import is_distinctive
from fewmark_worker.classification.mixture import constants
from fewmark_worker.classification.mixture.features.bag_of_words import Segmented

_WORDS_SHOWN = 5
_FRINGE = 0.05


@dataclass(frozen=True)
class UnlistedGroups:
    """By group, the largest first. A text is in the nearest, if its cosine is the `least` there."""

    centres: Floats
    least: Floats
    words: tuple[tuple[str, ...], ...]

    @classmethod
    def of(
        cls, points: Floats, graph: csr_array, texts: Sequence[Segmented], unlisted: Flags
    ) -> "UnlistedGroups | None":
        """All are by text of the pool. Each is first drawn towards its neighbours."""
        rows = np.flatnonzero(unlisted)
        fewest = max(constants.FEWEST_IN_A_GROUP, constants.SMALLEST_GROUP * len(points))
        if len(rows) < fewest:
            return None
        drawn = normalize(points[rows] + graph[rows] @ points)
        cosines = (drawn @ drawn.T)[np.triu_indices(len(rows), 1)]
        tree = linkage(np.maximum(1 - cosines, 0), "average")
        numbers = fcluster(tree, 1 - constants.GROUP_LIKENESS, "distance")
        sizes = Counter(numbers.tolist()).most_common(constants.MOST_GROUPS)
        if not (groups := [rows[numbers == number] for number, size in sizes if size >= fewest]):
            return None
        centres = normalize(np.stack([points[own].mean(0) for own in groups]))
        least = [
            np.quantile(points[own] @ c, _FRINGE, method="lower") - 0.01
            for own, c in zip(groups, centres, strict=True)
        ]
        words = [*map(_words, texts)]
        everywhere = Counter(word for own in words for word in own)
        central = (
            own[np.argsort(-points[own] @ c)] for own, c in zip(groups, centres, strict=True)
        )
        marks = (_marking([words[row] for row in own], everywhere) for own in central)
        return cls(centres, np.array(least), tuple(marks))

    def place(self, point: Floats) -> list[Evidence]:
        cosines = self.centres @ point
        best = int(cosines.argmax())
        if cosines[best] < self.least[best]:
            return []
        return [InUnlistedGroup(best + 1, self.words[best], round(float(cosines[best]), 3))]


def _words(text: Segmented) -> list[str]:
    words = (text.text[start:end] for start, end in text.spans)
    return list(dict.fromkeys(word.lower() for word in words if is_distinctive(word)))


def _marking(texts: Sequence[list[str]], everywhere: Counter[str]) -> tuple[str, ...]:
    """The words that many of these texts have, and few others. The first texts win ties.

    A word of one text says little of a group, so it shows only where none is shared.
    """
    counts = Counter(word for own in texts for word in own)
    shared = [word for word in counts if counts[word] > 1] or counts
    ranked = sorted(shared, key=lambda word: -(counts[word] ** 2) / everywhere[word])
    return tuple(ranked[:_WORDS_SHOWN])
