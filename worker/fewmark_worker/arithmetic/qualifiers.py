"""What a reference says besides its results: words that an answer needs too, and what is unread."""

import re

from msgspec import Struct

from fewmark_worker.arithmetic.asking import Asked
from fewmark_worker.arithmetic.context import CLAUSE_END, context_of, has
from fewmark_worker.arithmetic.reading import Reading, Statement
from fewmark_worker.arithmetic.units import PLAIN, magnitude
from fewmark_worker.arithmetic.vocabulary import Vocabulary, without_direction, without_formula


class Wording(Struct, frozen=True):
    """The words around one of a reference's results."""

    lead: str
    tail: str
    required: str
    """An answer needs these too: `to the left`, or a unit that the reader does not know."""
    own_name: str
    """What the result's name adds to the question's words for it."""
    symbol: str
    """An unknown unit, in its original case."""


def wording_of(reference: str, reading: Reading, result: Statement, asked: Asked) -> Wording:
    lead, tail = _around(reading, result)
    question, symbol = Vocabulary(asked.cleaned), ""
    if (word := _SYMBOL.match(tail)) and Vocabulary().unknown(word[1]):
        start, end = reading.cleaned.span(result.end + word.start(1), result.end + word.end(1))
        symbol = reference[start:end]
    name, after = (without_direction(words, -1) for words in (without_formula(lead), tail))
    required = Vocabulary().unknown(f"{name} {after}") if asked.naming else question.unknown(after)
    if len(reading.statements) > 2 and not (asked.naming or symbol):
        required = []  # The last sentence of a solution in prose only says what was counted.
    own_name = Vocabulary(asked.request).unknown(name)
    return Wording(lead, tail, " ".join(required), " ".join(own_name), symbol)


def unread_in_key(reading: Reading, results: list[Statement], asked: Asked) -> list[str]:
    """Numbers that lead to no result, and notation that makes a result something else."""
    if len(reading.markers) > 1:
        return [reading.text[at : at + 20].strip("; \n") for at, _ in reading.markers]
    found = [str(s) for s in reading.statements if not _is_accounted(reading, s, results, asked)]
    for result in results:
        lead, tail = _around(reading, result)
        around = Vocabulary(asked.cleaned).unknown(f"{without_formula(lead)} {tail}")
        found += [piece for piece in around if not piece.isalpha()]
        if _is_other_notation(reading, result, lead, tail) or (
            len(results) > 1 and not _is_named(reading, result)
        ):
            found.append(f"{lead}{reading.text[result.start : result.end]}{tail}".strip())
    return found


_SYMBOL = re.compile(r" ?([^\W\d_\u3400-\u9fff]{1,4})(?![a-z'])")
_CLOCK = re.compile(r"\d\d?:[0-5]\d(?!\d)")
_ENDLESS = re.compile(r" ?(?:\.{2,}|…)")


def _around(reading: Reading, result: Statement) -> tuple[str, str]:
    lead = CLAUSE_END.split(reading.text[result.lead : result.start].rstrip())[-1]
    tail = reading.text[result.end : result.tail]
    return lead, CLAUSE_END.split(tail)[0] if result.tail < len(reading.text) else tail


def _is_accounted(
    reading: Reading, statement: Statement, results: list[Statement], asked: Asked
) -> bool:
    """It is a result, a datum, or a step on the way."""
    amount, size = statement.amount, magnitude(statement.amount.face)
    if size in asked.givens or any(amount.full == r.amount.full or size == magnitude(r.amount.face) for r in results):
        return True
    if statement.start > results[-1].start:
        return False
    used = any(
        other.start >= statement.end and size in (magnitude(other.face), magnitude(other.full))
        for other in reading.amounts
    )
    if statement.steps:
        return used or bool(results[-1].steps and not asked.several)
    return used or bool(reading.steps) or statement.chain.loose or context_of(reading, statement).algebraic


def _is_other_notation(reading: Reading, result: Statement, lead: str, tail: str) -> bool:
    """A time of day, a recurring decimal, an equation, or a note to the marker such as `awrt`."""
    notation, context = result.amount.notation, context_of(reading, result)
    if notation.form == "ratio" and (_CLOCK.match(notation.text) or notation.measure != PLAIN):
        return True
    if _ENDLESS.match(tail) or has("to_marker", reading.text) or result.chain.loose:
        return True
    return not result.steps and (context.algebraic or bool(re.search("[=→]", tail)))


def _is_named(reading: Reading, result: Statement) -> bool:
    """Else the results may be a pair, an interval or a list, where order and brackets count."""
    named = result.chain.named or result.steps or context_of(reading, result).label
    return bool(named) or has("alternative", reading.text)
