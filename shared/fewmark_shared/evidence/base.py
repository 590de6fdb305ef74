"""What all evidence has in common."""

from typing import ClassVar

from msgspec import Struct

Span = tuple[int, int]
"""The start and end of a stretch of the row's original text, in characters."""


class Evidence(Struct, frozen=True, tag=True, kw_only=True, omit_defaults=True):
    """One fact that decided a result. Stored under its class name, so a name is for good."""

    private: ClassVar[bool] = False
    """No student sees it: it has other people's rows or a judge's words, or is for a marker."""

    point: str = ""
    """The marking point that it is about, where the question has several."""
    spans: tuple[Span, ...] = ()
