"""What each kind of key finds in an answer, and how one value is held against the key's."""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from fewmark_shared.evidence import Span
from fewmark_worker.checks.algebra.compare import forms
from fewmark_worker.checks.algebra.compare.expressions import (
    differ_by_constant,
    has_smaller_domain,
    is_near,
    ratio,
    same,
)
from fewmark_worker.checks.algebra.compare.values import equal
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.reading.notation import WORDS
from fewmark_worker.checks.algebra.tree import (
    ONE,
    ZERO,
    Node,
    Op,
    Statement,
    bare,
    functions,
    has_decimal,
    substitute,
    terms,
    unknowns,
    unsigned,
    walk,
    writing,
)


class Match(Enum):
    """How a result stands to the key, from best to worst."""

    RIGHT = auto()
    OTHER_FORM = auto()
    NOT_WORKED_OUT = auto()
    WRONG_FORM = auto()
    NEAR = auto()
    RIVAL = auto()
    UNKNOWN = auto()
    MISSING = auto()
    EXTRA = auto()
    WRONG = auto()

    @property
    def is_equal(self) -> bool:
        return self.value <= Match.WRONG_FORM.value


class Finding(NamedTuple):
    match: Match
    span: Span
    working: Sequence[tuple[Span, bool | None]] = ()
    """Each line of working, and whether it is true."""


class Target(Protocol):
    """The result that a key gives."""

    @property
    def kind(self) -> str: ...

    @property
    def values(self) -> tuple[Node, ...]:
        """The expressions that a demand for a form is about."""

    def find(self, statements: list[Statement], question: Question) -> Finding | None:
        """None if the answer does not end on a result of this kind."""


def worst(matches: Sequence[Match]) -> Match:
    return max(matches, key=lambda match: match.value)


def compare(answer: Node, key: Node, question: Question) -> Match:
    if (is_same := same(answer, key)) is None:
        return Match.UNKNOWN
    if is_same:
        is_narrower = _is_about_sign(key) and has_smaller_domain(answer, key)
        return Match.OTHER_FORM if is_narrower else compare_form(answer, key, question)
    if is_near(answer, key):
        is_refused = any(
            forms.FORMS[form](answer, key) is False for form in demanded(key, question)
        )
        is_exact_due = bool({"exact", "rationalised"} & set(question.forms))
        is_inexact = is_exact_due and has_decimal(answer) and not has_decimal(key)
        is_sure = (is_refused or is_inexact) and "precision" not in question.cues
        return Match.WRONG_FORM if is_sure else Match.NEAR
    return Match.UNKNOWN if _may_be_meant(answer, key, question) else Match.WRONG


def _is_about_sign(key: Node) -> bool:
    """As `|x|` and `√(x²)` are. In most keys the letters stand for positive quantities."""
    return "abs" in functions(key) or (bare(key).text == "√" and len(unknowns(key)) == 1)


def demanded(key: Node, question: Question) -> list[str]:
    """`Solve by factorising` names a form too, but not that of the result."""
    return [form for form in question.forms if forms.FORMS[form](key, key)]


def compare_form(answer: Node, key: Node, question: Question) -> Match:
    if writing(answer) == writing(key):
        is_in_order = list(map(writing, terms(answer))) == list(map(writing, terms(key)))
        is_untidy = question.forms and forms.has_spare_sign(answer) > forms.has_spare_sign(key)
        is_out_of_order = "term_order" in question.cues and not is_in_order
        return Match.OTHER_FORM if is_untidy or is_out_of_order else Match.RIGHT
    wanted = demanded(key, question)
    if {"factorised", "fully factorised", "completed square"} & set(wanted):
        wanted = [form for form in wanted if form not in ("simplified", "expanded")]
    verdict = forms.all_of(forms.FORMS[form](answer, key) for form in wanted)
    if verdict is False:
        return Match.WRONG_FORM
    has_own_form = bool(set(wanted) - {"exact", "rationalised", "expanded", "simplified"})
    is_like_key = list(map(forms.letters_of, terms(answer))) == list(
        map(forms.letters_of, terms(key))
    )
    is_key_form = is_like_key and len(terms(key)) > 1 and forms.simplified(answer, key)
    if verdict is None or ("key_form" in question.cues and not (has_own_form or is_key_form)):
        return Match.OTHER_FORM
    if "precision" in question.cues and _digits(answer) != _digits(key):
        return Match.OTHER_FORM
    if has_own_form or "any_form" in question.cues:
        return Match.RIGHT
    return Match.RIGHT if _is_finished(answer, key, question) else Match.NOT_WORKED_OUT


