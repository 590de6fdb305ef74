"""One form for the many ways to write a step: the paper's markup, and tokens for likeness."""

import re
from fractions import Fraction

from fewmark_worker.arithmetic.amounts.expressions import (
    RANKS,
    Amount,
    Expression,
    Operation,
    decimal,
    operands,
)
from fewmark_worker.arithmetic.amounts.units import Number, divide
from fewmark_worker.arithmetic.read.statements import Statement, read

MARKUP_TOKENS = ("[s_i_t]", "[e_i_t]", "[s_f_t]", "[e_f_t]")


def markup(text: str) -> str:
    """Rewrite the working, so that `600*1%=6` and `600/100=6` are `[s_f_t]600*0.01=6[e_f_t]`.

    Working in whole numbers goes between `[s_i_t]` and `[e_i_t]`. The rest of the text stays.
    """
    reading = read(text)
    pieces: list[str] = []
    done = 0
    for statement in reading.statements:
        if statement.steps or statement.amount.notation.form == "sum":
            start, end = reading.span(statement)
            if start >= done and not _converts(statement):
                pieces += text[done:start], _marked_up(statement)
                done = end
    return "".join(pieces) + text[done:]


def values(text: str) -> frozenset[str]:
    """Tokens for the numbers and the true steps: `3/5 of 120 = 72` shares all of `120÷5×3=72`."""
    reading = read(text)
    numbers = [*reading.amounts, *(statement.amount for statement in reading.statements)]
    found = {_number(amount.face) for amount in numbers}
    for step in reading.steps:
        if step.true and isinstance(step.left, Operation):
            found.add(f"{_canonical(step.left)[0]}={_number(step.left.face)}")
    for statement in reading.statements:
        if not statement.steps and statement.amount.notation.form == "sum":
            found.add(f"{_canonical(statement.chain.terms[0])[0]}={_number(statement.amount.face)}")
    return frozenset(found)


_ATOM = 9
_Part = tuple[bool, Number, str]
"""Whether it is subtracted or divides, its value negated for sorting, and its text."""


def _converts(statement: Statement) -> bool:
    """`1 hour + 30 min = 90 min` would be false without its units."""
    amounts = [amount for term in statement.chain.terms for amount in operands(term)]
    units = {unit for amount in amounts if (unit := amount.notation.measure.unit)}
    return len(units) > len({unit.kind for unit in units})


def _marked_up(statement: Statement) -> str:
    *terms, last = statement.chain.terms
    parts = [_canonical(term)[0] for term in terms]
    unit = ""
    if (
        isinstance(last, Amount)
        and last.notation.form == "digits"
        and last.notation.measure.rate == 1
    ):
        parts.append(_number(last.face))
        currency, *rest = _NUMBER.split(last.notation.text)
        unit = "".join(rest[:1]) + currency.strip("-")
    else:
        parts.append(_canonical(last)[0])
    body = parts[0] + "".join(
        ("≈" if "≈" in link else "=") + part
        for link, part in zip(statement.chain.links, parts[1:], strict=True)
    )
    opening, closing = MARKUP_TOKENS[2:] if "." in body else MARKUP_TOKENS[:2]
    return opening + body + closing + unit


def _number(value: Number) -> str:
    return str(value) if isinstance(value, int) else decimal(value, 12)


def _canonical(term: Expression) -> tuple[str, int]:
    """The text, and how tightly it holds together."""
    if isinstance(term, Amount):
        scale = _SCALES.get(term.notation.measure.scale)
        value = term.face if scale else term.face * term.notation.measure.scale
        return _number(value) + (scale or ""), _ATOM if value >= 0 else RANKS["neg"]
    if term.operator in ("+", "-", "neg", "mixed"):
        return _joined(_addends(term, False), "+", "-", ""), RANKS["+"]
    if term.operator == "^":
        return f"{_within(term.left, _ATOM)}^{_within(term.right, _ATOM)}", RANKS["^"]
    if term.operator == "√":
        return f"{_within(term.right, _ATOM)}^(1/{term.left.face})", RANKS["^"]
    if term.operator == "unit" and term.right.face == 1:
        return _canonical(term.left)
    return _joined(_factors(term, False), "*", "/", "1"), RANKS["*"]


def _within(term: Expression, rank: int) -> str:
    text, own = _canonical(term)
    return text if own >= rank else f"({text})"


def _joined(parts: list[_Part], sign: str, inverse: str, neutral: str) -> str:
    """The largest first, and what is subtracted or divides last."""
    text = "".join((inverse if inverted else sign) + part for inverted, _, part in sorted(parts))
    return text[1:] if text[0] == sign else neutral + text


def _addends(term: Expression, minus: bool) -> list[_Part]:
    if isinstance(term, Amount) and term.face < 0:
        return [(not minus, term.face, _canonical(term)[0][1:])]
    if isinstance(term, Amount) or term.operator not in ("+", "-", "neg", "mixed"):
        return [(minus, -term.face, _canonical(term)[0])]
    left = [] if term.operator == "neg" else _addends(term.left, minus)
    takes = term.operator in ("-", "neg") or (term.operator == "mixed" and term.left.face < 0)
    return left + _addends(term.right, minus != takes)


def _factors(term: Expression, divides: bool) -> list[_Part]:
    if isinstance(term, Operation) and term.operator in ("*", "/", "÷", ":", "unit"):
        over = term.operator in ("/", "÷", ":")
        return _factors(term.left, divides) + _factors(term.right, divides != over)
    if divides and isinstance(term, Amount) and term.full in _POWERS_OF_TEN:
        return [(False, -divide(1, term.full), _number(Fraction(1, term.full)))]
    return [(divides, -term.face, _within(term, RANKS["^"]))]


_POWERS_OF_TEN = frozenset(10**power for power in range(1, 10))
_SCALES = {10**3: "k", 10**4: "万", 10**6: " million", 10**8: "亿"}
_NUMBER = re.compile(r"\.?\d(?:[\d.,' ]*\d)?(?:e[-+]?\d+)?")
