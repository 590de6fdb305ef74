"""What the question's own text gives, and what it asks for."""

import re

from msgspec import Struct

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.context import CLAUSE_END, has
from fewmark_worker.arithmetic.lexicon import listed, terms
from fewmark_worker.arithmetic.reading import Reading, Statement, read
from fewmark_worker.arithmetic.units import PLAIN, SUFFIX, Measure, Number, Unit, magnitude, measure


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
    demands = " ".join([*asking, *later])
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
        units=_units_in(text),
        manner=bool(_MANNER.search(demands)) or has("asks_form", demands),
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
_NAMED = re.compile(rf"{listed('asks_unit')}(?P<measure>{SUFFIX})")
_SCALES = {
    10**3: re.compile(r"千元|thousand|\dk\b|['$£€]000"),
    10**4: re.compile("万"),
    10**6: re.compile(r"百万|million|[$£€][\d.]*[mM]\b"),
    10**8: re.compile("亿"),
    10**9: re.compile(r"billion|bn\b"),
}


_MANNER = re.compile(
    rf"{listed('asks_form_verbs')}.{{0,80}}\b(?:as|in|into|to|with|using)\b"
    rf"|{listed('asks_manner', 'asks_precision')}"
)
_DATA = re.compile(rf"[\s()]*(?:{listed('gives_data')}|[^a-z{HAN}]|[a-z]{{1,3}} ?[=:])(?<![\s()])")
_MEASURES = re.compile(rf"(?<![a-z])(?=[^\s(]){SUFFIX}")


def _request(sentence: str) -> str:
    """From the first clause that asks."""
    clauses = CLAUSE_END.split(sentence)
    asks = (i for i, c in enumerate(clauses) if has("asks_quantity", c) or has("asks_naming", c))
    return ",".join(clauses[next(asks, 0) :])


def _unchecked(request: str, later: list[str]) -> str:
    if more := re.search(rf"(?:^|[,\s]|and |then )(?<![a-z] )(?:{listed('asks_more')})|(?:and |then |并|及)(?:{listed('asks_more')})", request):
        return request[more.start() :].strip(" ,?")
    known = "asks_working", "waives_working", "asks_reasons", "asks_form", "asks_for_unit"
    for sentence in later:
        if not (_DATA.match(sentence) or _MANNER.search(sentence) or any(has(n, sentence) for n in known)):
            return sentence.strip(" ()")
    return ""


def _units_in(text: str) -> frozenset[Unit]:
    measures = [measure(found) for found in {*_MEASURES.findall(text)}]
    return frozenset(unit for m in measures for unit in (m.unit, m.per) if unit)


def _lists_several(sentence: str) -> bool:
    """True of "find x and y", and not of "if he has 2 and she has 3, how many in all"."""
    clauses = CLAUSE_END.split(sentence)
    start = next((i for i, clause in enumerate(clauses) if has("asks_quantity", clause)), 0)
    request = "、".join(clauses) if "、" in sentence else " ".join(clauses[start:])
    return has("asks_several", request) and not has("asks_total", request)


def _named_measure(text: str, opening: str = "") -> Measure | None:
    named = [measure(match["measure"]) for match in _NAMED.finditer(opening + text)]
    return next((found for found in reversed(named) if found.unit or found.scale > 1), None)
