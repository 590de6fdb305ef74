"""Decide which kind of result a key's statements end on."""

from fewmark_worker.checks.algebra.compare.expressions import same
from fewmark_worker.checks.algebra.compare.relations import truth_table
from fewmark_worker.checks.algebra.kinds import coordinates, equation, inequality
from fewmark_worker.checks.algebra.kinds.assignment import assignment
from fewmark_worker.checks.algebra.kinds.base import Target
from fewmark_worker.checks.algebra.kinds.expression import Expression
from fewmark_worker.checks.algebra.kinds.solutions import Solutions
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
    sides,
    split,
    unknowns,
    walk,
)

MAX_VALUES = 24


def targets(statements: list[Statement], question: Question) -> tuple[Target, ...]:
    """Each way to find the key's result in an answer; the first that finds one decides."""
    last = sides(statements[-1].node)[-1]
    if last.op in (Op.RATIO, Op.MATRIX):
        return (Expression(last, _label(statements[-1].node)),)
    if last.op is Op.TUPLE or (last.op is Op.SET and has(last, Op.TUPLE)):
        return _pairs(statements, question)
    is_ordering = last.op is Op.RELATION and not unknowns(last)
    if not (is_expression(last) or last.op is Op.SET or is_ordering):
        return _region(statements) or _relation(last)
    found = _values(statements, question) or _formula(statements[-1].node, question)
    # Where any form will do, an equation in one unknown stands for its solutions.
    is_free = "any_form" in question.cues and len(split(statements, at=("⇒", ","))) == 1
    return (*found, *_region(statements)) if found and is_free else found


def _label(node: Node) -> Node | None:
    return node.args[0] if is_equation(node) and unknowns(node.args[0]) else None


def _pairs(statements: list[Statement], question: Question) -> tuple[Target, ...]:
    """`(2, 5)` is a point or an interval, by the question's words or else by the answer's."""
    rows = coordinates.tuples(statements).rows
    if not rows:
        return ()
    names = tuple("xyz"[: len(rows[0])]) if len(rows[0]) <= 3 else ()
    point = coordinates.Coordinates(tuple(rows), names, is_named=False)
    last = sides(statements[-1].node)[-1]
    is_open = last.op is Op.SET or last.text == "()"
    if not is_open or any(part.text == "∞" for part in walk(last)):
        return _region(statements)
    is_point, is_interval = "point" in question.cues, "interval" in question.cues
    if len(rows) > 1 or is_point > is_interval:
        return (point,)
    region = _region(statements)
    return region if is_interval > is_point and region else (point, *region)


def _region(statements: list[Statement]) -> tuple[Target, ...]:
    last = statements[-1].node
    is_interval = has(last, Op.TUPLE)
    names = {"x"} if is_interval else unknowns(last) - {"R"}
    if len(names) != 1 or not (found := inequality.result(statements, name := min(names))):
        return ()
    table = truth_table(found[0], found[0], name) or set()
    return (inequality.Inequality(found[0], name, is_interval),) if (True, True) in table else ()


def _relation(node: Node) -> tuple[Target, ...]:
    relation = equation.ends(node)
    return (equation.Equation(relation),) if relation and unknowns(relation) else ()


def _values(statements: list[Statement], question: Question) -> tuple[Target, ...]:
    """Numbers, bare or named, and several values in terms of other letters."""
    line = split(statements)[-1]
    names = frozenset(
        side.text for s in statements if is_equation(s.node) and is_unknown(side := s.node.args[0])
    )
    parameters = unknowns(*(sides(s.node)[-1] for s in line)) - names
    bases = {name.partition("_")[0] for name in names}
    kept = frozenset(name for name in names if not name.partition("_")[2].isdigit())
    if not assignment(line[-1].node, parameters, kept):
        return ()
    found = coordinates.columns(statements, parameters, kept, question)
    if len(found) > 1 and len(bases) > 1:
        return _system({name: [v for v, _ in column] for name, column in found.items()})
    if not found:
        return _single(sides(line[-1].node)[-1]) if not parameters else ()
    name, column = list(found.items())[-1]
    if not column:
        return ()
    on_last_line = [v for v, statement in column if statement in line]
    values = on_last_line if len(on_last_line) > 1 else [v for v, _ in column]
    is_braced = has(line[-1].node, Op.SET)
    if not is_braced and all(same(v, values[-1]) for v in values) and (name or len(values) < 3):
        return _single(values[-1], name) if not parameters else ()
    return _several(values, name, line, question)


def _single(value: Node, name: str = "") -> tuple[Target, ...]:
    return Solutions((value,), name), Expression(value)


def _several(
    values: list[Node], name: str, line: list[Statement], question: Question
) -> tuple[Target, ...]:
    cues = question.cues
    is_marked = any(has(s.node, Op.SET) or has(s.node, Op.PLUS_MINUS) for s in line)
    is_ordering = line[-1].node.op is Op.RELATION and not is_equation(line[-1].node)
    ordered = is_ordering or ("ordered" in cues and not name and not is_marked)
    has_or = any(statement.joiner == "or" for statement in line)
    is_listed = bool({"solve", "any_form"} & cues.keys()) or ("unordered" in cues and not has_or)
    is_set = bool(name) or is_marked or is_listed
    if len(values) > MAX_VALUES or (unknowns(*values) and not is_set):
        return ()
    return (Solutions(tuple(values), name, ordered, is_set or ordered),)


def _system(columns: dict[str, list[Node]]) -> tuple[Target, ...]:
    names = tuple(sorted(columns) if columns.keys() <= set("xyz") else columns)
    if "" in names or len(set(map(len, columns.values()))) > 1:
        return ()
    rows = tuple(zip(*(columns[name] for name in names), strict=True))
    return (coordinates.Coordinates(rows, names, is_named=True),)


def _formula(node: Node, question: Question) -> tuple[Target, ...]:
    first, last = sides(node)[0], sides(node)[-1]
    if not is_expression(last) or has(node, Op.PLUS_MINUS):
        return ()
    if not is_equation(node) or (unknowns(last) and same(first, last)):
        return (Expression(last),)
    is_quantity = "".join(unknowns(first)).isupper() or bare(first).op is Op.FUNCTION
    if not unknowns(last) and is_quantity and not has(first, Op.SUM):
        return (Expression(last, first),)  # AB = 2√3, sin θ = √3/2
    relation = _relation(node)
    is_named = is_unknown(first) and first.text not in {"y", *unknowns(last)}
    if is_named and "equation" not in question.cues:
        return (*relation, Expression(last, first))
    return relation
