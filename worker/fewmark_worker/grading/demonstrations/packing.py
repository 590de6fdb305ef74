"""Lay prompts out as prefix trees, so that what they have in common is computed once.

Prompts share the instruction, and often their demonstrations and reference too. In a tree, a
token keeps the position that it has in its prompt and attends only to its ancestors, so each
prompt comes out as it would alone. Unlike a key-value cache, this also serves in training.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from operator import eq

import numpy as np
from numpy.typing import NDArray

from fewmark_worker.grading.demonstrations.template import Tokens


@dataclass
class Tree:
    """Tokens in depth-first order. `paths` holds, by prompt number, where its tokens lie."""

    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    paths: dict[int, list[int]] = field(default_factory=dict)

    def grow(self, number: int, prompt: Tokens, stem: list[int]) -> None:
        """Add a prompt whose first tokens are already here, at `stem`."""
        start = len(self.tokens)
        self.tokens += prompt[len(stem) :]
        self.positions += range(len(stem), len(prompt))
        self.paths[number] = [*stem, *range(start, len(self.tokens))]

    def visible(self, width: int) -> NDArray[np.bool_]:
        """Which tokens each attends to, padded to `width`. Padding attends to itself."""
        mask = np.eye(width, dtype=np.bool_)
        for path in self.paths.values():
            mask[np.ix_(path, path)] = True
        return np.tril(mask)


def pack(prompts: Sequence[Tokens], size: int) -> list[Tree]:
    """As few trees as can be, each of at most `size` tokens or of a single prompt.

    They are filled evenly, since the trees of a batch are padded to the largest.
    """
    order = sorted(range(len(prompts)), key=prompts.__getitem__)
    ordered = [prompts[number] for number in order]
    shared = [0, *(_common_prefix(first, second) for first, second in pairwise(ordered))]

    def roots(limit: int) -> set[int]:
        found, used = set(), limit + 1
        for rank, prompt in enumerate(ordered):
            used += len(prompt) - shared[rank]
            if used > limit:
                found.add(rank)
                used = len(prompt)
        return found

    fewest = len(roots(size))
    starts = roots(bisect_left(range(size), True, key=lambda limit: len(roots(limit)) <= fewest))
    trees: list[Tree] = []
    for rank, prompt in enumerate(ordered):
        if rank in starts:
            trees.append(Tree())
            trees[-1].grow(order[rank], prompt, [])
        else:
            trees[-1].grow(order[rank], prompt, trees[-1].paths[order[rank - 1]][: shared[rank]])
    return trees


def _common_prefix(first: Tokens, second: Tokens) -> int:
    return sum(takewhile(bool, map(eq, first, second)))
