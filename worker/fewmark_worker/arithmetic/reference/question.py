"""What the question's own text gives, and what it asks for."""

import re
from itertools import pairwise

from msgspec import Struct

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts.units import (
    MONEY,
    PLAIN,
    PREFIX,
    Measure,
    Number,
    Unit,
    magnitude,
    measure,
    suffix_at,
)
from fewmark_worker.arithmetic.read.context import CLAUSE_END, has, speaks_of_a_fall
from fewmark_worker.arithmetic.read.statements import ParsedText, Statement, read
from fewmark_worker.arithmetic.reference.demands import Demands, demands_of
from fewmark_worker.arithmetic.word_lists import listed, terms


class ParsedQuestion(Struct, frozen=True):
    text: str
    """Cleaned, and with no spaces or punctuation."""
    givens: frozenset[Number]
    written: frozenset[str]
    """The givens as they were written."""
    terms: frozenset[str]
    topic: frozenset[str]
    """The terms of the sentence that asks."""
    measure: Measure
    """The one that it names for the result, as in "how many hours"."""
    scales: frozenset[int]
    things: frozenset[str]
    """What its numbers count."""
    units: frozenset[Unit]
    """Those that it mentions."""
    money: bool
    quantity: bool
    several: bool
    parts: int
    """How many numbered items ask for something."""
    percent: bool
    fall: bool
    """It speaks of a loss or a fall, so that an answer which does is not negative for that."""
    cleaned: str
    request: str
    """The clauses that ask."""
    focus: str
    """Of those, the words for what is wanted: `how many neutrons`, less `if it has 11 protons`."""
    demands: Demands


def parse_question(question: str) -> ParsedQuestion:
    reading = read(question)
    text = reading.text
    sentences = [s for s in _SENTENCE.findall(text) if terms(s)] or [""]
    asking = [s for s in sentences if "?" in s or has("asks_quantity", s)] or sentences[-1:]
    request, later = " ".join(map(_request, asking)), sentences[sentences.index(asking[-1]) + 1 :]
    numbers = [*reading.amounts, *(statement.amount for statement in reading.statements)]
    units = _units_in(text)
    named = _named_measure(asking[-1]) or _named_measure(text.partition("单位")[2], "单位")
    return ParsedQuestion(
        text=squeezed(text),
        givens=frozenset(magnitude(amount.face) for amount in reading.amounts),
        written=frozenset(squeezed(amount.notation.text) for amount in numbers),
        terms=terms(text),
        topic=terms(asking[-1]),
        measure=named or PLAIN,
        scales=frozenset(scale for scale, word in _SCALES.items() if word.search(text)),
        things=frozenset(thing_counted(reading, statement) for statement in reading.statements),
        units=units,
        money=any(unit.kind in MONEY for unit in units),
        quantity=has("asks_quantity", text),
        several=len(asking) > 1 or bool(reading.markers) or _lists_several(asking[-1]),
        parts=_parts(reading),
        percent=has("asks_percent", text),
        fall=speaks_of_a_fall(text),
        cleaned=text,
        request=request,
        focus=" ".join(_focus(s) for s in asking if s is asking[-1] or not _is_datum(s)),
        demands=demands_of(text, asking, request, later),
    )


def squeezed(text: str) -> str:
    return _UNSAID.sub("", text)


def thing_counted(reading: ParsedText, statement: Statement) -> str:
    """The English word after the number: `apple`, for "5 apples"."""
    word = (
        _WORD.match(reading.text, statement.end)
        if not statement.amount.notation.measure.unit
        else None
    )
    return next(iter(terms(word[1])), "") if word else ""


_SENTENCE = re.compile(r"(?:[^.?!;。\n]|\.(?=[\da-z]))+[?]?")
_UNSAID = re.compile(r"[\s,;:。、!?\"'{}]+|\.(?!\d)")
_WORD = re.compile(r" ([a-z]{3,})")
_BEFORE_UNIT = re.compile(rf"{listed('asks_unit')}|\( *\)|_{{2,}}")
_SCALES = {
    10**3: re.compile(r"千元|thousand|\dk\b|['$£€]000"),
    10**4: re.compile("万"),
    10**6: re.compile(r"百万|million|[$£€][\d.]*[mM]\b"),
    10**8: re.compile("亿"),
    10**9: re.compile(r"billion|bn\b"),
}
_ASKS = re.compile(rf"{listed('asks_quantity', 'asks_reasons', 'asks_more')}|\?")
_DATA_BEGIN = re.compile(
    rf"(?<=\w{{3}} ){listed('subordinating')}|(?<![a-z\d*])\d(?![\d*x]* ?[年月日])"
)
_OPENS_REQUEST = re.compile(rf"{listed('asks_quantity')}|\bwhat\b")
_WORD_START = re.compile(rf"(?<![a-zA-Z])[a-zA-Z{HAN}°]")


def _parts(reading: ParsedText) -> int:
    starts = [*(at for at, _ in reading.markers), len(reading.text)]
    items = (reading.text[start:end] for start, end in pairwise(starts))
    return sum(bool(_ASKS.search(item)) for item in items)


def _is_datum(sentence: str) -> bool:
    """It gives a number and asks nothing, though it may have a word such as 价值."""
    return "?" not in sentence and bool(re.search(r"\d", _focus(sentence)))


def _focus(sentence: str) -> str:
    request = _request(sentence)
    cue = _OPENS_REQUEST.search(request)
    start = cue.start() if cue and cue[0].isascii() else 0
    focus = _DATA_BEGIN.split(request[start:], 1)[0]
    return focus if cue else request


def _request(sentence: str) -> str:
    """From the first clause that asks."""
    clauses = CLAUSE_END.split(sentence)
    asks = (i for i, c in enumerate(clauses) if has("asks_quantity", c) or has("asks_naming", c))
    return ",".join(clauses[next(asks, 0) :])


def _units_in(text: str) -> frozenset[Unit]:
    measures = [measure(suffix_at(text, word.start())) for word in _WORD_START.finditer(text)]
    measures += [measure("", currency) for currency in re.findall(PREFIX, text)]
    measures += [measure(suffix_at(name, 0)) for name in re.findall(r"(\w+) ?(?:/|per )", text)]
    return frozenset(unit for m in measures for unit in (m.unit, m.per) if unit)


def _lists_several(sentence: str) -> bool:
    """True of "find x and y", and not of "if he has 2 and she has 3, how many in all"."""
    clauses = CLAUSE_END.split(sentence)
    start = next((i for i, clause in enumerate(clauses) if has("asks_quantity", clause)), 0)
    request = "、".join(clauses) if "、" in sentence else " ".join(clauses[start:])
    return has("asks_several", request) and not has("asks_total", request)


def _named_measure(text: str, opening: str = "") -> Measure | None:
    text = opening + text
    named = [measure(suffix_at(text, match.end())) for match in _BEFORE_UNIT.finditer(text)]
    return next((found for found in reversed(named) if found.unit or found.scale > 1), None)
