"""Find what stands beside an answer's result, and might change its mark.

Nothing is passed over for being unknown. A word or symbol must be listed as harmless, or be one
that the question or the reference uses.
"""

import math
import re
from itertools import pairwise

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts.expressions import Amount
from fewmark_worker.arithmetic.amounts.unit_names import TEMPERATURES
from fewmark_worker.arithmetic.amounts.units import MONEY, PLAIN, Unit, suffix_at
from fewmark_worker.arithmetic.journal.lines import SIDE
from fewmark_worker.arithmetic.judge.claims import Claims
from fewmark_worker.arithmetic.judge.other_quantity import signs_of_another
from fewmark_worker.arithmetic.read.context import CLAUSE_END, has
from fewmark_worker.arithmetic.read.statements import Statement
from fewmark_worker.arithmetic.read.vocabulary import Vocabulary, name_in, without_direction
from fewmark_worker.arithmetic.reference.question import ParsedQuestion, squeezed
from fewmark_worker.arithmetic.reference.targets import Target
from fewmark_worker.arithmetic.word_lists import listed, phrases, terms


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
    if right:
        found += signs_of_another(claims, result, target, lead)
    before = _before(claims, lead, result, target, right=right)
    words = f"{before} {_after(claims, tail, result, target)}"
    signed = target.amount.face < 0 or not right
    words = without_direction(words, *((-1, 1) if signed else (target.direction,)))
    found += (
        _unvouched(claims, words, result, target) if right else claims.vocabulary.unknown(words)
    )
    return list(dict.fromkeys(found))


def missing_words(claims: Claims, target: Target) -> list[str]:
    """The words that qualify the target, and that the answer lacks."""
    if not (required := target.qualifiers.required):
        return []
    text = claims.reading.text
    directions = {
        -1 if _is_negative(s.amount) else claims.context(s).direction for s in claims.statements
    }
    missing = Vocabulary(text, leniency="grammar").unknown(without_direction(required, *directions))
    return [word for word in missing if word.isascii() or word not in text]


def is_written_as_key(result: Statement, target: Target) -> bool:
    """Whatever form the question demands, the target has it. A unit may be left out."""
    given, wanted = result.amount.notation, target.amount.notation
    units = {notation.measure.unit for notation in (given, wanted)} - {None}
    if len(units) > 1 or given.measure.scale != wanted.measure.scale:
        return False
    if given.measure.rate != wanted.measure.rate and PLAIN not in (given.measure, wanted.measure):
        return False
    if given.form != wanted.form or result.amount.face != target.amount.face:
        return False
    if given.form == "digits":
        return given.place == wanted.place
    return _DIGITS.findall(given.text) == _DIGITS.findall(wanted.text)


def is_plainly_inexact(claims: Claims, result: Statement) -> bool:
    """The answer is the number and a word that rules it out, as `30多个` and `not 30` are."""
    text, asked = claims.reading.text, claims.asked.cleaned
    around = f"{text[: result.start]} {text[result.end :]}"
    words = _INEXACT.findall(around)
    if (
        len(words) != 1
        or result.steps
        or words[0] in asked.replace("多少", "")
        or has("loose", asked)
    ):
        return False
    rest = _INEXACT.sub("", around).strip(" .。")
    return rest == suffix_at(rest, 0)


def names_another(claims: Claims, target: Target) -> bool:
    """For what was to be named, it has nothing, or another of the question's options."""
    words = _WORKING.sub(" ", claims.reading.text)
    for statement in claims.statements:
        words = words.replace(_WORKING.sub(" ", statement.amount.notation.text).strip() or " ", " ")
    others = target.qualifiers.vocabulary.unknown(words)
    if not others:
        affirmed = _NEGATED.search(target.qualifiers.required) and not _NEGATED.search(words)
        return bool(affirmed) or not Vocabulary(leniency="grammar").unknown(words)
    return not Vocabulary(claims.asked.cleaned).unknown(words) and has(
        "options", claims.asked.request
    )


