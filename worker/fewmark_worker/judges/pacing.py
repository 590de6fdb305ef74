"""Which request to send next, and how many may be under way at once."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass

from fewmark_shared.judging import Prompt

_TRIES = 3
"""Of one prompt. Within each, the client itself retries twice, and obeys `Retry-After`."""
_FIRST = 8
_HOPELESS = 0.2
"""Reached by the third failure in a row of a request that was sent alone."""


class Backlog:
    """Every new prompt goes before any that is to be sent `again`."""

    def __init__(self, prompts: Iterable[Prompt]) -> None:
        self._new, self._tries = iter(prompts), Counter[Prompt]()
        self.again, self.has_sent_all = deque[Prompt](), False

    def take(self) -> Prompt | None:
        if prompt := next(self._new, None):
            return prompt
        self.has_sent_all = True
        return self.again.popleft() if self.again else None

    def retry(self, prompt: Prompt, *, is_at_fault: bool) -> bool:
        """False if it has had all its tries."""
        self._tries[prompt] += is_at_fault
        if has_tries := self._tries[prompt] < _TRIES:
            self.again.append(prompt)
        return has_tries


@dataclass
class Window:
    """By TCP's rule: add on success, halve on failure."""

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
