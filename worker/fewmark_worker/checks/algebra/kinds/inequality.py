"""A key that is a part of the number line: inequalities in one unknown, or intervals."""

from dataclasses import dataclass

from fewmark_worker.checks.algebra.compare.expressions import is_near, same
from fewmark_worker.checks.algebra.compare.forms import is_worked_out
from fewmark_worker.checks.algebra.compare.relations import boundaries, truth_table
from fewmark_worker.checks.algebra.kinds.base import Finding, Match
from fewmark_worker.checks.algebra.kinds.working import is_condition, is_true_at
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    Statement,
    bare,
    has,
    is_equation,
    is_expression,
    is_unknown,
    renamed,
    span_of,
    split,
    unknowns,
    walk,
)

_INFINITY = Node(Op.SYMBOL, text="∞")
_REALS = Node(Op.TUPLE, (Node(Op.MINUS, (_INFINITY,)), _INFINITY), "()")
_SIGNS = str.maketrans("()[]", "<<≤≤")


def condition(node: Node, name: str) -> Node | None:
    """An interval, a set or a number as a condition on the unknown, which a relation is already."""
    unknown = Node(Op.SYMBOL, text=name)
    is_named = node.op is Op.MEMBER or (is_equation(node) and not is_expression(node.args[-1]))
    if is_named and len(node.args) == 2 and is_unknown(node.args[0]):
        node = node.args[1]
    if node == Node(Op.SYMBOL, text="R"):
        node = _REALS
    if node.op is Op.TUPLE and len(node.args) == 2:
        node = Node(Op.RELATION, (node.args[0], unknown, node.args[1]), node.text.translate(_SIGNS))
    elif node.op in (Op.OR, Op.AND, Op.SET):
        parts = [part for arg in node.args if (part := condition(arg, name))]
        op = Op.AND if node.op is Op.AND else Op.OR
        return Node(op, tuple(parts)) if len(parts) == len(node.args) else None
    elif is_expression(node) and not unknowns(node):
        node = Node(Op.RELATION, (unknown, node), "=")
    return node if is_condition(node) and unknowns(node) == {name} else None


def joined(statements: list[Statement], name: str) -> Node | None:
    """Statements that `and` and `or` tie together, as one condition."""
    runs = [[condition(s.node, name) for s in run] for run in split(statements, at=("or",))]
    if any(None in run for run in runs):
        return None
    return Node(Op.OR, tuple(Node(Op.AND, tuple(filter(None, run))) for run in runs))


def result(statements: list[Statement], name: str) -> tuple[Node, list[Statement]] | None:
    """The last condition, with those before it that are its other half: `x < -1, x > 3`."""
    groups = split(statements, at=("⇒", ","))
    chosen = groups.pop()
    if (whole := joined(chosen, name)) is None:
        return None
    while groups and (before := joined(groups[-1], name)) and is_solved(before):
        table = truth_table(before, whole, name) or set()
        is_critical_value = any(map(is_equation, walk(before)))
        if is_critical_value or not {(True, False), (False, True)} <= table:
            break
        are_both_exclusions = (False, False) not in table
        whole = Node(
            Op.AND if (True, True) in table and are_both_exclusions else Op.OR, (before, whole)
        )
        chosen = groups.pop() + chosen
    return whole, chosen


def is_solved(node: Node) -> bool:
    """Its unknown stands alone."""
    return all(is_unknown(bare(side)) or not unknowns(side) for side in _sides(node))


def _sides(node: Node) -> list[Node]:
    return [side for part in walk(node) if part.op is Op.RELATION for side in part.args]


def _limits(node: Node) -> list[Node]:
    return [side for side in _sides(node) if not unknowns(side) and _INFINITY not in walk(side)]


@dataclass(frozen=True)
class Inequality:
    key: Node
    name: str
    is_interval: bool
    """The key is written with brackets, and so names no unknown."""

    @property
    def kind(self) -> str:
        return "interval" if self.is_interval else "inequality"

    @property
    def values(self) -> tuple[Node, ...]:
        return tuple(_limits(self.key))

    def find(self, statements: list[Statement], question: Question) -> Finding | None:
        name, key = self.name, self.key
        letters = unknowns(statements[-1].node) - {"R"}
        if self.is_interval and len(letters) == 1 and is_condition(statements[-1].node):
            name = min(letters)
            key = renamed(key, {self.name: name})
        if (found := result(statements, name)) is None:
            return None
        whole, chosen = found
        match = self._match(whole, key, name, split(statements)[-1], question)
        earlier = split(statements[: -len(chosen)], at=("⇒", ","))
        if match is Match.WRONG:
            parts = [joined(group, name) for group in split(statements, at=("⇒", ","))]
            if any(part and is_solved(part) and _is_same(part, key, name) for part in parts):
                match = Match.RIVAL
        working = [(span_of(group), _follows(group, key, name, question)) for group in earlier]
        return Finding(match, span_of(chosen), working)

    def _match(
        self, whole: Node, key: Node, name: str, line: list[Statement], question: Question
    ) -> Match:
        is_same = _is_same(whole, key, name)
        if is_same is None:
            return Match.UNKNOWN
        if not is_same:
            pairs = [(a, b) for a in _limits(whole) for b in _limits(key)]
            if any(not same(a, b) and is_near(a, b) for a, b in pairs):
                return Match.NEAR
            # `x < -1 and x > 3` for a union, and `x ≥ 5` for `x > 4` among whole numbers.
            pieces = [part for s in line if (part := condition(s.node, name))]
            is_misjoined = _is_same(Node(Op.OR, tuple(pieces)), key, name)
            return Match.UNKNOWN if is_misjoined or "integers" in question.cues else Match.WRONG
        if "any_form" in question.cues:
            return Match.RIGHT
        if is_solved(key) != is_solved(whole):
            return Match.NOT_WORKED_OUT if is_solved(key) else Match.OTHER_FORM
        limits = [(a, b) for a in _limits(whole) for b in _limits(key) if same(a, b)]
        if not all(is_worked_out(a, b) for a, b in limits):
            return Match.NOT_WORKED_OUT
        is_interval = any(has(statement.node, Op.TUPLE) for statement in line)
        is_other = "key_form" in question.cues and is_interval != self.is_interval
        return Match.OTHER_FORM if is_other else Match.RIGHT


def _is_same(first: Node, second: Node, name: str) -> bool | None:
    table = truth_table(first, second, name)
    return None if table is None else all(one == other for one, other in table)


def _follows(group: list[Statement], key: Node, name: str, question: Question) -> bool | None:
    """A line says what the key says, is one part of it, or finds where its ends are."""
    ends = boundaries(key, name) or ()
    if all(is_equation(s.node) or is_expression(s.node) for s in group):
        return all(is_true_at(s.node, [{name: end} for end in ends]) for s in group) or None
    line = joined(group, name)
    if line is None or (table := truth_table(line, key, name)) is None:
        return None
    is_wider, is_narrower = (True, False) in table, (False, True) in table
    if not (is_wider or is_narrower):
        return True
    if is_wider and is_narrower:
        return False
    if len(set(ends)) > 1 and set(boundaries(line, name) or ()) <= set(ends):
        return True
    return (
        any(_is_same(line, given, name) for given in filter(is_condition, question.given)) or None
    )
