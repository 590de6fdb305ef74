"""Keep texts' vectors between tasks, so that learning from one more mark encodes nothing again."""

import hashlib
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.runtime.lru import LruCache

_BYTES_OF_AN_ENTRY = 400
"""Besides its vector: its key, its tuples and its place in the dictionary."""


class Encodings:
    """Within a budget of memory, the least recently used going first. It holds no text."""

    def __init__(self, budget: int) -> None:
        self.cache = LruCache[tuple[Floats, bool]](budget)

    def get(
        self,
        encoder: Hashable,
        texts: Sequence[str],
        encode: Callable[[Sequence[str]], tuple[Floats, Flags]],
    ) -> tuple[Floats, Flags]:
        """For each of at least one text, its vector and whether it was cut."""
        if not self.cache.budget:
            return encode(texts)
        found = {text: self.cache.get((encoder, _digest(text))) for text in texts}
        kept = {text: entry for text, entry in found.items() if entry}
        if new := [text for text in found if text not in kept]:
            for text, vector, cut in zip(new, *encode(new), strict=True):
                kept[text] = vector.copy(), cut  # A view would keep its whole batch.
                size = vector.nbytes + _BYTES_OF_AN_ENTRY
                self.cache.add((encoder, _digest(text)), kept[text], size)
        vectors, cuts = zip(*(kept[text] for text in texts), strict=True)
        return np.array(vectors), np.array(cuts)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
