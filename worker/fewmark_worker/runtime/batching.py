"""Run token sequences through a network in batches of like length."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np
import torch

from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.runtime.device import device

_TOKEN_BUDGET = {"cpu": 1024, "cuda": 65536}
_TEXTS_A_BLOCK = 512


@dataclass(frozen=True)
class Tokenised:
    ids: list[int]
    cut: bool


T = TypeVar("T", bound=Tokenised)


def read_texts(
    texts: Sequence[str],
    tokenise: Callable[[list[str]], Sequence[T]],
    run: Callable[[list[T]], torch.Tensor],
) -> tuple[Floats, Flags]:
    """For each of at least one text, its row of `run`'s output, and whether it was cut.

    A thread tokenises the later blocks of texts while the device works on the earlier ones.
    """
    order = sorted(range(len(texts)), key=lambda row: -len(texts[row]))
    starts = range(0, len(order), _TEXTS_A_BLOCK)
    first, *later = ([texts[row] for row in order[at : at + _TEXTS_A_BLOCK]] for at in starts)

    def read(block: Sequence[T]) -> torch.Tensor:
        return in_batches([len(t.ids) for t in block], lambda rows: run([block[r] for r in rows]))

    outputs, cut = [], []
    with ThreadPoolExecutor(1) as ahead:
        for block in chain([tokenise(first)], ahead.map(tokenise, later)):
            outputs.append(read(block))
            cut += [text.cut for text in block]
    back = np.argsort(order)
    return torch.cat(outputs).numpy()[back], np.array(cut)[back]


def in_batches(lengths: Sequence[int], run: Callable[[list[int]], torch.Tensor]) -> torch.Tensor:
    """Call `run` on batches of row numbers, and return its output rows in input order.

    A batch holds at most a budget of tokens, padding included, which is halved whenever the
    device runs out of memory. There must be at least one row.
    """
    order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    budget = _TOKEN_BUDGET[device().type]
    outputs, start = [], 0
    while start < len(order):
        rows = order[start : start + max(1, budget // max(1, lengths[order[start]]))]
        try:
            outputs.append(run(rows))
        except torch.OutOfMemoryError:
            if len(rows) == 1:
                raise
            budget //= 2
        else:
            start += len(rows)
    return torch.cat(outputs).cpu()[np.argsort(order)]


def pad(sequences: Sequence[Sequence[int]], pad_id: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids padded on the right, and their attention mask, on the device."""
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, pad_id)
    ids[mask] = np.concatenate(sequences)
    return torch.from_numpy(ids).to(device()), torch.from_numpy(mask).long().to(device())
