"""The paper's negatives: right working made wrong by one changed value or operator."""

import random
import re

from fewmark_shared.evidence import Span
from fewmark_worker.arithmetic.amounts.expressions import (
    Amount,
    Expression,
    decimal,
    operands,
    operations,
)
from fewmark_worker.arithmetic.read.statements import ParsedText, false_steps, read

_TRIES = 12
"""For each negative that is wanted."""
_DIGITS = re.compile(r"\d+(?:[,' ]\d{3})*(?:\.\d+)?|\.\d+")
_SIGNS = "+-*/"


def negatives(text: str, count: int, seed: int) -> list[str]:
    """Up to `count` different texts, each with a step that was true and is now false."""
    reading = read(text)
    sides = [side for step in reading.steps if step.true for side in (step.left, step.right)]
    if not sides:
        return []
    rng, found = random.Random(seed), dict[str, None]()
    for _ in range(count * _TRIES):
        if len(found) == count:
            break
        (start, end), new = _change(text, reading, rng.choice(sides), rng)
        changed = text[:start] + new + text[end:]
        if false_steps(read(changed)) > false_steps(reading):
            found[changed] = None
    return list(found)


def _change(
    text: str, reading: ParsedText, side: Expression, rng: random.Random
) -> tuple[Span, str]:
    signs = [part.at for part in operations(side) if part.at >= 0]
    if signs and rng.random() < 0.5:
        at = rng.choice(signs)
        return reading.cleaned.span(at, at + 1), rng.choice(_SIGNS)
    amount = rng.choice(operands(side))
    start, end = reading.span(amount)
    if digits := _DIGITS.search(text, start, end):
        return digits.span(), _other_digits(digits[0], rng)
    return (start, end), f" {_other_value(amount, rng)} "


def _other_digits(digits: str, rng: random.Random) -> str:
    """One digit differs, as when it is miscopied."""
    at = rng.choice([i for i, character in enumerate(digits) if character.isdigit()])
    return (
        digits[:at]
        + rng.choice("0123456789" if at or len(digits) == 1 else "123456789")
        + digits[at + 1 :]
    )


def _other_value(amount: Amount, rng: random.Random) -> str:
    return decimal(amount.face * rng.choice((2, 3, 10)) + rng.choice((0, 1)))
