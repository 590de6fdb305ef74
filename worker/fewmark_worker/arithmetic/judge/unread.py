"""Find what stands beside an answer's result, and might change its mark.

Nothing is passed over for being unknown. A word or symbol must be listed as harmless, or be one
that the question or the reference uses.
"""

import math
import re
from itertools import pairwise

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts.expressions import Amount
from fewmark_worker.arithmetic.amounts.units import MONEY, PLAIN, Unit
from fewmark_worker.arithmetic.judge.claims import Claims
from fewmark_worker.arithmetic.read.context import CLAUSE_END
from fewmark_worker.arithmetic.read.statements import Statement
from fewmark_worker.arithmetic.read.vocabulary import Vocabulary, name_in, without_direction
from fewmark_worker.arithmetic.reference.question import squeezed
from fewmark_worker.arithmetic.reference.targets import Target
from fewmark_worker.arithmetic.word_lists import listed


def unread_beside(claims: Claims, result: Statement, target: Target, *, right: bool) -> list[str]:
    """`right` says whether the result, as it was read, is the target's."""
    text = claims.reading.text
    lead = CLAUSE_END.split(text[result.lead : result.start].rstrip())[-1]
    tail = text[result.end : result.tail]
    if target.rounded:
        tail = _ENDLESS.sub("", tail)
    found = _touching(claims, result, target, lead, tail)
    if _has_stray_unit(claims, result, target, right=right):
        found.append(result.amount.notation.text)
    if right and not result.steps and _UNSOLVED.fullmatch(lead):
        found.append(lead.strip())
    if not right and _may_be_misread(claims, result, target):
        found.append(result.amount.notation.text)
    words = f"{_before(lead, result, target, right=right)} {_after(claims, tail, result, target)}"
    words = without_direction(words, *((-1, 1) if target.amount.face < 0 else (target.direction,)))
    # Where the reference has 递延所得税负债, the question's data do not vouch for 资产.
    renamed = (
        right
        and target.qualifiers.own_name
        and Vocabulary(words).unknown(target.qualifiers.own_name)
    )
    known = claims.vocabulary_of_key if renamed else claims.vocabulary
    return list(dict.fromkeys(found + known.unknown(words)))


def missing_words(claims: Claims, target: Target) -> list[str]:
    """The words that qualify the target's result, and that the answer lacks."""
    if not (required := target.qualifiers.required):
        return []
    rises = any(claims.context(statement).direction > 0 for statement in claims.statements)
    text = claims.reading.text
    missing = Vocabulary(text, strict=True).unknown(without_direction(required, rises))
    return [word for word in missing if word.isascii() or word not in text]


def is_written_as_key(result: Statement, target: Target) -> bool:
    """Whatever form the question demands, the target has it. A unit may be left out."""
    given, wanted = result.amount.notation, target.amount.notation
    if given.measure != wanted.measure and PLAIN not in (given.measure, wanted.measure):
        return False
    return _NOT_NUMBER.sub("", squeezed(given.text)) == _NOT_NUMBER.sub("", squeezed(wanted.text))


_UNSOLVED = re.compile(r"\W*(?:\d+ ?[a-z](?: ?[-+] ?\d+)?|[a-z] ?[-+*/^] ?\{?\d+\}?) ?= *")
_NEXT_NUMBERS = re.compile(rf"\((?![^()]*\))|{listed('reason')}|\b(?:over|than)\b(?= *$)")
"""From here on, words are about the number that follows."""
# A letter that does not touch the number is an unknown, as in "the value of x is 2".
_UNKNOWN_BEFORE = re.compile(r"(?<![a-z'])[a-z](?= +[a-z→]| *≈)")
_UNKNOWN_AFTER = re.compile(r"(?<=[a-z]{2}) +[a-z]\b")
_ALTERNATIVE = re.compile(listed("alternative"))
_ENDLESS = re.compile(r"^ ?(?:\.{2,}|…+)")
_NOT_NUMBER = re.compile(rf"[a-zA-Z{HAN}$£€¥%°]+(?:\^?[23](?![\d.]))?|/(?=[a-z{HAN}])")
_MODIFIER_BEFORE = re.compile(rf"{listed('modifiers')}(?: of| the)* ?$")
_MODIFIER_AFTER = re.compile(rf" ?({listed('modifiers')})(?![{HAN}]{{3}})")
_ATTACHED = re.compile(r"[a-z!]+|\.{2,}|…")
_SYMBOL = re.compile(rf" ?([^\W\d_{HAN}]{{1,3}})\b")
_JOINT = re.compile(rf" ?(?!{listed('between_numbers')})(?:and(?: an?)?|[a-z]{{1,2}}|[{HAN}])? ?")


