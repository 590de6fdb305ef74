"""What a reference says besides its results: words that an answer needs too, and what is unread."""

import re

from msgspec import Struct

from fewmark_shared.language import language_of
from fewmark_worker.arithmetic.asking import Asked
from fewmark_worker.arithmetic.context import CLAUSE_END, context_of, has
from fewmark_worker.arithmetic.lexicon import listed, terms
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
    named: bool
    """The result's name is a term, and no sentence of a story, so that another is suspect."""


def wording_of(reference: str, reading: Reading, result: Statement, asked: Asked) -> Wording:
    lead, tail = _around(reading, result)
    question, symbol = Vocabulary(asked.cleaned, strict=True), ""
    if (word := _SYMBOL.match(tail)) and Vocabulary().unknown(word[1]):
        start, end = reading.cleaned.span(result.end + word.start(1), result.end + word.end(1))
        symbol = reference[start:end]
    name, after = (without_direction(words, -1) for words in (without_formula(lead), tail))
    required = (
        Vocabulary(strict=True).unknown(f"{name} {after}")
        if asked.naming
        else question.unknown(after)
    )
    terse = asked.naming or not (
        reading.steps and language_of([reading.text]) == "en" and len(terms(reading.text)) > _TERSE
    )
    if not (result.steps or context_of(reading, result).linked):
        required += question.unknown(name)  # It touches the number, so it may be no name.
    if not (terse or symbol):
        required = []  # The last sentence of a story only says what was counted.
    if "=" in lead and not result.steps:
        required += question.unknown(without_direction(lead.rpartition("=")[2], -1))
    own_name = Vocabulary(asked.request).unknown(name) if terse else []
    return Wording(
        lead,
        tail,
        " ".join(required),
        " ".join(own_name),
        symbol,
        asked.naming or (terse and bool(terms(name))),
    )


def unread_in_key(
    reading: Reading, results: list[Statement], asked: Asked, *, alone: bool
) -> list[str]:
    """Numbers that lead to no result, and notation that makes a result something else."""
    if len(reading.markers) > 1:
        return [reading.text[at : at + 20].strip("; \n") for at, _ in reading.markers]
    found = [str(s) for s in reading.statements if not _is_accounted(reading, s, results, asked)]
    if asked.parts > len(results) and alone:
        found.append(reading.text[:40])
    if not is_worked(reading):
        stray = (
            a
            for a in reading.amounts
            if not any(s.start <= a.start < s.end for s in reading.statements)
        )
        found += [amount.notation.text for amount in stray]
        opening = reading.text[: results[0].start].removesuffix(_around(reading, results[0])[0])
        found += [piece for piece in Vocabulary().unknown(opening) if not piece.isalpha()]
    for result in results:
        lead, tail = _around(reading, result)
        around = Vocabulary(asked.cleaned).unknown(f"{without_formula(lead)} {tail}")
        found += [piece for piece in around if not piece.isalpha()]
        if _is_other_notation(reading, result, asked) or (
            len(results) > 1 and not _is_named(reading, result)
        ):
            found.append(f"{lead}{reading.text[result.start : result.end]}{tail}".strip())
    return found


_TERSE = 10
_SYMBOL = re.compile(r" ?([^\W\d_\u3400-\u9fff]{1,4})(?![a-z'])")
_UNSOLVED = re.compile(r"(?:[-+*/÷^)}] ?\w*|\d ?[a-zα-ω]) ?= *$")
_JOINER = re.compile(rf"{listed('alternative')}|\band\b")
_CLOCK = re.compile(r"\d\d?:[0-5]\d(?!\d)")
_ENDLESS = re.compile(r" ?(?:\.{2,}|…)")


def is_worked(reading: Reading) -> bool:
    """By arithmetic or by algebra."""
    return bool(reading.steps) or any(context_of(reading, s).algebraic for s in reading.statements)


def _around(reading: Reading, result: Statement) -> tuple[str, str]:
    lead = CLAUSE_END.split(reading.text[result.lead : result.start].rstrip())[-1]
    tail = reading.text[result.end : result.tail]
    if result.tail < len(reading.text):
        tail = _JOINER.split(CLAUSE_END.split(tail)[0])[0]
    return _JOINER.split(lead)[-1] if result.lead else lead, tail


def _is_accounted(
    reading: Reading, statement: Statement, results: list[Statement], asked: Asked
) -> bool:
    """It is a result, a datum, or a step on the way."""
    amount, size = statement.amount, magnitude(statement.amount.face)
    if size in asked.givens or any(
        amount.full == r.amount.full or size == magnitude(r.amount.face) for r in results
    ):
        return True
    if statement.start > results[-1].start:
        return context_of(reading, statement).passing and bool(reading.steps)
    used = any(
        other.start >= statement.end and size in (magnitude(other.face), magnitude(other.full))
        for other in reading.amounts
    )
    if statement.steps:
        return used or bool(results[-1].steps and not asked.several)
    return used or is_worked(reading)


def _is_other_notation(reading: Reading, result: Statement, asked: Asked) -> bool:
    """A time of day, a recurring decimal, an equation, or a note to the marker such as `awrt`."""
    notation, (lead, tail) = result.amount.notation, _around(reading, result)
    if notation.form == "ratio" and (_CLOCK.match(notation.text) or notation.measure != PLAIN):
        return True
    if _ENDLESS.match(tail) or has("to_marker", reading.text) or result.chain.loose:
        return True
    if result.steps:
        return False
    unlinked = lead.isascii() and not context_of(reading, result).linked
    stray = unlinked and Vocabulary(asked.cleaned).unknown(
        without_direction(without_direction(lead, 1), -1)
    )
    return bool(stray or _UNSOLVED.search(lead) or re.search("[=→]", tail))


def _is_named(reading: Reading, result: Statement) -> bool:
    """Else the results may be a pair, an interval or a list, where order and brackets count."""
    named = result.chain.named or result.steps or context_of(reading, result).label
    return bool(named) or has("alternative", reading.text)
