"""Statements that give an unknown its value."""

from typing import NamedTuple

from fewmark_worker.checks.algebra.compare.expressions import points, same
from fewmark_worker.checks.algebra.compare.relations import holds
from fewmark_worker.checks.algebra.compare.values import Point, value
from fewmark_worker.checks.algebra.kinds.base import final_side
from fewmark_worker.checks.algebra.kinds.working import is_identity
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    bare,
    branches,
    has,
    is_expression,
    is_unknown,
    sides,
    unknowns,
)


class Assignment(NamedTuple):
    """A statement that gives values, as `x = 6/2 = 3`, `±7` and `{1, 2}` do."""

    name: str
    chain: tuple[Node, ...]

    @property
    def is_sum(self) -> bool:
        return not self.name and len(self.chain) > 1

    @property
    def has_working(self) -> bool:
        return len(self.chain) > 1 or self.chain[0].op is Op.RELATION

    def values(self, keys: tuple[Node, ...], question: Question) -> list[Node]:
        last = final_side(self.chain, keys, question)
        items = last.args if last.op in (Op.SET, Op.RELATION) else (last,)
        return [way for item in items for way in branches(item)]

    def is_true(self) -> bool | None:
        if self.chain[-1].op is Op.RELATION:
            return holds(self.chain[-1], {})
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
