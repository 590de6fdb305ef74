"""The cell that says what a sheet showed of a row, so that a change can be told from an old copy.

`#2=1.5` is a row with two decisions behind it, on which a person's 1.5 stood. A sheet for blind
marking leaves the mark out.
"""

import re

from fewmark.results import Stamp
from fewmark_shared.records import NO_LABEL, as_text

_WRITTEN = re.compile(r"#(\d{1,9})(?:=(.+))?", re.DOTALL)


def written(stamp: Stamp) -> str:
    if stamp.value is None:
        return f"#{stamp.decisions}"
    return f"#{stamp.decisions}={as_text(stamp.value)}"


def parsed(text: str, *, is_label: bool) -> Stamp:
    """A ValueError says what is wrong."""
    if not (found := _WRITTEN.fullmatch(text)):
        raise ValueError("this cell is fewmark's own. Put back what it held, or empty it")
    value = found[2] if is_label or not found[2] else float(found[2])
    return Stamp(int(found[1]), "" if value == NO_LABEL else value)
