"""Find what stands beside an answer's result, and might change its mark.

Nothing is passed over for being unknown. A word or symbol must be listed as harmless, or be one
that the question or the reference uses.
"""

import math
import re
from itertools import pairwise

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.asking import squeezed
from fewmark_worker.arithmetic.claims import Claims
from fewmark_worker.arithmetic.context import CLAUSE_END
from fewmark_worker.arithmetic.keys import Key
from fewmark_worker.arithmetic.lexicon import listed
from fewmark_worker.arithmetic.reading import Statement
from fewmark_worker.arithmetic.units import MONEY, PLAIN, Unit, other_meanings
from fewmark_worker.arithmetic.vocabulary import Vocabulary, without_direction, without_formula


def unread_beside(claims: Claims, result: Statement, key: Key, *, right: bool) -> list[str]:
    """`right` says whether the result, as it was read, is the key's."""
    reading, text, known = claims.reading, claims.reading.text, claims.vocabulary
    lead = CLAUSE_END.split(text[result.lead : result.start].rstrip())[-1]
    tail = text[result.end : result.tail]
    if key.rounded:
        tail = _ENDLESS.sub("", tail)
    found = _touching(claims, result, key, lead, tail) + _unit(claims, result, key, right=right)
    if result.tail < len(text) or claims.shared:
        tail = _NEXT_NUMBERS.split(CLAUSE_END.split(tail, 1)[0], 1)[0]
    if not claims.shared and reading.statements[-1] is not result:
        tail += " " + text[reading.statements[-1].end :]
    if right and not result.steps and _UNSOLVED.fullmatch(lead):
        found.append(lead.strip())
    # Working shows what a wrong number is, or one in a story, whatever it is called.
    evident = result.steps and not (right and key.wording.named)
    if not key.in_order:
        lead, tail = (_ALTERNATIVE.split(lead)[-1], _ALTERNATIVE.split(tail)[0])
    label = "" if evident else without_formula(lead)
    after_formula = lead.rpartition("=")[2] if "=" in lead and not result.steps else ""
    words = (
        f"{_UNKNOWN_BEFORE.sub(' ', f'{label} {after_formula}')} {_UNKNOWN_AFTER.sub(' ', tail)}"
    )
    if not right and _may_be_misread(claims, result, key):
        found.append(result.amount.notation.text)
    words = without_direction(words, -1 if key.amount.face < 0 else key.direction)
    if key.amount.face < 0:
        words = without_direction(words, 1)
    if right and not found and Vocabulary(words).unknown(key.wording.own_name):
        known = claims.vocabulary_of_key  # 递延所得税资产, where the key has 递延所得税负债.
    return list(dict.fromkeys(found + known.unknown(words)))


def missing_words(claims: Claims, key: Key) -> list[str]:
    """The words that qualify the key's result, and that the answer lacks."""
    if not (required := key.wording.required):
        return []
    rises = any(claims.context(statement).direction > 0 for statement in claims.statements)
    text = claims.reading.text
    missing = Vocabulary(text, strict=True).unknown(without_direction(required, rises))
    return [word for word in missing if word.isascii() or word not in text]


def is_written_as_key(result: Statement, key: Key) -> bool:
    """Whatever form the question demands, the key has it. A unit may be left out."""
    given, wanted = result.amount.notation, key.amount.notation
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
_MODIFIER_AFTER = re.compile(rf" ?{listed('modifiers')}(?![{HAN}]{{3}})")
_ATTACHED = re.compile(r"[a-z!]+|\.{2,}|…")
_WORD = re.compile(rf" ?([^\W\d_{HAN}]+)")
_JOINT = re.compile(rf" ?(?!{listed('between_numbers')})(?:and(?: an?)?|[a-z]{{1,2}}|[{HAN}])? ?")


def _may_be_misread(claims: Claims, result: Statement, key: Key) -> bool:
    """A lone sum may be a notation, as `5-7` is, and surds are not compared exactly."""
    if "sum" not in (result.amount.notation.form, key.amount.notation.form):
        return False
    notation = result.amount.notation
    lone = notation.form == "sum" and "=" not in claims.reading.text and "π" not in notation.text
    return lone or math.isclose(result.amount.face, key.amount.face, rel_tol=0.01)


def _touching(claims: Claims, result: Statement, key: Key, lead: str, tail: str) -> list[str]:
    """What may be a part of the number itself, even if the question uses the word."""
    reading, wording = claims.reading, key.wording
    found = []
    if (before := _MODIFIER_BEFORE.search(lead)) and before[0].strip() not in wording.lead:
        found.append(before[0].strip())
    after = _MODIFIER_AFTER.match(tail)
    asked = claims.asked.request if after and after[0].isascii() else ""
    if reading.text[result.end - 1].isdigit():
        after = after or _ATTACHED.match(tail)
    if after and not re.search(
        rf"(?<![a-z]){re.escape(after[0].strip())}", f"{wording.tail} {asked}"
    ):
        found.append(after[0].strip())
    if wording.symbol and (word := _WORD.match(tail)):
        start, end = reading.cleaned.span(result.end + word.start(1), result.end + word.end(1))
        written = claims.original[start:end]
        if written != wording.symbol and len(written) <= _LONGEST_SYMBOL:
            found.append(written)  # The mW of the key is not MW.
    for first, second in pairwise(reading.statements):
        if (first is result or second is result) and _run_together(claims, first, second):
            found.append(reading.text[first.amount.start : second.end])
    return found


_LONGEST_SYMBOL = 3


def _run_together(claims: Claims, first: Statement, second: Statement) -> bool:
    """As in `3块5` and `2 and 1/2`, which may each be one number."""
    gap = claims.between(first, second)
    if second.steps or claims.reading.text[second.start] == "(" or not _JOINT.fullmatch(gap):
        return False
    if claims.several and gap:
        return second.amount.notation.form == "fraction" and not first.steps
    return True


def _unit(claims: Claims, result: Statement, key: Key, *, right: bool) -> list[str]:
    """A unit or a scale that the key has nothing to compare with."""
    notation, wanted = result.amount.notation, key.amount.notation.measure
    given, unit = notation.measure, notation.measure.unit
    if given in (wanted, PLAIN):
        return []
    if unit and wanted.unit:
        return [notation.text] if not right and _may_convert(result, key) else []
    if not wanted.unit and (key.wording.symbol or key.wording.required):
        return [notation.text]
    if (
        unit is None
        or unit.kind in (*MONEY, "count")
        or (right and other_meanings(given) and result.amount.face != key.amount.face)
    ):
        return []
    used = {a.notation.measure.unit for a in claims.reading.amounts if a.end <= result.amount.start}
    expected = unit.size == 1 or any(_is_power_of(unit, u) for u in claims.asked.units | used if u)
    return [] if expected or (not right and result.steps) else [notation.text]


def _may_convert(result: Statement, key: Key) -> bool:
    """Between kinds that no factor joins, such as currencies, or degrees and radians."""
    kinds = {
        a.notation.measure.unit.kind for a in (result.amount, key.amount) if a.notation.measure.unit
    }
    if result.amount.face == key.amount.face or len(kinds) == 1:
        same_letters = result.amount.notation.text == key.amount.notation.text.lower()
        return same_letters  # mpa may be MPa, typed in haste.
    return kinds <= {*MONEY, "kilogram", "fen"} or kinds == {"degree", "radian"}


def _is_power_of(unit: Unit, root: Unit) -> bool:
    return unit == root or any(unit == Unit(f"{root.kind}^{n}", root.size**n) for n in (2, 3))
