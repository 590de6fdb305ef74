"""What the question's own text gives, and what it asks for."""

import re
from itertools import pairwise

from msgspec import Struct

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.context import CLAUSE_END, has
from fewmark_worker.arithmetic.lexicon import listed, terms
from fewmark_worker.arithmetic.precision import DEMAND, Precision, precision_in
from fewmark_worker.arithmetic.reading import Reading, Statement, read
from fewmark_worker.arithmetic.units import (
    PLAIN,
    Measure,
    Number,
    Unit,
    magnitude,
    measure,
    suffix_at,
)


class Asked(Struct, frozen=True):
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
    working: bool
    reasons: bool
    quantity: bool
    several: bool
    precision: bool
    form: bool
    percent: bool
    rounding: Precision | None
    parts: int
    """How many numbered items ask for something."""
    units: frozenset[Unit]
    """Those that it mentions."""
    manner: bool
    """It says how the result is to be written."""
    unit: bool
    """It demands the unit."""
    naming: bool
    """It wants something named too, such as a direction or an account."""
    unchecked: str
    """A demand that the rules know nothing of."""
    demands: str
    """The sentences that ask, and those after them."""
    cleaned: str
    request: str
    """The clauses that ask."""
    fall: bool
    """It speaks of a loss or a fall, so that an answer which does is not negative for that."""


def asked_by(question: str) -> Asked:
    reading = read(question)
    text = reading.text
    sentences = [s for s in _SENTENCE.findall(text) if terms(s)] or [""]
    asking = [s for s in sentences if "?" in s or has("asks_quantity", s)] or sentences[-1:]
    numbers = [*reading.amounts, *(statement.amount for statement in reading.statements)]
    request = " ".join(map(_request, asking))
    later = sentences[sentences.index(asking[-1]) + 1 :]
    demands = ". ".join([*asking, *later])
    rounding = precision_in(text)
    return Asked(
        text=squeezed(text),
        givens=frozenset(magnitude(amount.face) for amount in reading.amounts),
        written=frozenset(squeezed(amount.notation.text) for amount in numbers),
        terms=terms(text),
        topic=terms(asking[-1]),
        measure=_named_measure(asking[-1])
        or _named_measure(text.partition("单位")[2], "单位")
        or PLAIN,
        scales=frozenset(scale for scale, word in _SCALES.items() if word.search(text)),
        things=frozenset(thing_counted(reading, statement) for statement in reading.statements),
        working=any(
            has("asks_working", c) and not has("waives_working", c)
            for c in re.split("[,;。.]", text)
        ),
        reasons=any(
            has("asks_reasons", s) and not has("waives_working", s) for s in asking + sentences[-1:]
        ),
        quantity=has("asks_quantity", text),
        several=len(asking) > 1 or bool(reading.markers) or _lists_several(asking[-1]),
        precision=has("asks_precision", text),
        form=has("asks_form", text),
        percent=has("asks_percent", text),
        rounding=rounding,
        parts=_parts(reading),
        units=_units_in(text),
        manner=_asks_manner(demands, rounding),
        unit=has("asks_for_unit", text),
        naming=has("asks_naming", request),
        unchecked=_unchecked(request, later),
        demands=demands.strip()[-120:],
        cleaned=text,
        request=request,
        fall=has("down", text),
    )


def squeezed(text: str) -> str:
    return _UNSAID.sub("", text)


def thing_counted(reading: Reading, statement: Statement) -> str:
    """The English word after the number: `apple`, for "5 apples"."""
    word = _WORD.match(reading.text, statement.end)
    return next(iter(terms(word[1])), "") if word else ""


_SENTENCE = re.compile(r"(?:[^.?!;。\n]|\.(?=\d))+[?]?")
_UNSAID = re.compile(r"[\s,;:。、!?\"'{}]+|\.(?!\d)")
_WORD = re.compile(r" ([a-z]{3,})")
_BEFORE_UNIT = re.compile(listed("asks_unit"))
_SCALES = {
    10**3: re.compile(r"千元|thousand|\dk\b|['$£€]000"),
    10**4: re.compile("万"),
    10**6: re.compile(r"百万|million|[$£€][\d.]*[mM]\b"),
    10**8: re.compile("亿"),
    10**9: re.compile(r"billion|bn\b"),
}


_MANNER = re.compile(
    rf"(?:(?:^|[,.?(]|and|then) *{listed('asks_form_verbs')}|your answers?)"
    rf".{{0,80}}\b(?:as|in|into|to|with|using)\b(?! *(?:$|[.?)]|and))"
    rf"|{listed('asks_manner', 'asks_precision', 'asks_form')}"
)
_UNDERSTOOD = re.compile(
    rf"(?:四舍五入|保留|round(?:ed)?\b|correct\b|\bto (?:the )?|[, ])*(?:{DEMAND.pattern})"
    rf"|{listed('asks_for_unit', 'any_form')}|单位[为用][^,)。]{{1,4}}表示"
)
_DATA = re.compile(rf"[\s()]*(?:{listed('gives_data')}|[^a-z{HAN}]|[a-z]{{1,3}} ?[=:])(?<![\s()])")
_WORD_START = re.compile(rf"(?<![a-zA-Z])[a-zA-Z{HAN}°]")


def _parts(reading: Reading) -> int:
    starts = [*(at for at, _ in reading.markers), len(reading.text)]
    items = (reading.text[start:end] for start, end in pairwise(starts))
    return sum(any(has(name, item) for name in _ASKS) or "?" in item for item in items)


_ASKS = "asks_quantity", "asks_reasons", "asks_more"


def _asks_manner(demands: str, rounding: Precision | None) -> bool:
    """Beyond a rounding or a unit, which are checked as such."""
    if rounding:
        demands = re.sub(r"\bround(?:ed|ing)?\b", "", demands)
    return bool(_MANNER.search(_UNDERSTOOD.sub("", demands)))


def _request(sentence: str) -> str:
    """From the first clause that asks."""
    clauses = CLAUSE_END.split(sentence)
    asks = (i for i, c in enumerate(clauses) if has("asks_quantity", c) or has("asks_naming", c))
    return ",".join(clauses[next(asks, 0) :])


def _unchecked(request: str, later: list[str]) -> str:
    if more := re.search(
        rf"(?:^|[,\s]|and |then )(?<![a-z] )(?:{listed('asks_more')})|(?:and |then |并|及)(?:{listed('asks_more')})",
        request,
    ):
        return request[more.start() :].strip(" ,?")
    known = "asks_working", "waives_working", "asks_reasons", "asks_form", "asks_for_unit"
    for sentence in later:
        if "=" in sentence or len(terms(sentence)) < 2:
            continue
        if not (
            _DATA.match(sentence)
            or _MANNER.search(sentence)
            or _UNDERSTOOD.search(sentence)
            or any(has(n, sentence) for n in known)
        ):
            return sentence.strip(" ()")
    return ""


def _units_in(text: str) -> frozenset[Unit]:
    measures = [measure(suffix_at(text, word.start())) for word in _WORD_START.finditer(text)]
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
