"""The grammar above expressions: relations, ratios, tuples, intervals, sets and matrices."""

from collections.abc import Iterator

from fewmark_worker.checks.algebra.reading.cursor import UnreadableError
from fewmark_worker.checks.algebra.reading.expressions import ExpressionParser, build
from fewmark_worker.checks.algebra.reading.tokens import Kind
from fewmark_worker.checks.algebra.tree import Node, Op, Statement, is_equation, is_expression

RELATIONS = ("=", "<", ">", "≤", "≥", "≠")
JOINERS = ("or", "and", ",")


class Parser(ExpressionParser):
    """Reads one line."""

    in_relation = False
    tuple_end = -1

    def statements(self) -> Iterator[Statement]:
        joiner = "⇒"
        while not self.sees("end"):
            start = self.peek().start
            node = self._relation()
            is_system = node.op is Op.AND and all(map(is_equation, node.args))
            for part in node.args if is_system else (node,):
                yield Statement(part, (start, self.peek(-1).end), joiner)
                joiner = "and"
            is_parted = self.peek().spaced or self.sees("end") or self.peek(-1).text == ")"
            if not (is_parted or self.peek().text in JOINERS):
                raise UnreadableError
            joiner = ","
            while sign := self.accept(*JOINERS):
                joiner = sign

    def starts_statement(self) -> bool:
        """Pupils run statements together, as in `3x=9 x=3 y=1`."""
        if self.peek(-1).text in RELATIONS or not self.in_relation:
            return False
        for at in range(self.at, len(self.tokens)):
            token = self.tokens[at]
            if token.text in JOINERS:
                break
            if token.text in RELATIONS:
                return self.peek(-1).kind is not Kind.SIGN or self.peek(-1).text in ")}"
        return False

    def _is_juxtaposed(self) -> bool:
        return self.at != self.tuple_end and super()._is_juxtaposed()

    def _relation(self) -> Node:
        outer, self.in_relation = self.in_relation, False
        parts, signs = [self._side()], ""
        while sign := self.accept(*RELATIONS):
            self.in_relation = True
            parts.append(self._side())
            signs += sign
        if not signs and self.accept("∈"):
            return Node(Op.MEMBER, (parts[0], self._side()))
        self.in_relation = outer
        return Node(Op.RELATION, tuple(parts), signs) if signs else parts[0]

    def _side(self) -> Node:
        if self._names_point():
            self.take()
        parts = [self.sum()]
        while self.accept(":"):
            parts.append(self.sum())
        if len(parts) > 1:
            return build(Op.RATIO, *parts)
        if not is_expression(parts[0]) and (sign := self.accept("∪", "U", "u", "∩")):
            with self.nested():
                return Node(Op.AND if sign == "∩" else Op.OR, (parts[0], self._side()))
        return parts[0]

    def _names_point(self) -> bool:
        """As the letter does in `P(2, 5)`."""
        if not (self.sees(Kind.LETTER, "(") and self.peek().text.isupper()):
            return False
        ends = (token.text for token in self.tokens[self.at :] if token.text in (",", ")"))
        return next(ends, "") == ","

    def _logic(self, word: str = "or") -> Node:
        parts: list[Node] = []
        while not parts or self.accept(word):
            parts.append(self._logic("and") if word == "or" else self._relation())
        return parts[0] if len(parts) == 1 else Node(Op[word.upper()], tuple(parts))

    def bracketed(self) -> Node:
        opening = self.expect("(", "[", "{", "⦃", "⟦")
        bars, self.open_bars = self.open_bars, 0
        if opening == "⟦":
            node = self._matrix()
        elif opening in "{⦃":
            node = self._braced(opening)
        else:
            node = self._tuple(opening)
        self.open_bars = bars
        if not is_expression(node):
            self.tuple_end = self.at
        return node

    def _items(self) -> tuple[Node, ...]:
        items = [self._logic()]
        while self.accept(","):
            items.append(self._logic())
        return tuple(items)

    def _tuple(self, opening: str) -> Node:
        items = self._items()
        brackets = opening + self.expect(")", "]")
        if len(items) == 1:
            if brackets not in ("()", "[]"):
                raise UnreadableError
            return Node(Op.BRACKETS, items) if is_expression(items[0]) else items[0]
        if all(item.op is Op.TUPLE for item in items):
            return Node(Op.MATRIX, tuple(build(Op.TUPLE, *row.args) for row in items))
        return build(Op.TUPLE, *items, text=brackets)

    def _braced(self, opening: str) -> Node:
        """A set, or a group of LaTeX's."""
        closing = "}" if opening == "{" else "⦄"
        if self.accept(closing):
            return Node(Op.SET)
        if self.sees(Kind.LETTER, "|") or self.sees(Kind.LETTER, ":"):
            self.at += 2
            node = self._logic()
            self.expect(closing)
            return node
        items = self._items()
        self.expect(closing)
        if opening == "{" and len(items) == 1:
            return items[0]
        return Node(Op.SET, items)

    def _matrix(self) -> Node:
        rows = []
        while not self.accept("⟧"):
            row = [self.sum()]
            while self.accept("&"):
                row.append(self.sum())
            rows.append(build(Op.TUPLE, *row))
            if not self.accept("\\\\") and not self.sees("⟧"):
                raise UnreadableError
        return Node(Op.MATRIX, tuple(rows))
