"""A key that is one expression, ratio or matrix. Its working is a chain of equal things."""

from dataclasses import dataclass

from fewmark_shared.evidence import Span
from fewmark_worker.checks.algebra.compare.expressions import same
from fewmark_worker.checks.algebra.compare.forms import all_of
from fewmark_worker.checks.algebra.kinds.base import Finding, Match, compare, final_side, worst
from fewmark_worker.checks.algebra.kinds.working import is_identity
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    Statement,
    bare,
    has,
    is_expression,
    is_unknown,
    sides,
    unknowns,
)


@dataclass(frozen=True)
class Expression:
    key: Node
    label: Node | None = None
    """What the key calls it, as in `a_n = 2n + 1`."""

    @property
    def kind(self) -> str:
        names = {Op.RATIO: "ratio", Op.MATRIX: "matrix"}
        return names.get(self.key.op, "expression" if unknowns(self.key) else "number")

    @property
    def values(self) -> tuple[Node, ...]:
        return _entries(self.key)

    def find(self, statements: list[Statement], question: Question) -> Finding | None:
        chains = [self._chain(statement.node) for statement in statements]
        result = final_side(chains[-1], [self.key], question)
        if (match := self._compare(result, question)) is None:
            return None
        if len(chains[-1]) > 1 and is_identity(chains[-1]) is None and not match.is_equal:
            match = Match.UNKNOWN  # It is an equation, and its last side need not be the result.
        earlier = [side for chain in chains for side in chain if side is not result]
        if match is not Match.RIGHT and any(
            self._compare(side, question) is Match.RIGHT for side in earlier
        ):
            match = Match.RIVAL
        is_given = any(same(given, self.key) for given in question.given if is_expression(given))
        working: list[tuple[Span, bool | None]] = []
        for statement, chain in zip(statements, chains, strict=True):
            if len(chain) > 1:
                working.append((statement.span, self._is_true(chain)))
            elif statement is not statements[-1]:
                is_equal = self._is_true((chain[0], self.key))
                working.append((statement.span, is_equal or (is_equal if is_given else None)))
        is_offered = statements[-1].joiner != "⇒" and len(chains[-1]) == 1
        if is_offered and match is Match.WRONG:
            match = Match.UNKNOWN  # A list, where one thing is due.
        return Finding(match, statements[-1].span, working)

    def _chain(self, node: Node) -> tuple[Node, ...]:
        first, *rest = chain = sides(node)
        is_new_letter = is_unknown(first) and first.text not in unknowns(self.key, *rest)
        is_segment = (
            not has(first, Op.NUMBER) and "".join(unknowns(first) - unknowns(self.key)).isupper()
        )
        return (
            tuple(rest) if rest and (first == self.label or is_new_letter or is_segment) else chain
        )

    def _is_true(self, chain: tuple[Node, ...]) -> bool | None:
        if all(side.op is Op.RATIO for side in chain):
            return all_of(map(_in_proportion, chain, chain[1:]))
        return is_identity(chain)

    def _compare(self, result: Node, question: Question) -> Match | None:
        if is_expression(self.key):
            is_one_value = is_expression(result) and not has(result, Op.PLUS_MINUS)
            return compare(result, self.key, question) if is_one_value else None
        if result.op is not self.key.op:
            return None
        ours, theirs = _entries(result), _entries(self.key)
        if [len(row.args) for row in _rows(result)] != [len(row.args) for row in _rows(self.key)]:
            is_transposed = len(ours) == len(theirs)
            return Match.UNKNOWN if is_transposed else Match.WRONG
        match = worst([compare(a, b, question) for a, b in zip(ours, theirs, strict=True)])
        if match is Match.WRONG and result.op is Op.RATIO and _in_proportion(result, self.key):
            if "any_form" in question.cues:
                return Match.RIGHT
            return Match.WRONG_FORM if "simplified" in question.forms else Match.OTHER_FORM
        return match


def _rows(node: Node) -> tuple[Node, ...]:
    return node.args if node.op is Op.MATRIX else (node,)


def _entries(node: Node) -> tuple[Node, ...]:
    return (
        (node,) if is_expression(node) else tuple(bare(e) for row in _rows(node) for e in row.args)
    )


def _in_proportion(first: Node, second: Node) -> bool | None:
    if len(first.args) != len(second.args):
        return False
    return all_of(
        same(Node(Op.PRODUCT, (one, second.args[0])), Node(Op.PRODUCT, (other, first.args[0])))
        for one, other in zip(first.args, second.args, strict=True)
    )
