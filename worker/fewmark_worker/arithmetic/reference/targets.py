"""What a reference requires: its results, the working behind them, and whether that is all."""

import re

from msgspec import Struct
from msgspec.structs import replace

from fewmark_shared.records import Point, Tolerance
from fewmark_worker.arithmetic.amounts.expressions import (
    Amount,
    Operation,
    decimal,
    operands,
    operations,
    show,
)
from fewmark_worker.arithmetic.amounts.units import Number, divide, magnitude
from fewmark_worker.arithmetic.read.context import CLAUSE_END, Cues, cues_of, has, opens_a_check
from fewmark_worker.arithmetic.read.statements import ParsedText, Statement, read
from fewmark_worker.arithmetic.read.steps import stated
from fewmark_worker.arithmetic.reference.qualifiers import (
    Qualifiers,
    is_worked,
    qualifiers_of,
    unread_in_key,
)
from fewmark_worker.arithmetic.reference.question import ParsedQuestion, thing_counted
from fewmark_worker.arithmetic.word_lists import listed, phrases, terms


class Target(Struct, frozen=True, eq=False):
    """One result that an answer must give."""

    amount: Amount
    shown: str
    working: str
    """The step that gives it, or the result alone."""
    rounded: bool
    exact: Number | None
    """What it was rounded from, if the working shows that."""
    direction: int
    label: frozenset[str]
    thing: str
    known: frozenset[Number]
    """The sizes of the numbers in the question, and of those on the way to this result."""
    intermediates: tuple[tuple[Number, str], ...]
    worked: bool
    algebraic: bool
    """The reference's working has algebra, so the rules cannot tell what part an answer earns."""
    at_face: frozenset[Number]
    """The operands of that step, if they are in the result's scale: the 600 of `600×1% = 6万元`."""
    in_order: bool
    """False for the roots in "2 or 3"."""
    tolerance: Tolerance | None
    qualifiers: Qualifiers
    place: int
    """How many of the question's results come before it."""


class Solution(Struct, frozen=True):
    """If `prose`, words carry the substance, and the targets serve only the signals."""

    targets: tuple[Target, ...]
    prose: bool
    unread: tuple[str, ...] = ()
    """What the rules could not account for, so that they do not decide either."""


def solution_of(reference: str, point: Point, asked: ParsedQuestion, place: int) -> Solution:
    reference = MARKS.sub("", reference)
    reading = read(reference)
    results = _results(reading, asked)
    targets = tuple(_target(reference, r, point, asked, place + i) for i, r in enumerate(results))
    if not results or _is_prose(reading, results, asked):
        return Solution(targets, prose=True)
    unread = tuple(dict.fromkeys(unread_in_key(reading, results, asked)))
    return Solution(targets, bool(unread), unread)


MARKS = re.compile(
    r"[(（\[【] ?\d+(?:\.\d+)? ?(?:marks?|points?|pts?|分) ?[)）\]】]", re.IGNORECASE
)
_RANGE = re.compile(rf" ?{listed('range')} ?")
_SENTENCE_END = re.compile(r"[;。!?\n]|\.(?!\d)")
_EMPTY = terms(" ".join(phrases("down", "up", "copulas", "each", "equals", "prepositions")))
_MOST_RESULTS = 20
_LONGEST_NAME = 3


def _results(reading: ParsedText, asked: ParsedQuestion) -> list[Statement]:
    """The last result, and the earlier ones that lead nowhere where several are wanted."""
    statements = _without_support(reading, asked)
    firm = [s for s in statements if _is_firm(reading, s, asked)] or statements[-1:]
    if not firm:
        return []
    terse = len(terms(reading.text)) <= 7 * len(firm) and len(asked.givens) < 2
    worked = is_worked(reading)
    if worked and not (asked.several or terse or any(_is_root(reading, s) for s in firm[-2:])):
        return firm[-1:]
    results: list[Statement] = []
    for statement in reversed(firm):
        size = magnitude(statement.amount.face)
        used = any(magnitude(a.face) == size and a.start >= statement.end for a in reading.amounts)
        same = any(statement.amount.full == other.amount.full for other in results)
        context = cues_of(reading, statement)
        put_forward = asked.several and context.linked and size not in asked.givens
        premise = worked and not (statement.steps or put_forward or _is_root(reading, statement))
        if not results or not (used or same or premise or context.algebraic):
            results.insert(0, statement)
        if len(results) == _MOST_RESULTS:
            break
    return results


