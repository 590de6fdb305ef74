"""One reference of one point: what it accepts and refuses, and the marks for its steps."""

import math
import re
from typing import NamedTuple

from fewmark_shared.records import Point
from fewmark_worker.arithmetic import Number, is_computable, result_of
from fewmark_worker.keys.marks import credits_in, follows_through, without_marks
from fewmark_worker.keys.notes import Notes, read_notes
from fewmark_worker.keys.sections import answer_section


class MethodMark(NamedTuple):
    """Working that reaches `value` earns this share of the point, whatever it ends on."""

    value: Number
    shown: str
    share: float


class Reference(NamedTuple):
    notes: Notes
    method_marks: tuple[MethodMark, ...]
    follows_through: bool


def read_reference(text: str, point: Point) -> Reference:
    text = _STEP_RESULT.sub(r"= \1", _THEIR_VALUE.sub(r"\1\2", answer_section(text)))
    credits = credits_in(text)
    marks = [credit.marks for credit in credits]
    if not (marks and all(marks) and math.isclose(sum(marks), point.max_score)):
        return Reference(read_notes(without_marks(text) or text), (), follows_through(text))
    steps = [(read_notes(credit.text).accepted[0], credit.marks) for credit in credits[:-1]]
    values = [result_of(step) for step, _ in steps]
    method_marks = tuple(
        MethodMark(value, step, worth / point.max_score)
        for value, (step, worth) in zip(values, steps, strict=True)
        if value is not None
    )
    notes = read_notes(credits[-1].text)
    working = "".join(f"{step}\n" for step, _ in steps)
    worked = working + notes.accepted[0]
    # A step need not lead to the result in so many words, as in `6 × 7 M1, 8 A1`.
    if not notes.tolerance and (is_computable(worked) or not is_computable(notes.accepted[0])):
        notes = notes._replace(accepted=(worked, *notes.accepted[1:]))
    return Reference(notes, method_marks, follows_through(text))


_THEIR_VALUE = re.compile(r"[\"“](\d[\d.,]*)[\"”]|\btheir (\d[\d.,]*)")
_STEP_RESULT = re.compile(r"\(= ?([^()]+)\)")
