"""Read a key, and take it only if all of it is understood and it is algebra."""

import re
from dataclasses import replace

from fewmark_worker.checks.algebra.check import AlgebraCheck, find, other_readings
from fewmark_worker.checks.algebra.compare.values import value
from fewmark_worker.checks.algebra.kinds.base import Match
from fewmark_worker.checks.algebra.question import Question, read_question
from fewmark_worker.checks.algebra.reading.lines import parse
from fewmark_worker.checks.algebra.reading.notation import WORDS, Notation, any_of, plain
from fewmark_worker.checks.algebra.scope import has_form, is_algebra, is_lookalike, is_number
from fewmark_worker.checks.algebra.targets import targets
from fewmark_worker.checks.algebra.tree import Op, TooLargeError, unknowns, walk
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
    check = _read(key, question)
    if check is None:
        return None
    if is_number(check):
        return check if has_form(check) and not check.notation.unit else None
    return check if is_algebra(check) else None


def read_number(key: str, question: str) -> Check | None:
    """A check for a key that is one number, such as `5` or `x = 5`, and answers in algebra."""
    check = _read(key, question)
    if check is None or not is_number(check) or check.notation.unit:
        return None
    return None if "precision" in check.question.cues else check


def _read(key: str, question_text: str) -> AlgebraCheck | None:
    question = read_question(question_text)
    context = plain(f"{question_text} {key}").lower()
    # In a key, `1,500` is a number unless other commas part values.
    several = bool(re.search(r"[(\[{][^)\]}]*,", plain(key)))
    notation = Notation(None, context, _unit(key, question), several)
    try:
        parsed = parse(key, notation)
        if parsed.unread or not parsed.statements or is_lookalike(key, question):
            return None
        found = targets(parsed.statements, question)
        readings = [parse(key, notation, flip) for flip in other_readings(parsed.ambiguities)]
    except TooLargeError:
        return None
    own = find(found, parsed, replace(question, forms=()))
    if own is None or own.match is not Match.RIGHT or not all(true for _, true in own.working):
        return None
    if any(value(node) is None and not unknowns(node) for node in found[0].values):
        return None
    symbols = {p.text for s in parsed.statements for p in walk(s.node) if p.op is Op.SYMBOL}
    letters = question.letters | symbols | {name[0] for name in symbols}
    several = found[0].kind in ("set", "list", "coordinates", "interval") or (
        found[0].kind == "solutions" and len(found[0].values) > 1
    )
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


def _unit(key: str, question: Question) -> str:
    """A pattern for the unit on which the key ends, however its power is typed."""
    match = _UNIT.search(re.sub(r"\\(?:text|mathrm) *\{[ ~]*|\\,", " ", plain(key)))
    if match is None or (match["short"] in question.letters and "algebra" in question.cues):
        return ""
    power = _POWERS[(match["power"] or "").replace("²", "2").replace("³", "3")]
    return rf" *{re.escape(match['long'] or match['short'])}(?![A-Za-z/]){power}"
