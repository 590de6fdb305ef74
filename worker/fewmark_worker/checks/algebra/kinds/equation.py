"""A key that is an equation or a formula, or an inequality in several unknowns."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

from fewmark_worker.checks.algebra.compare.expressions import points, ratio, same
from fewmark_worker.checks.algebra.compare.relations import critical_values, holds
from fewmark_worker.checks.algebra.compare.values import Point, real_value, size
from fewmark_worker.checks.algebra.kinds.base import Finding, Match, compare
from fewmark_worker.checks.algebra.kinds.working import is_condition, is_identity, is_true_at
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    Statement,
    bare,
    difference,
    functions,
    has,
    has_decimal,
    is_equation,
    is_unknown,
    renamed,
    unknowns,
    writing,
)

_REVERSED = str.maketrans("<>≤≥", "><≥≤")


def ends(relation: Node) -> Node | None:
    """`y = 2(x + 1) = 2x + 2` as `y = 2x + 2`, and a subject on the right moved to the left."""
    if relation.op is not Op.RELATION or not is_condition(relation):
        return None
    if len(relation.args) > 2 and not is_equation(relation):
        return None
    left, sign, right = bare(relation.args[0]), relation.text[0], bare(relation.args[-1])
    if is_unknown(right) and not is_unknown(left):
        left, sign, right = right, sign.translate(_REVERSED), left
    return Node(Op.RELATION, (left, right), sign)


def subject(relation: Node) -> str:
    left, right = relation.args
    return left.text if is_unknown(left) and left.text not in unknowns(right) else ""


def _curve(relation: Node, names: frozenset[str]) -> Iterator[Point]:
    """Points at which its two sides are equal."""
    equation, (left, right) = relation._replace(text="="), relation.args
    for name in sorted(unknowns(relation), key=lambda name: (name != subject(relation), name))[:4]:
        is_found = False
        for point in points(names):
            if (roots := critical_values(left, right, name, point)) is None:
                break
            for on in ({**point, name: root} for root in roots):
                if holds(equation, on):
                    is_found = True
                    yield on
        if is_found:
            return


def _misses(relation: Node, point: Point) -> bool:
    is_defined = all(real_value(side, point) is not None for side in relation.args)
    return is_defined and not holds(relation._replace(text="="), point)


@dataclass(frozen=True)
class Equation:
    key: Node

    @property
    def kind(self) -> str:
        return "equation" if is_equation(self.key) else "inequality"

    @property
    def values(self) -> tuple[Node, ...]:
        return self.key.args[1:] if subject(self.key) else ()

    @cached_property
    def _points(self) -> list[Point]:
        return list(_curve(self.key, unknowns(self.key)))

    @cached_property
    def _points_with_coefficients(self) -> list[Point]:
        """A straight line's working may speak of the m and c, or k and b, of `y = mx + c`."""
        on = self._points[:3]
        if unknowns(self.key) != {"x", "y"} or len(on) < 3 or on[0]["x"] == on[1]["x"]:
            return on
        slope = (on[1]["y"] - on[0]["y"]) / (on[1]["x"] - on[0]["x"])
        intercept = on[0]["y"] - slope * on[0]["x"]
        if size(slope * on[2]["x"] + intercept - on[2]["y"]) > 1e-9:
            return on
        return [{**point, "m": slope, "k": slope, "c": intercept, "b": intercept} for point in on]

    def find(self, statements: list[Statement], question: Question) -> Finding | None:
        *earlier, last = statements
        result = ends(last.node)
        has_several = last.joiner in ("or", "and") or has(last.node, Op.PLUS_MINUS)
        if result is None or not unknowns(result) or has_several:
            return None
        match = self._match(result, question)
        others = [other for statement in earlier if (other := ends(statement.node))]
        if not match.is_equal and any(
            writing(other) == writing(self.key) and self._match(other, question) is Match.RIGHT
            for other in others
        ):
            match = Match.RIVAL
        working = [(statement.span, self._follows(statement.node)) for statement in earlier]
        if len(last.node.args) > 2:
            working.append((last.span, is_identity(last.node.args[1:])))
        return Finding(match, last.span, working)

    def _follows(self, line: Node) -> bool | None:
        if not is_equation(line):
            relation = ends(line)
            return self._is_multiple(relation) if relation else None
        is_true = is_true_at(line, self._points_with_coefficients)
        is_substitution = unknowns(line) and unknowns(line) < unknowns(self.key)
        return None if is_substitution and not is_true else is_true

    def _is_multiple(self, relation: Node) -> bool | None:
        """Whether it says what the key says; None unless one is a multiple of the other."""
        scale = ratio(difference(*relation.args), difference(*self.key.args))
        if scale is None or isinstance(scale, complex):
            return None
        return self.key.text == (relation.text if scale > 0 else relation.text.translate(_REVERSED))

    def _match(self, result: Node, question: Question) -> Match:
        if subject(result) and subject(result) == subject(self.key):
            match = compare(result.args[1], self.key.args[1], question)
            return Match.WRONG if match.is_equal and result.text != self.key.text else match
        if unknowns(result) - unknowns(self.key):
            return Match.UNKNOWN
        is_same = self._is_multiple(result)
        if is_same is None:
            is_same = self._has_same_curve(result)
        if is_same is None:
            return Match.UNKNOWN
        if not is_same and self._is_relettered(result, question):
            return Match.UNKNOWN
        if not is_same:
            return Match.NEAR if has_decimal(result) or has_decimal(self.key) else Match.WRONG
        return self._match_form(result, question)

    def _is_relettered(self, result: Node, question: Question) -> bool:
        """As `b² + c² = a²` is, where the question does not say which letter is which."""
        names = sorted(unknowns(self.key) - question.letters - {"x", "y"})[:4]
        swaps = (renamed(result, {one: other, other: one}) for one, other in combinations(names, 2))
        return any(map(self._is_multiple, swaps))

    def _has_same_curve(self, result: Node) -> bool | None:
        missed = [point for point in self._points if _misses(result, point)]
        if not missed:
            theirs = list(islice(_curve(result, unknowns(self.key)), 40))
            missed = [point for point in theirs if _misses(self.key, point)]
            if not missed:
                is_tried = self._points and theirs and is_equation(result) and is_equation(self.key)
                return True if is_tried else None
        # In a formula the quantities are positive, and its root is the positive one.
        is_formula = "x" not in unknowns(self.key) or "√" in functions(self.key)
        is_positive = any(all(n.real > 0 for n in point.values()) for point in missed)
        return None if is_formula and not is_positive else False

    def _match_form(self, result: Node, question: Question) -> Match:
        cues = question.cues
        if "any_form" in cues:
            return Match.RIGHT
        if writing(result) == writing(self.key):
            is_turned = "term_order" in cues and not same(result.args[0], self.key.args[0])
            return Match.OTHER_FORM if is_turned else Match.RIGHT
        if any(writing(result) == writing(other) for g in question.given if (other := ends(g))):
            return Match.NOT_WORKED_OUT
        if subject(self.key) and "subject" in cues:
            return Match.OTHER_FORM if "equation" in cues else Match.WRONG_FORM
        is_curve = unknowns(self.key) >= {"x", "y"} and subject(self.key) in ("", "y")
        is_recalled = subject(self.key) and subject(result) and "equation" in cues
        if "key_form" in cues or question.forms:
            return Match.OTHER_FORM
        return Match.RIGHT if is_curve or is_recalled else Match.OTHER_FORM