def _digits(node: Node) -> set[str]:
    return {part.text.lstrip("0") for part in walk(node) if part.op is Op.NUMBER}


def _is_finished(answer: Node, key: Node, question: Question) -> bool:
    if not unknowns(key):
        return forms.is_worked_out(answer, key, spare=int(bool(functions(key))))
    if bare(answer) in question.given or unknowns(answer) - unknowns(key):
        return False
    return "calculate" not in question.cues or bool(forms.simplified(answer, key))


def _may_be_meant(answer: Node, key: Node, question: Question) -> bool:
    """It differs from the key, but perhaps only by what the question takes for granted."""
    if same(answer, key, signed=False):
        return not _is_about_sign(key)
    is_bracketed_number = answer.op is Op.BRACKETS and bare(answer).op is Op.NUMBER
    if is_bracketed_number and same(Node(Op.MINUS, (answer,)), key):
        return True  # An accountant's negative.
    scale = ratio(answer, key) or 1
    in_degrees = any(equal(scale, each) for each in (180 / math.pi, math.pi / 180))
    in_other_unit = any(
        equal(scale, unit) or equal(scale, 1 / unit) for unit in (10, 60, 100, 1000)
    )
    if in_degrees or (in_other_unit and "measures" in question.cues):
        return True
    if "integral" in question.cues and unknowns(key) and differ_by_constant(answer, key):
        return True
    for name in unknowns(answer) ^ unknowns(key):
        letter = Node(Op.SYMBOL, text=name)
        blank = ZERO if name in "cCK" else ONE if name in WORDS["short_units"] else letter
        if blank != letter and same(*(substitute(node, letter, blank) for node in (answer, key))):
            return True
    if not (strangers := unknowns(answer) - unknowns(key)):
        return False
    if unknowns(key):
        return not unknowns(key) <= question.letters or any("_" in name for name in strangers)
    return "times" in question.cues or not strangers <= set("xyz")


def pair_off(
    count: int, keys: int, match: Callable[[int, int], Match], *, ordered: bool = False
) -> Match:
    """Hold `count` results against `keys` of the key's, by their places."""
    if ordered and count == keys:
        return worst([match(at, at) for at in range(count)])
    unused, matches = list(range(count)), []
    for key in range(keys):
        tried = [(match(at, key), at) for at in unused]
        best, at = min(tried, key=lambda pair: pair[0].value, default=(Match.WRONG, 0))
        if best is not Match.WRONG:
            unused.remove(at)
            matches.append(best)
    if len(matches) == keys and not unused:
        return worst(matches)
    if Match.UNKNOWN in matches:
        return Match.UNKNOWN
    if ordered or (unused and len(matches) < keys):
        return Match.WRONG
    return Match.EXTRA if unused else Match.MISSING


def final_side(chain: Sequence[Node], keys: Sequence[Node], question: Question) -> Node:
    """The last side of `a = b = c`, unless that only rounds the result or repeats the question."""
    *before, last = chain
    if not before or any(writing(last) == writing(key) for key in keys):
        return last
    is_aside = unsigned(last).op is Op.NUMBER and all(unsigned(k).op is not Op.NUMBER for k in keys)
    if same(last, before[-1]):
        is_check = question.forms and (is_aside or bare(last) in question.given)
        return before[-1] if is_check else last
    return before[-1] if is_aside and is_near(last, before[-1]) else last
