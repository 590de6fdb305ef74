"""How many requests may be under way at once, by TCP's rule: add on success, halve on failure."""

from dataclasses import dataclass

_FIRST = 8
_HOPELESS = 0.2
"""Reached by the third failure in a row of a request that was sent alone."""


@dataclass
class Window:
    most: int
    size: float = _FIRST
    halvings: int = 0

    def __post_init__(self) -> None:
        self.size = min(self.size, self.most)

    @property
    def room(self) -> int:
        return max(1, int(self.size))

    @property
    def closed(self) -> bool:
        return self.size < _HOPELESS

    def widen(self) -> None:
        """It doubles with each round of replies, until the server has once been too busy."""
        step = 1 / self.room if self.halvings else 1
        self.size = min(self.most, max(1, self.size) + step)

    def narrow(self, halvings_when_sent: int) -> None:
        """Requests that were sent together, and fail together, count once."""
        if halvings_when_sent == self.halvings:
            self.size, self.halvings = self.size / 2, self.halvings + 1
