"""Find signs that a right number is given for another quantity than the one that was asked for.

Each is made of words that the question or the key uses, so no unknown word gives it away.
"""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Postfix, Prefix

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts.units import magnitude
from fewmark_worker.arithmetic.judge.claims import Claims
from fewmark_worker.arithmetic.read.context import has
from fewmark_worker.arithmetic.read.statements import Statement
from fewmark_worker.arithmetic.read.vocabulary import Vocabulary, name_in
from fewmark_worker.arithmetic.reference.targets import Target
from fewmark_worker.arithmetic.word_lists import listed

_COMPARED = rf"[{HAN}]+?(?=[多少高低大小长短重轻快慢贵])"
_RELATION = re.compile(rf"(\b(?:from|to|than|per)\b|比) ?(?:the )?(?=([a-z]+\b|{_COMPARED}))")
_ARRIVAL = re.compile(rf"{listed('up', 'down')} ?{listed('reaching')}")
_RATE = re.compile(rf"[^\d,;.。\n]{{0,12}}{listed('sharing')} ?")
_GIVEN_RATE = re.compile(r"\d ?[a-z]* per [\d.]+")
_NEWTON_METRE = re.compile(r"N ?[*.-]? ?[cm]?m|newton|牛")
_JOULE = re.compile(r"[jJ]|焦")
_NAME = re.compile(rf"[{HAN}]{{3,}}")


def signs_of_another(claims: Claims, result: Statement, target: Target, lead: str) -> list[str]:
    """`lead` is what the result's clause says before it."""
    found = [*_other_change(claims, target, lead), *_shortened_name(target, lead)]
    if _NEWTON_METRE.search(target.amount.notation.text):  # A moment is no energy.
        found += _JOULE.findall(result.amount.notation.text)
    if result.steps:
        return found + list(_other_rounding(claims, result, target))
    if len(claims.reading.statements) == 1:
        found += [*_reversed(claims), *_no_comparison(claims, lead)]
    return found + list(_shared_out(claims, result, target))


def _reversed(claims: Claims) -> Iterator[str]:
    """`from B`, where the question asks about B from A."""
    request = claims.asked.request
    asked = _RELATION.findall(request)
    for relation, word in _RELATION.findall(claims.reading.text):
        bound_to_another = relation in dict(asked) and (relation, word) not in asked
        if bound_to_another and word in (
            re.findall("[a-z]+", request) if word.isascii() else request
        ):
            yield f"{relation} {word}"


def _other_change(claims: Claims, target: Target, lead: str) -> Iterator[str]:
    """`rises to 30`, where the rise is asked for."""
    asked, arrival = claims.asked.focus, _ARRIVAL.search(lead)
    by_how_much = any(has(name, asked) for name in ("up", "down", "changing"))
    if arrival and by_how_much and not _ARRIVAL.search(f"{asked} {target.qualifiers.lead}"):
        yield arrival[0]


def _no_comparison(claims: Claims, lead: str) -> Iterator[str]:
    """`Ann has 6`, where the question is how many more she has."""
    if has("comparing", claims.asked.focus) and not has("difference", claims.reading.text):
        yield from Vocabulary(leniency="everyday").unknown(lead)


def _shared_out(claims: Claims, result: Statement, target: Target) -> Iterator[str]:
    """`6 units per 10 g`, where the 10 g is a datum that the result should have used up."""
    for later in claims.reading.statements:
        if later.start < result.end or not _RATE.fullmatch(claims.between(result, later)):
            continue
        number = f"{float(later.amount.face):g}"
        wanted = _GIVEN_RATE.sub(" ", claims.asked.focus)
        expected = number in f"{wanted} {target.qualifiers.tail}"
        if magnitude(later.amount.face) in claims.asked.givens and not expected:
            yield claims.reading.text[result.end : later.end].strip()


def _shortened_name(target: Target, lead: str) -> Iterator[str]:
    """应纳税额 is 应纳税所得额 less its middle, and another thing."""
    for name in _NAME.findall(name_in(target.qualifiers.lead)):
        for given in _NAME.findall(name_in(lead)):
            start, end = Prefix.similarity(name, given), Postfix.similarity(name, given)
            if start > 1 and end and len(given) <= start + end < len(name) and given not in name:
                yield given


def _other_rounding(claims: Claims, result: Statement, target: Target) -> Iterator[str]:
    """An exact result rounded is no estimate, and a number rewritten has not been rounded."""
    *earlier, last = result.steps
    if has("estimating", claims.asked.request):
        if earlier and earlier[0].exact and not last.exact:
            yield str(earlier[0])
    elif claims.asked.demands.manner and not (target.rounded or claims.asked.demands.precision):
        yield from ("≈" for link in result.chain.links if link == "≈" and last.exact)
