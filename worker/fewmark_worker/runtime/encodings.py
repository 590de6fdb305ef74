"""Keep texts' vectors between tasks, so that learning from one more mark encodes nothing again."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from fewmark_worker.arrays import Flags, Floats

_BYTES_OF_AN_ENTRY = 400
"""Besides its vector: its key, its tuples and its place in the dictionary."""


class Encodings:
    """Within a budget of memory, the least recently used going first. It holds no text."""

    def __init__(self, budget: int) -> None:
        self._budget, self._size = budget, 0
        self._kept: OrderedDict[tuple[Hashable, bytes], tuple[Floats, bool]] = OrderedDict()

    @contextmanager
    def bypassed(self) -> Iterator[None]:
        """Within this, every text goes through its encoder."""
        budget, self._budget = self._budget, 0
        try:
            yield
        finally:
            self._budget = budget

    def get(
        self,
        encoder: Hashable,
        texts: Sequence[str],
        encode: Callable[[Sequence[str]], tuple[Floats, Flags]],
    ) -> tuple[Floats, Flags]:
        """For each of at least one text, its vector and whether it was cut."""
        if not self._budget:
            return encode(texts)
        keys = [(encoder, _digest(text)) for text in texts]
        if new := {
            key: text for key, text in zip(keys, texts, strict=True) if key not in self._kept
        }:
            for key, vector, cut in zip(new, *encode(list(new.values())), strict=True):
                self._kept[key] = vector.copy(), cut  # A view would keep its whole batch.
                self._size += vector.nbytes + _BYTES_OF_AN_ENTRY
        for key in keys:
            self._kept.move_to_end(key)
        vectors, cuts = zip(*(self._kept[key] for key in keys), strict=True)
        while self._size > self._budget:
            _, (dropped, _) = self._kept.popitem(last=False)
            self._size -= dropped.nbytes + _BYTES_OF_AN_ENTRY
        return np.stack(vectors), np.array(cuts)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
