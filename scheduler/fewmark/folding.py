"""The form in which two typings of one text are equal."""

from functools import lru_cache
from unicodedata import normalize


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """Without differences of width, case or spacing."""
    return "".join(normalize("NFKC", text).casefold().split())
