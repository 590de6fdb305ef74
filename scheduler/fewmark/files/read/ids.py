"""Check the ids that a file gives, and make those that it does not."""

import hashlib
import re
from collections import defaultdict

from fewmark.files import limits
from fewmark.files.cells import quoted
from fewmark.files.read.tables import Record

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")


def checked_id(record: Record, column: int) -> str:
    text = record.cells[column]
    if len(text) > limits.ID_CHARACTERS:
        raise record.error(column, f"an id is over the limit of {limits.ID_CHARACTERS} characters")
    if "E+" in text and _ROUNDED.fullmatch(text):
        cause = f"a spreadsheet has rounded this id to {text}. Enter it again, formatted as text"
        raise record.error(column, cause)
    return text


def shortened(made: str) -> str:
    """An id that fewmark makes must be one that it would read."""
    if len(made) <= limits.ID_CHARACTERS:
        return made
    return f"{made[: limits.ID_CHARACTERS // 2]}_{hashlib.sha256(made.encode()).hexdigest()[:16]}"


class Ids:
    """The ids so far, packed into strings: a set of a million would take 100 MB."""

    def __init__(self) -> None:
        self._buckets: defaultdict[int, str] = defaultdict(lambda: "\0")

    def given(self, record: Record, column: int) -> str:
        """The record's own id, or an empty one."""
        text = checked_id(record, column)
        if text and not self._add(text):
            raise record.error(column, f"the id {quoted(text)} is repeated")
        return text

    def is_repeat(self, record: Record, column: int) -> bool:
        text = record.cells[column]
        return bool(text) and f"\0{text}\0" in self._buckets[_slot(text)]

    def made(self, wanted: str, position: int) -> str:
        while not self._add(wanted := shortened(wanted)):
            wanted = f"{wanted}_{position}"
        return wanted

    def _add(self, text: str) -> bool:
        slot = _slot(text)
        bucket = self._buckets[slot]
        if f"\0{text}\0" in bucket:
            return False
        self._buckets[slot] = f"{bucket}{text}\0"
        return True


def _slot(text: str) -> int:
    return hash(text) & 0xFFFF


def answer_id(student_id: str, question_id: str, attempt: str) -> str:
    """An id that survives sorting the file, and that no spreadsheet takes for a date."""
    return "_".join(filter(None, (student_id, question_id, attempt)))
