"""See one question in the texts that Moodle gives it, its options shuffled for each student."""

import re
from functools import lru_cache

from fewmark.folding import folded

_BRACED = re.compile(r"\{([^{}]*)\}")
"""`{one; two} -> {three; four}` to match, or `[[1]] -> {one / two}` to fill a gap."""


@lru_cache(maxsize=4096)
def unshuffled(text: str) -> str:
    """A question's text folded, with its options in one order."""
    if "-> {" in text:
        return folded(_BRACED.sub(lambda found: f"{{{in_order(found[1], '; | / ')}}}", text))
    # `Stem: one; two; three`. A stem that is a paragraph ends in a line break.
    start = text.rfind("\n: ") if "\n: " in text else text.rfind(": ", 0, text.rfind("; ") + 1)
    if start < 0:
        return folded(text)
    return f"{folded(text[:start])}:{in_order(text[start:].partition(': ')[2])}"


def in_order(listed: str, separator: str = "; ") -> str:
    return ";".join(sorted(map(folded, re.split(separator, listed))))
