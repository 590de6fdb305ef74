"""A place in a line of tokens, and the limit on how deep its reader may go."""

from collections.abc import Iterator
from contextlib import contextmanager

from fewmark_worker.checks.algebra.reading.tokens import Kind, Token
from fewmark_worker.checks.algebra.tree import TooLargeError

MAX_DEPTH = 20
_END = Token(Kind.SIGN, "end", 0, 0)


class UnreadableError(Exception):
    """The tokens follow no rule of the grammar."""


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.at, self.depth = list(tokens), 0, 0

    def peek(self, ahead: int = 0) -> Token:
        at = self.at + ahead
        return self.tokens[at] if 0 <= at < len(self.tokens) else _END

    def take(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def accept(self, *signs: str) -> str:
        """Take the next token if it is one of the signs, and say which."""
        return self.take().text if self.peek().text in signs else ""

    def expect(self, *signs: str) -> str:
        if sign := self.accept(*signs):
            return sign
        raise UnreadableError

    def sees(self, *pattern: str | Kind, ahead: int = 0) -> bool:
        """Whether the next tokens have these texts or kinds."""
        return all(want in self.peek(at)[:2] for at, want in enumerate(pattern, ahead))

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooLargeError
        yield
        self.depth -= 1
