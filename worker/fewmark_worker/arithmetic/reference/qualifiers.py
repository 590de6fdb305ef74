"""What a reference says besides its results: words that an answer needs too, and what is unread."""

import re

from msgspec import Struct

from fewmark_shared.language import HAN, language_of
from fewmark_worker.arithmetic.amounts.units import PLAIN, magnitude
from fewmark_worker.arithmetic.read.context import CLAUSE_END, cues_of, has
from fewmark_worker.arithmetic.read.statements import ParsedText, Statement
from fewmark_worker.arithmetic.read.vocabulary import Vocabulary, name_in, without_direction
from fewmark_worker.arithmetic.reference.question import ParsedQuestion
from fewmark_worker.arithmetic.word_lists import listed, terms


class Qualifiers(Struct, frozen=True):
    """The words before and after one of a reference's results."""

    lead: str
    tail: str
    required: str
    """An answer needs these too: `to the left`, or a unit that the reader does not know."""
    next_word: str
    """What follows the number and is not known to be harmless, in its original case."""
    story: bool
    """The reference tells its working in sentences, and the last only says what was counted."""
    vocabulary: Vocabulary
    """What may stand beside a right result: the words for what is asked, and the key's own."""


def qualifiers_of(
    reference: str, reading: ParsedText, result: Statement, asked: ParsedQuestion
) -> Qualifiers:
    lead, tail = _around(reading, result)
    naming, next_word = asked.demands.naming, ""
    if (word := _WORD.match(tail)) and Vocabulary().unknown(word[1]):
        start, end = reading.cleaned.span(result.end + word.start(1), result.end + word.end(1))
        next_word = reference[start:end]
    story = _is_story(reading) and not naming
    words = [] if story else [tail]
    if not is_worked(reading) and result is reading.statements[0]:
        words.append(_opening(reading, result))  # As in `Sam, 5`.
    if naming:
        words.append(name_in(lead))
    elif not (result.steps or cues_of(reading, result).linked):
        words.append(lead.rpartition("=")[2])  # It touches the number, so it may be no mere name.
    # What is counted, and what is asked for, go without saying.
    focus = "" if naming and has("options", asked.request) else asked.focus
    said = " ".join(words)
    if naming and cues_of(reading, result).direction:
        said = " ".join(_DIRECTION.findall(said))
    implied = Vocabulary(*asked.things, focus, leniency="grammar")
    required = implied.unknown(said if naming else without_direction(said, -1))
    own = reading.text if len(reading.statements) == 1 or story else f"{lead} {tail}"
    vocabulary = Vocabulary(own, focus)
    return Qualifiers(lead, tail, " ".join(required), next_word, story, vocabulary)


def unread_in_key(
    reading: ParsedText, results: list[Statement], asked: ParsedQuestion
) -> list[str]:
    """Numbers that lead to no result, and notation that makes a result something else."""
    if len(reading.markers) > 1:
        return [reading.text[at : at + 20].strip("; \n") for at, _ in reading.markers]
    found = [str(s) for s in reading.statements if not _is_accounted(reading, s, results, asked)]
    found += _EITHER.findall(reading.text)
    if asked.parts > len(results):
        found.append(reading.text[:40])
    if not is_worked(reading):
        inside = {
            a for s in reading.statements for a in reading.amounts if s.start <= a.start < s.end
        }
        found += [amount.notation.text for amount in reading.amounts if amount not in inside]
        found += _symbols(_opening(reading, results[0]))
    for result in results:
        lead, tail = _around(reading, result)
        found += _symbols(f"{name_in(lead)} {tail}")
        unnamed = len(results) > 1 and not _is_named(reading, result)
        if unnamed or _is_other_notation(reading, result, asked):
            found.append(f"{lead}{reading.text[result.start : result.end]}{tail}".strip())
    return found


def is_worked(reading: ParsedText) -> bool:
    """By arithmetic or by algebra."""
    if reading.steps or ("=" in reading.text and has("functions", reading.text)):
        return True
    return any(cues_of(reading, s).algebraic for s in reading.statements)


_LONGEST_TERSE = 10
_WORD = re.compile(rf" ?([^\W\d_{HAN}]+|[{HAN}])")
_UNSOLVED = re.compile(r"(?:[-+*/÷^)}] ?\w*|\d ?[a-zα-ω]) ?= *$")
_JOINER = re.compile(rf"{listed('alternative')}|\band\b")
_EITHER = re.compile(rf"\d\S{{0,4}},? ?{listed('alternative')} ?(?:\w ?= ?)?-?\d")
_DIRECTION = re.compile(listed("up", "down"))
_CLOCK = re.compile(r"\d\d?:[0-5]\d(?!\d)")
_ENDLESS = re.compile(r" ?(?:\.{2,}|…)")


def _around(reading: ParsedText, result: Statement) -> tuple[str, str]:
    lead = CLAUSE_END.split(reading.text[result.lead : result.start].rstrip())[-1]
    tail = reading.text[result.end : result.tail]
    if result.tail < len(reading.text):
        tail = _JOINER.split(CLAUSE_END.split(tail)[0])[0]
    return _JOINER.split(lead)[-1] if result.lead else lead, tail


def _opening(reading: ParsedText, first: Statement) -> str:
    """The clauses before that of the first number."""
    return " ".join(CLAUSE_END.split(reading.text[: first.start].rstrip())[:-1])


def _is_story(reading: ParsedText) -> bool:
    """Working told in sentences, of which the last only says what was counted."""
    wordy = language_of([reading.text]) == "en" and len(terms(reading.text)) > _LONGEST_TERSE
    return wordy and bool(reading.steps)


def _symbols(text: str) -> list[str]:
    return [piece for piece in Vocabulary().unknown(text) if not piece.isalpha()]


def _is_accounted(
    reading: ParsedText, statement: Statement, results: list[Statement], asked: ParsedQuestion
) -> bool:
    """It is a result, a datum, or a step on the way."""
    size, full = magnitude(statement.amount.face), statement.amount.full
    repeats = any(full == r.amount.full or size == magnitude(r.amount.face) for r in results)
    if repeats or size in asked.givens:
        return True
    if statement.start > results[-1].start:
        return cues_of(reading, statement).passing and bool(reading.steps)
    later = (other for other in reading.amounts if other.start >= statement.end)
    if any(size in (magnitude(other.face), magnitude(other.full)) for other in later):
        return True
    return bool(results[-1].steps and not asked.several) if statement.steps else is_worked(reading)


def _is_other_notation(reading: ParsedText, result: Statement, asked: ParsedQuestion) -> bool:
    """A time of day, an endless decimal, an equation, or a note to the marker such as `awrt`."""
    notation, (lead, tail) = result.amount.notation, _around(reading, result)
    if notation.form == "ratio" and (_CLOCK.match(notation.text) or notation.measure != PLAIN):
        return True
    if notation.form == "sum" and not result.steps and "π" not in notation.text:
        return True  # A range, or two answers with a stroke between them.
    if _ENDLESS.match(tail) or has("to_marker", reading.text) or result.chain.loose:
        return True
    if result.steps or (result.chain.named and has("functions", lead)):
        return False
    if _UNSOLVED.search(lead) or re.search("[=→]", tail):
        return True
    unlinked = lead.isascii() and not cues_of(reading, result).linked
    return unlinked and bool(Vocabulary(asked.cleaned).unknown(without_direction(lead, -1, 1)))


def _is_named(reading: ParsedText, result: Statement) -> bool:
    """Else the results may be a pair, an interval or a list, where order and brackets count."""
    return bool(result.chain.named or result.steps or cues_of(reading, result).label)
