"""Algebra as it was written: brackets and order are kept, because the form can earn the mark."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from fewmark_shared.evidence import Span

CONSTANTS = frozenset("πei∞")


class TooLargeError(OverflowError):
    """The text passes one of the size limits that bound the time for an answer."""


class Op(Enum):
    NUMBER = auto()
    SYMBOL = auto()
    SUM = auto()
    MINUS = auto()
    PLUS_MINUS = auto()
    PRODUCT = auto()
    RECIPROCAL = auto()
    POWER = auto()
    FUNCTION = auto()
    BRACKETS = auto()
    MIXED_NUMBER = auto()
    # The rest have no single value.
    TUPLE = auto()
    SET = auto()
    MATRIX = auto()
    RATIO = auto()
    RELATION = auto()
    MEMBER = auto()
    OR = auto()
    AND = auto()


class Node(NamedTuple):
    """`text` is a number's digits, a name, a tuple's two brackets or a relation's signs."""

    op: Op
    args: tuple["Node", ...] = ()
    text: str = ""


class Statement(NamedTuple):
    """`joiner` ties it to the statement before: `or`, `and`, `,` or, for a new line, `⇒`."""

    node: Node
    span: Span
    joiner: str


ZERO, ONE = Node(Op.NUMBER, text="0"), Node(Op.NUMBER, text="1")


def is_expression(node: Node) -> bool:
    return node.op.value < Op.TUPLE.value


def is_equation(node: Node) -> bool:
    return node.op is Op.RELATION and set(node.text) == {"="}


def is_unknown(node: Node) -> bool:
    return node.op is Op.SYMBOL and node.text not in CONSTANTS


def sides(node: Node) -> tuple[Node, ...]:
    """Of `a = b = c`; anything else is its own only side."""
    return node.args if is_equation(node) else (node,)


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (part := pending.pop())
        pending += part.args


def unknowns(*nodes: Node) -> frozenset[str]:
    return frozenset(part.text for node in nodes for part in walk(node) if is_unknown(part))


def functions(node: Node) -> frozenset[str]:
    return frozenset(part.text for part in walk(node) if part.op is Op.FUNCTION)


def has(node: Node, op: Op) -> bool:
    return any(part.op is op for part in walk(node))


def has_decimal(node: Node) -> bool:
    return any(part.op is Op.NUMBER and "." in part.text for part in walk(node))


def bare(node: Node) -> Node:
    """Without the brackets around it."""
    while node.op is Op.BRACKETS:
        node = node.args[0]
    return node


def unsigned(node: Node) -> Node:
    while node.op in (Op.BRACKETS, Op.MINUS):
        node = node.args[0]
    return node


def difference(left: Node, right: Node) -> Node:
    return Node(Op.SUM, (left, Node(Op.MINUS, (right,))))


def quotient(top: Node, bottom: Node) -> Node:
    return Node(Op.PRODUCT, (top, Node(Op.RECIPROCAL, (bottom,))))


def terms(node: Node) -> tuple[Node, ...]:
    node = bare(node)
    return node.args if node.op is Op.SUM else (node,)


def factors(node: Node) -> tuple[list[Node], list[Node]]:
    """What is multiplied above the line and below it, without signs."""
    node = unsigned(node)
    if node.op is Op.RECIPROCAL:
        return [], factors(node.args[0])[0] if is_whole(node.args[0]) else [bare(node.args[0])]
    if node.op is not Op.PRODUCT:
        return [node], []
    parts = [factors(part) for part in node.args]
    return [f for top, _ in parts for f in top], [f for _, bottom in parts for f in bottom]


def is_whole(node: Node) -> bool:
    """It has no fraction in it."""
    return not has(node, Op.RECIPROCAL)


def is_plain_number(node: Node) -> bool:
    """A number, a mixed number or a fraction of two numbers, with or without a sign."""
    top, bottom = factors(node)
    return (
        len(top) == 1
        and len(bottom) <= 1
        and all(part.op in (Op.NUMBER, Op.MIXED_NUMBER) for part in top + bottom)
    )


def branches(node: Node) -> list[Node]:
    """Each way of choosing the sign of every `±`."""
    if not has(node, Op.PLUS_MINUS):
        return [node]
    chosen = [node._replace(args=args) for args in product(*map(branches, node.args))]
    if node.op is Op.PLUS_MINUS:
        return [way for one in chosen for way in (one.args[0], Node(Op.MINUS, one.args))]
    return chosen


def substitute(node: Node, old: Node, new: Node) -> Node:
    if node == old:
        return new
    return node._replace(args=tuple(substitute(part, old, new) for part in node.args))


def renamed(node: Node, names: dict[str, str]) -> Node:
    if node.op is Op.SYMBOL:
        return node._replace(text=names.get(node.text, node.text))
    return node._replace(args=tuple(renamed(part, names) for part in node.args))


def writing(node: Node) -> str:
    """Equal for two nodes that differ only in order, brackets and the place of a minus sign."""
    node = unsigned(node)
    if node.op is Op.PRODUCT:
        above, below = factors(node)
        top, bottom = [writing(f) for f in above if f != ONE or not below], map(writing, below)
        return f"({' '.join(sorted(top))} / {' '.join(sorted(bottom))})"
    parts = [writing(part) for part in node.args]
    if node.op is Op.SUM or is_equation(node):
        parts.sort()
    return f"{node.op.name}{node.text}({' '.join(parts)})"


def span_of(statements: list[Statement]) -> Span:
    return statements[0].span[0], statements[-1].span[1]


def split(statements: list[Statement], at: tuple[str, ...] = ("⇒",)) -> list[list[Statement]]:
    """Into lines, or into the runs that begin at the given joiners."""
    runs: list[list[Statement]] = []
    for statement in statements:
        if not runs or statement.joiner in at:
            runs.append([])
        runs[-1].append(statement)
    return runs
