"""Whether a line of working is true."""

import math
from collections.abc import Sequence

from fewmark_worker.checks.algebra.compare.expressions import is_near, same
from fewmark_worker.checks.algebra.compare.forms import all_of
from fewmark_worker.checks.algebra.compare.relations import holds, links
from fewmark_worker.checks.algebra.compare.values import Point, value
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    functions,
    has,
    has_decimal,
    is_expression,
    unknowns,
    walk,
)


def is_identity(chain: Sequence[Node]) -> bool | None:
    """Whether each side equals the one before, for any values of the unknowns."""
    return all_of(map(_same_or_rounded, chain, chain[1:]))


def _same_or_rounded(left: Node, right: Node) -> bool | None:
    if not is_expression(left) and left.op is right.op and len(left.args) == len(right.args):
        return None if left.op is Op.RATIO else all_of(map(_same_or_rounded, left.args, right.args))
    if (is_same := same(left, right, signed=False)) is not False:
        return is_same
    if unknowns(left) != unknowns(right):
        return None  # It may be a formula with its values put in.
    return is_near(left, right)


def is_true_at(line: Node, solutions: Sequence[Point], *, rounded: bool = False) -> bool | None:
    """Whether the key's solutions bear a line out. One branch of `or` needs only one of them.

    `rounded` solutions satisfy no equation exactly, so they cannot show that one is false.
    """
    names = unknowns(line)
    if not solutions or not names <= solutions[0].keys():
        return None
    if is_expression(line):
        return True if names and all(value(line, at) == 0 for at in solutions) else None
    if not is_condition(line):
        return None
    borne_out = [at for at in solutions if _holds_in_any_angle(line, at)]
    if len(borne_out) == len(solutions) or (borne_out and _is_branch(line, solutions)):
        return True
    if line.op is Op.RELATION and not names and not has(line, Op.PLUS_MINUS):
        return all_of(_same_or_rounded(a, b) if s == "=" else None for a, s, b in links(line))
    is_defined = all(value(side, solutions[0]) is not None for side in line.args)
    return None if rounded or has_decimal(line) or not is_defined else False


def is_condition(node: Node) -> bool:
    if node.op in (Op.OR, Op.AND):
        return all(map(is_condition, node.args))
    return node.op is Op.RELATION and all(map(is_expression, node.args))


def _holds_in_any_angle(line: Node, point: Point) -> bool:
    if holds(line, point):
        return True
    in_radians = {name: number * math.pi / 180 for name, number in point.items()}
    return bool(functions(line) & {"sin", "cos", "tan"}) and holds(line, in_radians)


def _is_branch(line: Node, solutions: Sequence[Point]) -> bool:
    """As `x - 3 = 0` is, after `(x - 3)(x + 2) = 0`: it has no product of unknowns in it."""
    if len(solutions) > 2 or len(unknowns(line)) > 1:
        return True
    for part in walk(line):
        involved = sum(bool(unknowns(arg)) for arg in part.args)
        if (part.op is Op.PRODUCT and involved > 1) or (
            part.op is Op.POWER and unknowns(part.args[0])
        ):
            return False
    return True