def _before(lead: str, result: Statement, target: Target, *, right: bool) -> str:
    """Working shows what a wrong number is, or one in a story, whatever it is called."""
    if not target.in_order:
        lead = _ALTERNATIVE.split(lead)[-1]
    if result.steps:
        words = name_in(lead) if right and target.qualifiers.named else ""
    else:
        words = f"{name_in(lead)} {lead.rpartition('=')[2]}" if "=" in lead else lead
    return _UNKNOWN_BEFORE.sub(" ", words)


def _after(claims: Claims, tail: str, result: Statement, target: Target) -> str:
    """The rest of the result's clause, and the answer's last words."""
    text, last = claims.reading.text, claims.reading.statements[-1]
    if result is not last or claims.shared:
        tail = _NEXT_NUMBERS.split(CLAUSE_END.split(tail, 1)[0], 1)[0]
    if not target.in_order:
        tail = _ALTERNATIVE.split(tail)[0]
    if result is not last and not claims.shared:
        tail += " " + text[last.end :]
    return _UNKNOWN_AFTER.sub(" ", tail)


def _may_be_misread(claims: Claims, result: Statement, target: Target) -> bool:
    """A lone sum may be a notation, as `5-7` is, and surds are not compared exactly."""
    if "sum" not in (result.amount.notation.form, target.amount.notation.form):
        return False
    notation = result.amount.notation
    lone = notation.form == "sum" and "=" not in claims.reading.text and "π" not in notation.text
    return lone or math.isclose(result.amount.face, target.amount.face, rel_tol=0.01)


def _touching(claims: Claims, result: Statement, target: Target, lead: str, tail: str) -> list[str]:
    """What may be a part of the number itself, even if the question uses the word."""
    reading, expected, found = claims.reading, target.qualifiers, []
    if (before := _MODIFIER_BEFORE.search(lead)) and before[0].strip() not in expected.lead:
        found.append(before[0].strip())
    if after := _MODIFIER_AFTER.match(tail):
        asked = claims.asked.request if after[1].isascii() else ""
        found += [] if after[1] in f"{expected.tail} {asked}" else [after[1]]
    elif reading.text[result.end - 1].isdigit() and (attached := _ATTACHED.match(tail)):
        found += [] if expected.tail.lstrip().startswith(attached[0]) else [attached[0]]
    if word := _SYMBOL.match(tail):
        start, end = reading.cleaned.span(result.end + word.start(1), result.end + word.end(1))
        written, wanted = claims.original[start:end], expected.next_word
        if written != wanted and written.lower() == wanted.lower():
            found.append(written)  # The zW of the target is not ZW.
    for first, second in pairwise(reading.statements):
        if (first is result or second is result) and _run_together(claims, first, second):
            found.append(reading.text[first.amount.start : second.end])
    return found


def _run_together(claims: Claims, first: Statement, second: Statement) -> bool:
    """As in `3块5` and `2 and 1/2`, which may each be one number."""
    gap = claims.between(first, second)
    if second.steps or claims.reading.text[second.start] == "(" or not _JOINT.fullmatch(gap):
        return False
    if claims.several and gap:
        return second.amount.notation.form == "fraction" and not first.steps
    return True


def _has_stray_unit(claims: Claims, result: Statement, target: Target, *, right: bool) -> bool:
    """A unit or a scale that the target has nothing to compare with."""
    given, wanted = result.amount.notation.measure, target.amount.notation.measure
    if given in (wanted, PLAIN):
        return False
    if wanted.unit:
        return bool(given.unit) and not right and _may_convert(result.amount, target.amount)
    everyday = given.unit is None or given.unit.kind in (*MONEY, "count")
    if target.qualifiers.required or (target.qualifiers.next_word and not everyday):
        return right or not result.steps
    if given.unit is None or everyday or (result.amount.face != target.amount.face and right):
        return False
    earlier = (a for a in claims.reading.amounts if a.end <= result.amount.start)
    met = claims.asked.units | {amount.notation.measure.unit for amount in earlier}
    expected = given.unit.size == 1 or any(_is_power_of(given.unit, u) for u in met if u)
    return not expected and (right or not result.steps)


def _may_convert(given: Amount, wanted: Amount) -> bool:
    """Between kinds that no factor joins, such as currencies, or degrees and radians."""
    kinds = {unit.kind for amount in (given, wanted) if (unit := amount.notation.measure.unit)}
    if given.face == wanted.face or len(kinds) == 1:
        return given.notation.text == wanted.notation.text.lower()  # Typed in haste.
    return kinds <= {*MONEY, "kilogram", "fen"} or kinds == {"degree", "radian"}


def _is_power_of(unit: Unit, root: Unit) -> bool:
    return unit == root or any(unit == Unit(f"{root.kind}^{n}", root.size**n) for n in (2, 3))