_UNSOLVED = re.compile(r"\W*(?:\d+ ?[a-z](?: ?[-+] ?\d+)?|[a-zα-ω] ?[-+*/^] ?\{?\d+\}?) ?= *")
_NEXT_NUMBERS = re.compile(rf"\((?![^()]*\))|{listed('reason')}|\b(?:over|than)\b(?= *$)")
"""From here on, words are about the number that follows."""
# A letter that does not touch the number is an unknown, as in "the value of x is 2".
_UNKNOWN_BEFORE = re.compile(r"(?<![a-z'])[a-z](?= +[a-z→]| *≈)")
_UNKNOWN_AFTER = re.compile(r"(?<=[a-z]{2}) +[a-z]\b")
_NAME = re.compile(r"(?:.*[→ ])?([a-zα-ω]{1,3}) *")
_PER = re.compile(r"/| (?:per|an?|each|every) |(?=每)")
_NEGATED = re.compile(rf"(?:[不非未无]|\bnon-?)([{HAN}]{{2}}|[a-z]{{4,}})")
_ASKING = " ".join(phrases("asks_quantity"))
_POINTS = re.compile("point|百分点")
_FUNCTION = re.compile(r"\b([a-z])\([^()]+\) ?= *$")
_YEARS = range(1900, 2100)
_COUNT = Unit("count", 1)
_ENDLESS = re.compile(r"^ ?(?:\.{2,}|…+)")
_DIGITS = re.compile(r"\d+")
_INEXACT = re.compile(listed("inexact"))
_WORKING = re.compile(r"[-+*/÷=\d.()]+|(?<=\d)x(?=\d)")
_MODIFIER_BEFORE = re.compile(rf"{listed('modifiers')}(?: of| the)* ?$")
_MODIFIER_AFTER = re.compile(rf" ?({listed('modifiers')})(?![{HAN}]{{3}})")
_ATTACHED = re.compile(r"[a-z!]+|\.{2,}|…")
_SYMBOL = re.compile(rf" ?([^\W\d_{HAN}]{{1,3}})\b")
_JOINT = re.compile(rf" ?(?:and(?: an?)?|[a-z]{{1,2}}|[{HAN}])? ?")


def _unvouched(claims: Claims, words: str, result: Statement, target: Target) -> list[str]:
    """Beside a right number, a word from the question's data may name another quantity.

    It cannot at the end of the working, or where the answer has every word for what was asked.
    """
    asked, expected, notation = claims.asked, target.qualifiers, result.amount.notation
    found = _renamed(claims, words, result, target)
    if notation.measure.per and not (target.amount.notation.measure.per or expected.story):
        found += expected.vocabulary.unknown(_PER.split(notation.text, 1)[-1])
    if not (unknown := expected.vocabulary.unknown(words)):
        return found
    derived = result.steps or (result.chain.named and claims.reading.text.count("=") > 1)
    evident = derived and (expected.story or not terms(expected.lead + expected.tail))
    wanted = f"{asked.focus} {name_in(expected.lead)}"
    if not asked.demands.naming and (evident or not Vocabulary(words, _ASKING).unknown(wanted)):
        unknown = claims.vocabulary.unknown(words)
    return found + unknown


def _renamed(claims: Claims, words: str, result: Statement, target: Target) -> list[str]:
    """Names made of the expected words that are yet others: 含税 for 不含税, P(B|A) for P(A|B)."""
    expected = f"{claims.asked.request} {target.qualifiers.lead}"
    negated = [] if _NEGATED.search(words) else _NEGATED.findall(expected)
    found = [word for word in negated if word in words]
    if function := _FUNCTION.search(claims.reading.text, max(0, result.start - 40), result.start):
        asked_for = (
            f"{function[1]}(" in expected and "=" not in claims.reading.text[: function.start()]
        )
        if asked_for and squeezed(function[0]).rstrip("=") not in squeezed(expected):
            found.append(function[0].rstrip("= "))
    counters = {
        a.notation.text[-1]
        for a in (result.amount, target.amount)
        if a.notation.measure.unit == _COUNT
    }
    return found + ([result.amount.notation.text] if len(counters - {"个", "s", "t"}) > 1 else [])


def _before(claims: Claims, lead: str, result: Statement, target: Target, *, right: bool) -> str:
    """Working shows what a number is, whatever it is called, unless the name is asked for too."""
    named = claims.asked.demands.naming or terms(name_in(target.qualifiers.lead))
    if result.steps and not (right and named and not target.qualifiers.story):
        return ""
    if "=" not in lead:
        return _UNKNOWN_BEFORE.sub(" ", lead)
    name, _, formula = lead.partition("=")
    if symbol := _NAME.fullmatch(name):
        defined = result.steps or claims.reading.text.count("=") > 1
        stands = defined or not right or _may_stand_for(symbol[1], claims, target)
        name = "" if stands else symbol[1]
    else:
        name = _UNKNOWN_BEFORE.sub(" ", name_in(lead))
    return name if result.steps else f"{name} {formula.rpartition('=')[2]}"


