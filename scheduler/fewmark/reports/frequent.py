"""Find the commonest items of a stream, or a fair sample of it, in bounded memory."""

import heapq
from collections.abc import Hashable
from dataclasses import dataclass
from random import Random
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(slots=True)
class Counted(Generic[T]):
    """The true count is from `count` to `count + missed`."""

    item: T
    count: int
    missed: int


class Frequent(Generic[T]):
    """Lossy counting: exact until there are twice `capacity` different items.

    From then on the rarest are forgotten, but never one that is more than one in `capacity`.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity, self._missed = capacity, 0
        self._counts: dict[Hashable, Counted[T]] = {}

    def __len__(self) -> int:
        return len(self._counts)

    def add(self, key: Hashable, item: T) -> None:
        """The first `item` under a key stands for them all."""
        if counted := self._counts.get(key):
            counted.count += 1
            return
        if len(self._counts) >= 2 * self._capacity:
            most = sorted(each.count + each.missed for each in self._counts.values())
            self._missed = most[-self._capacity - 1]
            self._counts = {
                k: each
                for k, each in self._counts.items()
                if each.count + each.missed > self._missed
            }
        self._counts[key] = Counted(item, 1, self._missed)

    def top(self, how_many: int, at_least: int = 1) -> list[Counted[T]]:
        common = (each for each in self._counts.values() if each.count >= at_least)
        return heapq.nlargest(how_many, common, key=lambda each: each.count)


class Reservoir(Generic[T]):
    """All the items until there are more than `capacity`, and then a uniform sample of them."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._random = capacity, Random(0)
        self.items: list[T] = []
        self.seen = 0

    def add(self, item: T) -> None:
        self.seen += 1
        if self.seen <= self._capacity:
            self.items.append(item)
        elif (place := self._random.randrange(self.seen)) < self._capacity:
            self.items[place] = item
