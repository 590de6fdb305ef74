"""One reference of one point: what it accepts and refuses, and the marks for its steps."""

import math
import re
from typing import NamedTuple

from fewmark_shared.records import Point
from fewmark_worker.arithmetic import Number, result_of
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
    if not math.isclose(sum(credit.marks for credit in credits), point.max_score):
        return Reference(read_notes(without_marks(text) or text), (), follows_through(text))
    steps = [(read_notes(credit.text).accepted[0], credit.marks) for credit in credits[:-1]]
    values = [result_of(step) for step, _ in steps]
    method_marks = tuple(
        MethodMark(value, step, marks / point.max_score)
        for value, (step, marks) in zip(values, steps, strict=True)
        if value is not None
    )
    notes = read_notes(credits[-1].text)
    working = "".join(f"{step}\n" for step, _ in steps)
    if not notes.tolerance:
        notes = notes._replace(accepted=(working + notes.accepted[0], *notes.accepted[1:]))
    return Reference(notes, method_marks, follows_through(text))


_THEIR_VALUE = re.compile(r"[\"“](\d[\d.,]*)[\"”]|\btheir (\d[\d.,]*)")
_STEP_RESULT = re.compile(r"\(= ?([^()]+)\)")