def _may_stand_for(symbol: str, claims: Claims, target: Target) -> bool:
    """The unknown, the reference's own symbol, or the initials of what is asked for."""
    initials = "".join(word[0] for word in claims.asked.focus.split() if terms(word))
    own = re.findall("[a-zα-ω]+", f"{claims.asked.focus} {target.qualifiers.lead}")
    return symbol in ("x", *own) or symbol in initials


def _after(claims: Claims, tail: str, result: Statement, target: Target) -> str:
    """The rest of the result's clause, and the answer's last words."""
    text, last = claims.reading.text, claims.reading.statements[-1]
    if result is not last or claims.shared:
        tail = _NEXT_NUMBERS.split(CLAUSE_END.split(tail, 1)[0], 1)[0]
        tail = SIDE.split(tail, 1)[0] if claims.shared and claims.posted else tail
    if result is not last and not claims.shared:
        tail += " " + text[last.end :]
    return _UNKNOWN_AFTER.sub(" ", tail)


def _is_negative(amount: Amount) -> bool:
    return amount.face < 0 or amount.notation.form == "bracketed"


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
    if before := _MODIFIER_BEFORE.search(lead):
        word_before = before[0].strip()
        asked_so = re.search(
            f"{word_before}(?:几|多少)", claims.asked.request
        )  # 多12棵, for 多几棵.
        found += [] if asked_so or word_before in expected.lead else [word_before]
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
    labelled = second.amount.notation.measure != PLAIN or claims.context(second).after
    loosely = labelled or first.steps or second.amount.face in _YEARS
    if loosely and has("between_numbers", gap):
        return False
    if claims.several and gap:
        return second.amount.notation.form == "fraction" and not first.steps
    return True


def _has_stray_unit(claims: Claims, result: Statement, target: Target, *, right: bool) -> bool:
    """A unit or a scale that the target has nothing to compare with."""
    given, wanted = result.amount.notation.measure, target.amount.notation.measure
    asked, next_word = claims.asked, target.qualifiers.next_word
    if given == wanted and given.rate > 1:
        points = [bool(_POINTS.search(a.notation.text)) for a in (result.amount, target.amount)]
        return right and points == [False, True]
    if given in (wanted, PLAIN):
        # The reference's `7 hundredths` may be the answer's 0.07.
        unknown = next_word and next_word.lower() not in f"{asked.cleaned} {claims.reading.text}"
        return bool(unknown and not right)
    if wanted.unit:
        return _may_convert(result.amount, target.amount, asked, right=right)
    everyday = given.unit is None or given.unit.kind in (*MONEY, "count")
    if target.qualifiers.required or (next_word and not everyday):
        return right or not result.steps
    if given.unit is None or given.unit.kind == "count" or (result.steps and not right):
        return False
    if given.unit.kind in MONEY:
        # A question with numbers and no money in it has no answer in money.
        return right and bool(asked.givens) and not (result.steps or asked.money)
    if right and result.amount.face != target.amount.face:
        return False  # It was converted to the unit that the question names.
    earlier = (a for a in claims.reading.amounts if a.end <= result.amount.start)
    met = asked.units | {amount.notation.measure.unit for amount in earlier}
    derived = given.unit.size == 1 and "=" in claims.reading.text
    return not (derived or any(_is_power_of(given.unit, unit) for unit in met if unit))


def _may_convert(given: Amount, wanted: Amount, asked: ParsedQuestion, *, right: bool) -> bool:
    """Between kinds that no factor joins: currencies, angles, and changes of temperature."""
    measures = given.notation.measure, wanted.notation.measure
    kinds = {measure.unit.kind for measure in measures if measure.unit}
    if len(kinds) == 2 and kinds < TEMPERATURES.keys():
        return any(has(name, asked.cleaned) for name in ("up", "down", "changing"))
    if right:
        return False
    if given.face == wanted.face:
        hasty = given.notation.text == wanted.notation.text.lower()
        unlike = not measures[0].unit or (len(kinds) == 2 and len(kinds & MONEY) == 1)
        return hasty or unlike or given.notation.text.endswith("度")
    return len(kinds) == 2 and (
        kinds <= {*MONEY, "kilogram", "fen"} or kinds == {"degree", "radian"}
    )


def _is_power_of(unit: Unit, root: Unit) -> bool:
    return unit == root or any(unit == Unit(f"{root.kind}^{n}", root.size**n) for n in (2, 3))
