"""Keep many small things between tasks, within a budget of memory."""

from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")


class LruCache(Generic[T]):
    """The least recently used go first. With no budget it keeps nothing."""

    def __init__(self, budget: int) -> None:
        self.budget, self._size = budget, 0
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()

    @contextmanager
    def bypassed(self) -> Iterator[None]:
        """Within this it finds nothing, keeps nothing new, and loses nothing."""
        budget, self.budget = self.budget, 0
        try:
            yield
        finally:
            self.budget = budget

    def get(self, key: Hashable) -> T | None:
        if not self.budget or (entry := self._entries.get(key)) is None:
            return None
        self._entries.move_to_end(key)
        return entry[0]

    def add(self, key: Hashable, value: T, size: int) -> None:
        """For a key that it lacks."""
        if size <= self.budget:
            self._entries[key] = value, size
            self._size += size
            while self._size > self.budget:
                self._size -= self._entries.popitem(last=False)[1][1]
