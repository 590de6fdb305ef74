"""A key that is the values of one unknown, a set or a list of numbers."""

from dataclasses import dataclass
from typing import NamedTuple

from fewmark_worker.checks.algebra.compare.expressions import points, ratio, same
from fewmark_worker.checks.algebra.compare.values import Point, value
from fewmark_worker.checks.algebra.kinds.base import Finding, Match, compare, final_side, pair_off
from fewmark_worker.checks.algebra.kinds.working import is_condition, is_identity, is_true_at
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    Statement,
    bare,
    branches,
    difference,
    factors,
    has,
    has_decimal,
    is_equation,
    is_expression,
    is_plain_number,
    is_unknown,
    sides,
    span_of,
    split,
    unknowns,
    walk,
)


class Assignment(NamedTuple):
    """A statement that gives values, as `x = 6/2 = 3`, `±7` and `{1, 2}` do."""

    name: str
    chain: tuple[Node, ...]

    def values(self, keys: tuple[Node, ...], question: Question) -> list[Node]:
        last = final_side(self.chain, keys, question)
        items = last.args if last.op in (Op.SET, Op.RELATION) else (last,)
        return [way for item in items for way in branches(item)]

    def is_true(self) -> bool | None:
        if any(has(side, Op.PLUS_MINUS) for side in self.chain):
            ways = [branches(side) for side in self.chain if is_expression(side)]
            is_kept = all(any(same(a, b) for b in ways[-1]) for each in ways for a in each)
            return is_kept or None
        return is_identity(self.chain)


def assignment(node: Node, parameters: frozenset[str], kept: frozenset[str]) -> Assignment | None:
    """`x_1` counts as `x`, unless it is among the names that are `kept`."""
    if node.op is Op.RELATION and set(node.text) in ({"<"}, {">"}) and len(node.args) > 2:
        return None if unknowns(node) else Assignment("", (node,))
    chain = node.args if node.op is Op.MEMBER else sides(node)
    is_name = [is_unknown(bare(side)) and bare(side).text not in parameters for side in chain]
    names = {bare(side).text for side, named in zip(chain, is_name, strict=True) if named}
    names = {name if name in kept else name.partition("_")[0] for name in names}
    rest = tuple(side for side, named in zip(chain, is_name, strict=True) if not named)
    if len(names) > 1 or not rest or not unknowns(rest[-1]) <= parameters:
        return None
    if not names and len(rest) > 1 and unknowns(*rest):
        return None
    items = rest[-1].args if rest[-1].op is Op.SET else rest[-1:]
    if names & unknowns(*rest) or not all(map(is_expression, items)):
        return None
    return Assignment(min(names, default=""), rest)


def solution_points(names: tuple[str, ...], rows: list[tuple[Node, ...]]) -> list[Point]:
    """The key's solutions as numbers, with any other letter in them at one fixed value."""
    fixed = next(points(unknowns(*(entry for row in rows for entry in row))))
    found = [[value(entry, fixed) for entry in row] for row in rows]
    return [
        {**fixed, **{name: n for name, n in zip(names, row, strict=False) if n is not None}}
        for row in found
    ]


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
        name = self.name or (names[-1] if names else "")
        if not self.name and len(self.values) > 1 and len(set(names)) > 1:
            return None
        given = {s: a for s, a in found.items() if a.name in ("", name)}
        checks = [s for s, a in given.items() if not a.name and len(a.chain) > 1]
        if self.name in names:  # Beside a named result, a sum is working.
            given = {s: a for s, a in given.items() if s not in checks}
        last = next((s for s in reversed(statements) if s in given or s not in checks), None)
        if last not in given:
            return self._other_relation(statements, question)
        values = {s: a.values(self.values, question) for s, a in given.items()}
        chosen = self._choose(statements, values, checks, question)
        match = self._match(chosen, values, question)
        if match is Match.WRONG and self._appears(statements, question):
            match = Match.RIVAL
        at = solution_points((name,), [(key,) for key in self.values])
        is_rounded = any(map(has_decimal, self.values))
        working = [
            (
                s.span,
                given[s].is_true() if s in chosen else self._is_true(s, values, at, is_rounded),
            )
            for s in statements
            if s not in chosen or len(given[s].chain) > 1
        ]
        return Finding(match, span_of(chosen), working)

    def _is_true(
        self, line: Statement, values: dict[Statement, list[Node]], at: list[Point], rounded: bool
    ) -> bool | None:
        if line in values and not is_equation(line.node):
            return all(any(same(v, key) for key in self.values) for v in values[line]) or None
        return is_true_at(line.node, at, rounded=rounded)

    def _choose(
        self,
        statements: list[Statement],
        values: dict[Statement, list[Node]],
        checks: list[Statement],
        question: Question,
    ) -> list[Statement]:
        """The statements of the result: the last line's, and earlier ones that add to them."""
        lines = [kept for line in split(statements) if (kept := [s for s in line if s in values])]
        chosen = lines.pop()
        if len(self.values) == 1:
            return [s for s in chosen if s not in checks or s is chosen[-1]]
        while lines and not self._match(chosen, values, question).is_equal:
            line = lines.pop()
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

    def _appears(self, statements: list[Statement], question: Question) -> bool:
        """The one value that is due stands somewhere, though not last."""
        parts = (
            side
            for s in statements
            if is_equation(s.node) or is_expression(s.node)
            for side in sides(s.node)
        )
        return len(self.values) == 1 and any(
            compare(side, self.values[0], question) is Match.RIGHT for side in parts
        )

    def _other_relation(self, statements: list[Statement], question: Question) -> Finding | None:
        """`x < 4` is no way to say `x = 4`, and `2x = 8` is one only where any form will do."""
        (node, span, _), unknown = statements[-1], Node(Op.SYMBOL, text=self.name)
        if not is_condition(node) or len(node.args) != 2 or len(self.values) > 1:
            return None
        if node.text != "=" and unknown in node.args:
            return Finding(Match.WRONG, span)
        is_alone = is_equation(node) and len(statements) == 1 and "any_form" in question.cues
        if is_alone and ratio(difference(*node.args), difference(unknown, self.values[0])):
            return Finding(Match.RIGHT, span)
        return None


def _distinct(values: list[Node]) -> list[Node]:
    """The last of each group of equal values, which is the most worked out."""
    return [v for at, v in enumerate(values) if not any(same(v, w) for w in values[at + 1 :])]