def _is_root(reading: ParsedText, statement: Statement) -> bool:
    """The 2 of "x = 2 or x = 3"."""
    return has("alternative", reading.text[statement.end : statement.tail][:6])


def _without_support(reading: ParsedText, asked: ParsedQuestion) -> list[Statement]:
    """Leave out a check, and the reason in "12, because 2×12 = 24"."""
    statements = list(reading.statements)
    for index, statement in enumerate(statements[1:], 1):
        gap, claim = reading.text[statement.lead : statement.start], statements[index - 1]
        in_sentence = not _SENTENCE_END.search(reading.text, statement.lead, statements[-1].start)
        supports = in_sentence and has("reason", gap) and _is_firm(reading, claim, asked)
        if opens_a_check(gap) or (
            supports and magnitude(statements[-1].amount.face) in asked.givens
        ):
            return statements[:index]
    return statements


def _is_firm(reading: ParsedText, statement: Statement, asked: ParsedQuestion) -> bool:
    if statement.steps:
        return True
    context, amount = cues_of(reading, statement), statement.amount
    if statement.chain.loose or context.denied or context.bounded or context.passing:
        return False
    if amount.notation.form in ("sum", "words") or magnitude(amount.face) in asked.givens:
        return statement.chain.named or context.announced or not (context.label or reading.steps)
    gap = reading.text[statement.lead : statement.start]
    return not (statement.lead and terms(gap) and not CLAUSE_END.search(gap) and reading.steps)


def _target(
    reference: str, result: Statement, point: Point, asked: ParsedQuestion, place: int
) -> Target:
    reading = read(reference)
    amount, context = _signed(result), cues_of(reading, result)
    source = next(
        (s for s in reversed(reading.statements) if s.steps and s.amount.face == amount.face),
        result,
    )
    exact = _unrounded(source)
    steps = [step for step in reading.steps if step.left.start < max(source.end, result.end)]
    parts = [part for step in steps for part in operations(step.left)]
    ends = {magnitude(x.face) for x in (amount, *(step.left for step in source.steps[-1:]))}
    others = [a for a in reading.amounts if not amount.start <= a.start < amount.end]
    numbers = {magnitude(a.face) for a in others} | {magnitude(part.face) for part in parts}
    inner = {magnitude(a.face) for step in steps for a in operands(step.left)}
    return Target(
        amount=amount,
        shown=_shown(amount, context),
        working=str(source),
        rounded=exact is not None or has("roughly", context.before[-16:]) or "≈" in context.before,
        exact=exact,
        direction=context.direction,
        label=context.label | {term for term in terms(point.name.lower()) if len(term) > 1},
        thing=thing_counted(reading, result),
        known=frozenset(asked.givens | inner | (numbers - ends)),
        intermediates=_intermediates(reading, source, parts, asked.givens | ends),
        worked=bool(source.steps),
        algebraic=any(cues_of(reading, s).algebraic for s in reading.statements),
        at_face=frozenset(
            operand.face
            for step in source.steps[-1:]
            if step.left.face == amount.face
            for operand in operands(step.left)
        ),
        in_order=not has("alternative", reading.text),
        tolerance=point.tolerance,
        qualifiers=qualifiers_of(reference, reading, result, asked),
        place=place,
    )


def _signed(result: Statement) -> Amount:
    """A reference's `(585)` is negative, unless its working says otherwise."""
    amount = result.amount
    positive = result.steps and result.steps[0].left.face > 0
    if amount.notation.form != "bracketed" or amount.face <= 0 or positive:
        return amount
    notation = replace(amount.notation, text=f"({amount.notation.text})", form="digits")
    return replace(amount, face=-amount.face, full=-amount.full, notation=notation)


def _shown(amount: Amount, context: Cues) -> str:
    """With the words that give it its sign, if any do."""
    if not (context.pointed and context.direction < 0):
        return amount.notation.text
    space = " " if (context.before + context.after).isascii() else ""
    return space.join((context.before.strip(), amount.notation.text, context.after)).strip()


