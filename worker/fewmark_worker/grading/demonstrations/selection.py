"""Section 2.2, steps 1 to 3: the high-quality samples E, the rest X, and the demonstrations D."""

import math
from collections.abc import Sequence

import numpy as np

from fewmark_worker.grading.demonstrations import constants
from fewmark_worker.grading.demonstrations.augmentation import Example
from fewmark_worker.grading.demonstrations.labels import LabelToken
from fewmark_worker.runtime.retrieval import Index, Vectors, central


def high_quality(
    examples: Sequence[Example], vectors: Vectors, label: LabelToken, seed: int
) -> list[int]:
    """Step 1, for one label: the rows of the examples at the centres of its group's clusters."""
    group = _group(examples, label)
    if len({examples[row].sample for row in group}) < 2:
        return []  # A label's only sample is of more use in training.
    clusters = min(constants.CLUSTERS, math.ceil(len(group) / constants.EXAMPLES_A_CLUSTER))
    return [group[row] for row in central(vectors[group], clusters, seed)]


def remaining(examples: Sequence[Example], chosen: Sequence[Example]) -> list[int]:
    """Step 2: the rows of X.

    A sample leaves with its negatives. Else a prompt would hold a near copy of its own answer,
    with the opposite label: a cue that no new answer has.
    """
    gone = {(e.question, e.sample, e.reference) for e in chosen}
    return [n for n, e in enumerate(examples) if (e.question, e.sample, e.reference) not in gone]


class DemonstrationPool:
    """E, ready to be searched."""

    def __init__(self, examples: Sequence[Example], vectors: Vectors) -> None:
        self.examples, self.vectors = tuple(examples), vectors
        groups = {label: _group(examples, label) for label in LabelToken}
        self._groups = {
            label: (rows, Index(vectors[rows])) for label, rows in groups.items() if rows
        }

    def nearest(self, vectors: Vectors) -> list[tuple[Example, ...]]:
        """Step 3: for each answer's vector, the closest example of each label."""
        found = [np.take(rows, index.nearest(vectors)) for rows, index in self._groups.values()]
        return [tuple(self.examples[rows[n]] for rows in found) for n in range(len(vectors))]


def _group(examples: Sequence[Example], label: LabelToken) -> list[int]:
    return [row for row, example in enumerate(examples) if example.label == label]
