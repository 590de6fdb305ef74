"""A key that is the values of one unknown, a set or a list of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

from fewmark_worker.checks.algebra.compare.expressions import ratio, same
from fewmark_worker.checks.algebra.compare.values import Point, value
from fewmark_worker.checks.algebra.kinds.assignment import Assignment, assignment, solution_points
from fewmark_worker.checks.algebra.kinds.base import Finding, Match, compare, pair_off
from fewmark_worker.checks.algebra.kinds.working import is_condition, is_true_at
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    Statement,
    difference,
    factors,
    has_decimal,
    is_equation,
    is_expression,
    is_plain_number,
    sides,
    span_of,
    split,
    unknowns,
    walk,
    writing,
)


@dataclass(frozen=True)
class Solutions:
    values: tuple[Node, ...]
    name: str = ""
    ordered: bool = False
    is_set: bool = True
    """Their order surely does not matter, and all of them are surely due."""

    @property
    def kind(self) -> str:
        if self.name:
            return "solutions"
        return "number" if len(self.values) == 1 else "list" if self.ordered else "set"

    def find(self, statements: list[Statement], question: Question) -> Finding | None:
        parameters, kept = unknowns(*self.values), frozenset({self.name})
        found = {s: a for s in statements if (a := assignment(s.node, parameters, kept))}
        names = [a.name for a in found.values() if a.name]
        if not self.name and len(self.values) > 1 and len(set(names)) > 1:
            return None
        name = self.name or (names[-1] if names else "")
        # Beside a named result, a sum such as `3 × 5 + 5 = 20` is working or a check.
        sums = [s for s, a in found.items() if a.is_sum and self.name in names]
        given = {s: a for s, a in found.items() if a.name in ("", name) and s not in sums}
        if next(s for s in reversed(statements) if s not in sums) not in given:
            return self._inequality(statements[-1])
        values = {s: a.values(self.values, question) for s, a in given.items()}
        chosen = self._choose(statements, given, values, question)
        match = self._match(chosen, values, question)
        if not match.is_equal and self._is_unclear(statements, given, chosen[-1]):
            match = Match.UNKNOWN
        elif match is Match.WRONG and self._appears(statements, given[chosen[-1]]):
            match = Match.RIVAL
        coefficients = self._coefficients(name, question)
        at = [{**coefficients, **p} for p in solution_points((name,), [(v,) for v in self.values])]
        working = [
            (s.span, given[s].is_true() if s in chosen else self._is_true(s, values, at))
            for s in statements
            if s not in chosen or given[s].has_working
        ]
        return Finding(match, span_of(chosen), working)

    def _is_unclear(
        self, statements: list[Statement], given: dict[Statement, Assignment], last: Statement
    ) -> bool:
        """Something else stands on the result's line (`2 r 1`), or a sum ends other working."""
        beside = (s for s in split(statements)[-1] if s not in given and is_expression(s.node))
        is_more_due = len(self.values) > 1 or (len(statements) > 1 and not self.name)
        return any(beside) or (is_more_due and given[last].is_sum)

    def _coefficients(self, name: str, question: Question) -> Point:
        """The a, b, c and discriminant of the question's quadratic, which working may name."""
        roots = [root for key in self.values if (root := value(key)) is not None]
        if len(roots) != 2 or not name:
            return {}
        brackets = (difference(Node(Op.SYMBOL, text=name), key) for key in self.values)
        monic = Node(Op.PRODUCT, tuple(brackets))
        equations = sorted((node for node in question.given if is_equation(node)), key=writing)
        for equation in equations:
            if a := ratio(difference(*equation.args[:2]), monic):
                b, c = -a * (roots[0] + roots[1]), a * roots[0] * roots[1]
                return {"a": a, "b": b, "c": c} | dict.fromkeys("ΔD", b * b - 4 * a * c)
        return {}

    def _is_true(
        self, line: Statement, values: dict[Statement, list[Node]], at: Sequence[Point]
    ) -> bool | None:
        if line in values and not is_equation(line.node):
            return all(any(same(v, key) for key in self.values) for v in values[line]) or None
        return is_true_at(line.node, at, rounded=any(map(has_decimal, self.values)))

    def _choose(
        self,
        statements: list[Statement],
        given: dict[Statement, Assignment],
        values: dict[Statement, list[Node]],
        question: Question,
    ) -> list[Statement]:
        """The statements of the result: the last line's, and earlier ones that add to them."""
        lines = [kept for line in split(statements) if (kept := [s for s in line if s in values])]
        chosen = lines.pop()
        if len(self.values) == 1:
            return [s for s in chosen if not given[s].is_sum or s is chosen[-1]]
        if self._match(chosen, values, question).is_equal:
            return chosen
        for line in reversed(lines):
            known = [v for s in chosen for v in values[s]]
            is_repeat = any(same(v, other) for s in line for v in values[s] for other in known)
            if not is_repeat or self._keeps_repeats:
                chosen = line + chosen
        return chosen

    @property
    def _keeps_repeats(self) -> bool:
        return self.ordered or len(_distinct(list(self.values))) < len(self.values)

    def _match(
        self, chosen: list[Statement], values: dict[Statement, list[Node]], question: Question
    ) -> Match:
        ours = [v for statement in chosen for v in values[statement]]
        ours = ours if self._keeps_repeats else _distinct(ours)

        def match(at: int, key: int) -> Match:
            return compare(ours[at], self.values[key], question)

        found = pair_off(len(ours), len(self.values), match, ordered=self.ordered)
        if found.is_equal:
            in_order = pair_off(len(ours), len(self.values), match, ordered=True).is_equal
            return found if self.is_set or in_order else Match.OTHER_FORM
        is_chain = chosen[-1].node.op is Op.RELATION and not is_equation(chosen[-1].node)
        if is_chain and pair_off(len(ours), len(self.values), match).is_equal:
            return Match.OTHER_FORM  # The same order, from its other end.
        if len(self.values) == 1 and len(chosen) > 1:
            is_solving = self.name and "solve" in question.cues and unknowns(chosen[0].node)
            if not is_solving or "or" not in [s.joiner for s in chosen]:
                return Match.RIVAL if found is Match.EXTRA else Match.UNKNOWN
        if len(self.values) > 1 and self._may_be_run_together(ours):
            return Match.UNKNOWN
        return Match.UNKNOWN if found is Match.MISSING and not self.is_set else found

    def _may_be_run_together(self, ours: list[Node]) -> bool:
        """As `2.8` may be for `2, 8`, and `1×12, 2×6` for the factors of 12."""
        digits = [
            "".join(part.text for node in nodes for part in walk(node)).replace(".", "")
            for nodes in (ours, self.values)
        ]
        is_sum = any(not unknowns(v) and len(factors(v)[0]) > 1 for v in ours) or any(
            v.op is Op.SUM and all(map(is_plain_number, v.args)) for v in ours
        )
        is_respaced = len(ours) != len(self.values) and digits[0] == digits[1] != ""
        return is_respaced or (is_sum and all(map(is_plain_number, self.values)))

    def _appears(self, statements: list[Statement], last: Assignment) -> bool:
        """The one value that is due stands somewhere, though not last: as a side, or in a sum."""
        nodes = [statement.node for statement in statements]
        parts = [part for node in nodes for part in (walk(node) if last.is_sum else sides(node))]
        return len(self.values) == 1 and any(same(part, self.values[0]) for part in parts)

    def _inequality(self, last: Statement) -> Finding | None:
        """`x < 4` is no way to say `x = 4`."""
        node = last.node
        is_solved = is_condition(node) and Node(Op.SYMBOL, text=self.name) in node.args
        if is_solved and len(node.args) == 2 and node.text != "=" and len(self.values) == 1:
            return Finding(Match.WRONG, last.span)
        return None


def _distinct(values: list[Node]) -> list[Node]:
    """The last of each group of equal values, which is the most worked out."""
    return [v for at, v in enumerate(values) if not any(same(v, w) for w in values[at + 1 :])]
