"""A key that is points, or the values of several unknowns: `(3, 1)` or `x = 3, y = 1`."""

from dataclasses import dataclass
from typing import NamedTuple

from fewmark_worker.checks.algebra.compare.expressions import same
from fewmark_worker.checks.algebra.kinds.assignment import assignment, solution_points
from fewmark_worker.checks.algebra.kinds.base import Finding, Match, compare, pair_off, worst
from fewmark_worker.checks.algebra.kinds.working import is_identity, is_true_at
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    Statement,
    branches,
    has_decimal,
    is_unknown,
    sides,
    span_of,
    split,
    unknowns,
)

Row = tuple[Node, ...]


class Given(NamedTuple):
    rows: list[Row]
    statements: list[Statement]


def tuples(statements: list[Statement]) -> Given:
    """The points on which the statements end."""
    given = Given([], [])
    for statement in reversed(statements):
        last = sides(statement.node)[-1]
        items = last.args if last.op is Op.SET else (last,)
        if not items or any(item.op is not Op.TUPLE for item in items):
            break
        given.rows[:0] = [way.args for item in items for way in branches(item)]
        given.statements.insert(0, statement)
    return given


def columns(
    statements: list[Statement],
    parameters: frozenset[str],
    kept: frozenset[str],
    question: Question,
) -> dict[str, list[tuple[Node, Statement]]]:
    """The values that each name is given. In `x = 1 or 2` both are x's."""
    found: dict[str, list[tuple[Node, Statement]]] = {}
    for line in split(statements):
        name = ""
        for statement in line:
            given = assignment(statement.node, parameters, kept)
            if given and (given.name or len(given.chain) == 1):
                name = given.name or name
                found.setdefault(name, []).extend(
                    (v, statement) for v in given.values((), question)
                )
    return found


@dataclass(frozen=True)
class Coordinates:
    rows: tuple[Row, ...]
    names: tuple[str, ...]
    is_named: bool
    """The key names the values, so their order is only a custom."""

    @property
    def kind(self) -> str:
        return "solutions" if self.is_named else "coordinates"

    @property
    def values(self) -> tuple[Node, ...]:
        return tuple(entry for row in self.rows for entry in row)

    def find(self, statements: list[Statement], question: Question) -> Finding | None:
        given = tuples(statements)
        if any(sides(s.node)[-1].text in ("[)", "(]", "[]") for s in given.statements):
            return None
        if given.rows:
            match = self._match(given.rows, question, by_name=False)
            chosen = given.statements
        elif found := self._assigned(statements, question):
            match, chosen = found
        else:
            return None
        at = solution_points(self.names, list(self.rows))
        is_rounded = any(map(has_decimal, self.values))
        working = []
        for statement in statements:
            chain = [side for side in sides(statement.node) if not _is_label(side)]
            if statement not in chosen:
                working.append((statement.span, is_true_at(statement.node, at, rounded=is_rounded)))
            elif len(chain) > 1:
                working.append((statement.span, is_identity(chain)))
        return Finding(match, span_of(chosen), working)

    def _assigned(
        self, statements: list[Statement], question: Question
    ) -> tuple[Match, list[Statement]] | None:
        found = columns(statements, unknowns(*self.values), frozenset(self.names), question)
        if not all(found.values()):
            return None
        if list(found) == [""]:
            chosen = [statement for _, statement in found[""]]
            is_set = statements[-1].node.op is Op.SET
            if chosen[-1] is not statements[-1] or len(self.rows) > 1 or is_set:
                return None
            return self._match([tuple(v for v, _ in found[""])], question, by_name=False), chosen
        if not found or not found.keys() <= set(self.names):
            return None
        last = [found.get(name, [])[-len(self.rows) :] for name in self.names]
        chosen = [
            s for s in statements if any(s is other for column in last for _, other in column)
        ]
        values = [[v for v, _ in column] for column in last]
        if len(set(map(len, values))) == 1:
            return self._match(list(zip(*values, strict=True)), question, by_name=True), chosen
        if chosen[-1] is not statements[-1] or (all(values) and len(self.rows) > 1):
            return Match.UNKNOWN, chosen
        is_part = all(
            any(same(v, row[at]) for row in self.rows) for at, c in enumerate(values) for v in c
        )
        return Match.MISSING if is_part else Match.WRONG, chosen

    def _match(self, rows: list[Row], question: Question, *, by_name: bool) -> Match:
        def match(at: int, key: int) -> Match:
            if len(rows[at]) != len(self.rows[key]):
                return Match.WRONG
            pairs = zip(rows[at], self.rows[key], strict=True)
            return worst([compare(ours, theirs, question) for ours, theirs in pairs])

        if len(self.rows) == 1:
            rows = [row for at, row in enumerate(rows) if row not in rows[:at]]
        found = pair_off(len(rows), len(self.rows), match)
        if found is Match.EXTRA and len(self.rows) == 1:
            return Match.RIVAL
        order_is_open = len(self.rows) > 1 if by_name else self.is_named
        if found is Match.WRONG and order_is_open:
            ours = [entry for row in rows for entry in row]
            if all(any(same(entry, key) for entry in ours) for key in self.values):
                return Match.UNKNOWN
        return found


def _is_label(side: Node) -> bool:
    return all(map(is_unknown, side.args if side.op is Op.TUPLE else (side,)))
