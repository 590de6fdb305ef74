"""Read a key, and take it only if all of it is understood and it is algebra."""

import re
from contextlib import suppress
from functools import lru_cache

from fewmark_worker.checks.algebra.check import AlgebraCheck, find, other_readings
from fewmark_worker.checks.algebra.compare.values import value
from fewmark_worker.checks.algebra.kinds.base import Match
from fewmark_worker.checks.algebra.question import read_question
from fewmark_worker.checks.algebra.reading.lines import MAX_CHARACTERS, parse
from fewmark_worker.checks.algebra.reading.notation import WORDS, Notation, any_of, plain
from fewmark_worker.checks.algebra.scope import has_form, is_algebra, is_lookalike, is_number
from fewmark_worker.checks.algebra.targets import targets
from fewmark_worker.checks.algebra.tree import Op, unknowns, walk
from fewmark_worker.checks.base import Check

_UNIT = re.compile(
    rf"""(?:(?P<long>(?<![A-Za-z])(?:{any_of(WORDS["units"])})|[平立]方\w{{1,2}})
    |(?<=[0-9)}}π]\ )(?P<short>(?:{any_of(WORDS["short_units"])})(?:/[sh])?))
    \}}?(?:\^?\{{?(?P<power>[23²³])\}}?)?[\ $.。]*$""",
    re.VERBOSE,
)
_POWERS = {
    "2": r" ?(?:²|\^?\{?2\}?|squared)",
    "3": r" ?(?:³|\^?\{?3\}?|cubed)",
    "": r"(?![²³^0-9])",
}


def read(key: str, question: str) -> Check | None:
    """A check for a key that is algebra, or a number whose form the question demands."""
    with suppress(OverflowError):
        if check := _read(key, question):
            is_ours = has_form(check) if is_number(check) else is_algebra(check)
            return check if is_ours else None
    return None


def read_number(key: str, question: str) -> AlgebraCheck | None:
    """A check for a key that is one number, such as `5` or `x = 5`, and answers in algebra."""
    with suppress(OverflowError):
        check = _read(key, question)
        if check and is_number(check) and not check.notation.unit:
            return None if "precision" in check.question.cues else check
    return None


@lru_cache(maxsize=64)
def _read(key: str, question_text: str) -> AlgebraCheck | None:
    if len(key) > MAX_CHARACTERS:
        return None
    # In a key, `1,500` is one number unless it stands in brackets.
    has_pair = bool(re.search(r"[(\[{][^)\]}]*,", plain(key)))
    context = plain(f"{question_text} {key}").lower()
    notation = Notation(None, context, _unit(key, question_text), several=has_pair)
    parsed = parse(key, notation)
    if parsed.unread or not parsed.statements:
        return None
    if is_lookalike(key, question := read_question(question_text)):
        return None
    found = targets(parsed.statements, question)
    # All of a key is understood when, as an answer to itself, it is right and its working is true.
    own = find(found, parsed, question)
    if own is None or own.match is not Match.RIGHT or not all(true for _, true in own.working):
        return None
    target = found[0]
    if any(value(node) is None and not unknowns(node) for node in target.values):
        return None
    symbols = {p.text for s in parsed.statements for p in walk(s.node) if p.op is Op.SYMBOL}
    letters = question.letters | symbols | {name[0] for name in symbols}
    several = target.kind == "interval" or (len(target.values) > 1 and target.kind != "inequality")
    readings = [parse(key, notation, flip) for flip in other_readings(parsed.ambiguities)]
    start, end = own.span
    return AlgebraCheck(
        expected=key[start:].strip(" .。$") if parsed.has_unit else key[start:end],
        targets=found,
        question=question,
        notation=notation._replace(letters=letters, several=several),
        key_ambiguities=parsed.ambiguities,
        other_targets=tuple(
            targets(other.statements, question)
            for other in readings
            if other.statements and not other.unread
        ),
    )


def _unit(key: str, question_text: str) -> str:
    """A pattern for the unit on which the key ends, however its power is typed."""
    match = _UNIT.search(re.sub(r"\\(?:text|mathrm) *\{[ ~]*|\\,", " ", plain(key)))
    if match is None:
        return ""
    question = read_question(question_text)
    if match["short"] in question.letters and "algebra" in question.cues:
        return ""
    power = _POWERS[(match["power"] or "").replace("²", "2").replace("³", "3")]
    return rf" *{re.escape(match['long'] or match['short'])}(?![A-Za-z/]){power}"
