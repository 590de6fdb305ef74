"""What a piece of working comes to, for those who divide a key or give marks for method."""

from fewmark_shared.records import Point, Question
from fewmark_worker.arithmetic.amounts.units import Number, magnitude
from fewmark_worker.arithmetic.journal.lines import lines_of
from fewmark_worker.arithmetic.judge.working import computed
from fewmark_worker.arithmetic.read.statements import read
from fewmark_worker.arithmetic.rules import Rules


def result_of(text: str) -> Number | None:
    """The size of its last number."""
    statements = read(text).statements
    return magnitude(statements[-1].amount.face) if statements else None


def is_computable(reference: str) -> bool:
    """Whether the rules can mark by it."""
    return not Rules(Question("", "", (Point("", (reference,), 1),))).prose[0]


def reached_by(text: str) -> set[Number]:
    """The sizes of its results, and of the parts of its true steps."""
    return computed(read(text))


def builds_on(later: str, earlier: str) -> bool:
    """Whether the later text computes with, or only states, what the earlier comes to."""
    parsed, result = read(later), result_of(earlier)
    if result is None or lines_of(parsed) or lines_of(read(earlier)):
        return False
    return any(magnitude(amount.face) == result for amount in parsed.amounts)
