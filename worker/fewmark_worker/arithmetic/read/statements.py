"""All that can be read from a text with no reference at hand."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from fewmark_shared.evidence import Span
from fewmark_worker.arithmetic.amounts.expressions import Amount, Expression, LimitError
from fewmark_worker.arithmetic.read.cleaning import Cleaned, clean
from fewmark_worker.arithmetic.read.grammar import Chain, Parser
from fewmark_worker.arithmetic.read.idioms import with_plain_quantities
from fewmark_worker.arithmetic.read.list_markers import ListMarker, without_markers
from fewmark_worker.arithmetic.read.spoken import with_signs
from fewmark_worker.arithmetic.read.steps import Step, stated, steps_of
from fewmark_worker.arithmetic.read.tokens import tokenize


class Statement(Struct, frozen=True, gc=False):
    """A chain or a lone number, with the `amount` that it comes to.

    `lead` is where the statement before it ends, and `tail` where the next one starts.
    """

    chain: Chain
    steps: tuple[Step, ...]
    amount: Amount
    start: int
    end: int
    lead: int
    tail: int

    def __str__(self) -> str:
        return str(self.steps[-1]) if self.steps else self.amount.notation.text


class ParsedText(Struct, frozen=True):
    """Positions are in `text`; `span` gives their place in the original."""

    cleaned: Cleaned
    text: str
    statements: tuple[Statement, ...] = ()
    steps: tuple[Step, ...] = ()
    amounts: tuple[Amount, ...] = ()
    """Every number, those inside algebra included."""
    markers: tuple[ListMarker, ...] = ()
    garbled: tuple[int, ...] = ()
    fault: Literal["", "limit", "zero"] = ""
    """Why nothing could be read."""

    def span(self, stretch: Statement | Expression | Step) -> Span:
        if isinstance(stretch, Step):
            return self.cleaned.span(stretch.left.start, stretch.right.end)
        return self.cleaned.span(stretch.start, stretch.end)


@lru_cache(maxsize=256)
def read(original: str) -> ParsedText:
    return read_cleaned(with_plain_quantities(clean(original)))


def read_cleaned(cleaned: Cleaned) -> ParsedText:
    """Where the usual reading makes a step false and another makes it true, the other holds."""
    reading = _read(cleaned, cleaned.text)
    text = cleaned.text
    for pattern, replacement in _OTHER_READINGS:
        if not (wrong := false_steps(reading)):
            break
        if (other := pattern.sub(replacement, text)) != text:
            second = _read(cleaned, other)
            if not second.fault and false_steps(second) < wrong:
                reading, text = second, other
    return reading


def _unknowns(match: re.Match[str]) -> str:
    return "ξ" if f"{match[0]}=" in match.string[-200:].replace(" ", "") else match[0]


# None of these changes the length of the text.
_OTHER_READINGS: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    # `=6,600+6=606` is two statements.
    (re.compile(r"(= ?-?\d{1,3})[, ](?=\d{3}(?:\.\d+)?%? ?[-+*/÷x])"), r"\1;"),
    # So is `=6 -2+5=3`, and `=6(2)600+6=606`.
    (re.compile(r"(?<=\d) (?=-\d)"), ";"),
    (re.compile(r"\(\d\)(?= ?\d)"), ";  "),
    # `1.600×1%=6` begins with a list marker.
    (re.compile(r"(?<![^\s;。:])\d\.(?=\d)"), "; "),
    # `1,5×2=3` has a decimal comma.
    (re.compile(r"(?<=\d),(?=\d\d?(?!\d))"), "."),
    # `100÷4/5` goes from left to right, and `6:2=3` divides.
    (re.compile(r"÷|(?<=[\d)] ):(?= [\d(])"), "/"),
    # The m of `2m+3=7, m=2` is no metre.
    (re.compile(r"(?<![a-z])[ghklmpsw](?![a-z])"), _unknowns),
)


def false_steps(reading: ParsedText) -> int:
    return sum(not step.true for step in reading.steps)


def _read(cleaned: Cleaned, text: str) -> ParsedText:
    text, markers = without_markers(text)
    try:
        tokens = with_signs(tokenize(text))
        parser = Parser(tokens)
        statements = _statements(parser.chains(), len(text))
    except LimitError:
        return ParsedText(cleaned, text, fault="limit")
    except ZeroDivisionError:
        return ParsedText(cleaned, text, fault="zero")
    steps = tuple([step for statement in statements for step in statement.steps])
    amounts = tuple([token.amount for token in tokens if token.amount and token.kind == "amount"])
    return ParsedText(cleaned, text, statements, steps, amounts, markers, tuple(parser.garbled))


def _statements(chains: list[Chain], length: int) -> tuple[Statement, ...]:
    statements, lead = [], 0
    tails = [chain.terms[0].start for chain in chains[1:]]
    for chain, tail in zip(chains, [*tails, length], strict=False):
        first, last = chain.terms[0], chain.terms[-1]
        amount = stated(last)
        steps = tuple(steps_of(chain)) if chain.links else ()
        if isinstance(first, Amount) and amount.notation.form in ("sum", "fraction") and steps:
            amount = first if len(chain.terms) == 2 else amount  # 9000 = 45000/5
        statements.append(Statement(chain, steps, amount, first.start, last.end, lead, tail))
        lead = last.end
    return tuple(statements)