def _unrounded(result: Statement) -> Number | None:
    """In the terms of the result as it is written."""
    if all(step.exact for step in result.steps) or not all(step.true for step in result.steps):
        return None
    amount = result.amount
    left = stated(next(step.left for step in result.steps if not step.exact))
    measure = amount.notation.measure
    scaled = (divide(left.face, by) for by in (1, measure.rate, measure.scale))
    return min(
        *scaled, divide(left.full, measure.size), key=lambda value: magnitude(value - amount.face)
    )


def _intermediates(
    reading: ParsedText, source: Statement, parts: list[Operation], others: frozenset[Number]
) -> tuple[tuple[Number, str], ...]:
    earlier = [s.amount for s in reading.statements if s.steps and s.end <= source.start]
    found = {magnitude(amount.face): amount.notation.text for amount in earlier}
    own = [
        part for part in parts if part.start >= source.start and stated(part).notation.form == "sum"
    ]
    found |= {magnitude(part.face): f"{show(part)} = {decimal(part.face, 4)}" for part in own}
    return tuple((size, shown) for size, shown in found.items() if size not in others)


def _is_prose(reading: ParsedText, results: list[Statement], asked: ParsedQuestion) -> bool:
    """Whether a matching number would leave some of the reference's substance unchecked."""
    text, worked = reading.text, is_worked(reading)
    contexts = [cues_of(reading, result) for result in results]
    gaps = [text[result.lead : result.start] for result in results[1:]]
    if any(c.denied or c.bounded for c in contexts) or any(_RANGE.fullmatch(gap) for gap in gaps):
        return True
    if any(_says_more(clause, asked, worked, last) for clause, last in _wordy_clauses(reading)):
        return True
    if worked:
        return not asked.quantity and asked.demands.reasons and len(terms(text)) > _LONGEST_NAME
    if not asked.quantity and _is_sentence(text, results):
        return True
    return (
        asked.demands.reasons
        or has("reason", text)
        or not all(_only_names(c, asked) for c in contexts)
    )


def _is_sentence(text: str, results: list[Statement]) -> bool:
    """Where no quantity is asked for, a number among words is one word of the answer."""
    words = [term for term in terms(text) - _EMPTY if term.isalpha()]
    spelt = any(r.amount.notation.form == "words" for r in results)
    most = _LONGEST_NAME * len(results) if text.isascii() else 3 * _LONGEST_NAME * len(results)
    return len(words) > (len(results) if spelt else most)


def _wordy_clauses(reading: ParsedText) -> list[tuple[str, bool]]:
    """The clauses that hold no number, and whether each comes after the last number."""
    clauses = []
    for statement in reading.statements:
        gap = CLAUSE_END.split(reading.text[statement.lead : statement.start].rstrip())
        clauses += [(clause, False) for clause in gap[bool(statement.lead) : -1]]
    rest = CLAUSE_END.split(reading.text[reading.statements[-1].end :])
    return clauses + [(clause, True) for clause in rest[1:]]


def _says_more(clause: str, asked: ParsedQuestion, worked: bool, last: bool) -> bool:
    if has("verdict", clause) and len(terms(clause)) <= _LONGEST_NAME:
        return True
    if (
        has("verdict", clause)
        and len(terms(clause)) < 12
        and (last or not asked.givens or asked.demands.reasons or asked.demands.naming)
    ):
        return True
    if any(character.isdigit() or character == "=" for character in clause) or has("setup", clause):
        return False
    new = len(terms(clause) - asked.terms - _EMPTY)
    if not worked:
        return new > 0 or (has("verdict", clause) and not last)
    return new >= (2 if last or asked.demands.reasons else 12)


def _only_names(context: Cues, asked: ParsedQuestion) -> bool:
    """True of "net profit is 585" and "12 apples", and not of "Article 5" or "13 new colonies"."""
    before, after = (
        len(terms(words) - asked.terms - _EMPTY) for words in (context.before, context.after)
    )
    longer = 1 if context.before.isascii() else 3
    if after > (2 if asked.quantity else 1):
        return False
    if context.linked or context.pointed:
        return before <= 4 * longer
    return before <= (2 * longer if asked.quantity or longer > 1 else 0)
