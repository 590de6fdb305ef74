"""The grammar of expressions, by recursive descent: sum, product, power, atom."""

from abc import ABC, abstractmethod

from fewmark_worker.checks.algebra.reading.cursor import Cursor, UnreadableError
from fewmark_worker.checks.algebra.reading.notation import Ambiguity, Choices, Notation
from fewmark_worker.checks.algebra.reading.tokens import Kind, Token
from fewmark_worker.checks.algebra.tree import (
    ONE,
    Node,
    Op,
    bare,
    is_expression,
    is_plain_number,
    quotient,
    unsigned,
)

_SIGNED = {"-": Op.MINUS, "±": Op.PLUS_MINUS}
_ROOTS = {"sqrt": "2", "cbrt": "3"}
_CIRCULAR = ("sin", "cos", "tan", "sec", "csc", "cot")
_INVERTIBLE = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_TEN, _E = Node(Op.NUMBER, text="10"), Node(Op.SYMBOL, text="e")


def build(op: Op, *args: Node, text: str = "") -> Node:
    """An operation on expressions: nothing adds an interval or squares an inequality."""
    if not all(map(is_expression, args)):
        raise UnreadableError
    return Node(op, args, text)


def _joined(op: Op, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else build(op, *parts)


class ExpressionParser(Cursor, ABC):
    def __init__(self, tokens: list[Token], notation: Notation, choices: Choices) -> None:
        super().__init__(tokens)
        self.notation, self.choices = notation, choices
        self.open_bars = self.open_functions = 0

    @abstractmethod
    def bracketed(self) -> Node:
        """What an opening bracket begins."""

    @abstractmethod
    def starts_statement(self) -> bool:
        """Whether a space before the next token parts two statements."""

    def sum(self) -> Node:
        parts = [self._signed()]
        while self.peek().text in ("+", "-", "±") and not self._starts_value(parts):
            parts.append(self._signed())
        divided = [i for i, part in enumerate(parts) if _ends_in_divisor(unsigned(part))]
        if len(parts) > 1 and len(divided) == 1 and self.choices.other(Ambiguity.FRACTION_BAR):
            return _over_one_bar(parts, divided[0])
        return _joined(Op.SUM, parts)

    def _starts_value(self, parts: list[Node]) -> bool:
        """As the minus does in `3 -2`."""
        return (
            self.notation.several
            and self.peek().spaced
            and not self.peek(1).spaced
            and self.peek(1).kind is Kind.NUMBER
            and self.peek(2).kind is not Kind.LETTER
            and is_plain_number(_joined(Op.SUM, parts))
            and (not self.sees("=", ahead=-2) or self.choices.other(Ambiguity.SPACED_NUMBERS))
        )

    def _signed(self) -> Node:
        is_typed = self.peek().end - self.peek().start == len("+-") and self.sees("±")
        is_between = self.at > 0 and not self.sees("=", ahead=-1)
        sign = self.accept("+", "-", "±")
        if is_typed and is_between and self.choices.other(Ambiguity.PLUS_THEN_MINUS):
            sign = "-"
        node = self._product()
        return build(_SIGNED[sign], node) if sign in _SIGNED else node

    def _product(self) -> Node:
        parts = [self._operand()]
        while True:
            if self.accept("*") or self._accept_x_as_times():
                parts.append(self._multiplier())
            elif self.accept("/"):
                parts.append(build(Op.RECIPROCAL, self._divisor(parts[-1])))
            elif self._is_juxtaposed():
                parts.append(self._power())
            else:
                return _joined(Op.PRODUCT, parts)

    def _operand(self) -> Node:
        if sign := self.accept("-", "+"):
            node = self._power()
            return build(Op.MINUS, node) if sign == "-" else node
        return self._power()

    def _multiplier(self) -> Node:
        lost = self.sees("10", "-", Kind.NUMBER) or self.sees("10", Kind.NUMBER)
        if lost and self.choices.other(Ambiguity.LOST_EXPONENT):
            return build(Op.POWER, self._atom(), self._operand())
        return self._operand()

    def _x_is_times(self) -> bool:
        if self.peek().text not in ("x", "X") or self.peek(-1).kind is Kind.FUNCTION:
            return False
        following, letters = self.peek(1), self.notation.letters
        is_before_number = following.kind is Kind.NUMBER
        if not (is_before_number or self._starts_factor(1)):
            return False
        if letters is None:
            return is_before_number
        is_spaced = self.peek().spaced and following.spaced
        if "x" not in letters or (is_before_number and is_spaced) or self.sees("10", "^", ahead=1):
            return True
        return self.choices.other(Ambiguity.X_AS_TIMES)

    def _accept_x_as_times(self) -> bool:
        return self._x_is_times() and bool(self.take())

    def _starts_factor(self, ahead: int = 0) -> bool:
        token = self.peek(ahead)
        return token.kind in (Kind.LETTER, Kind.FUNCTION) or token.text in ("(", "[", "{", "frac")

    def _is_juxtaposed(self) -> bool:
        token = self.peek()
        if token.spaced and self.starts_statement():
            return False
        if token.kind is Kind.NUMBER:
            return not token.spaced and self.peek(-1).text in (")", "]", "}", "π")
        return self._starts_factor() or (token.text == "|" and not self.open_bars)

    def _touches(self) -> bool:
        return not self.peek().spaced and self._is_juxtaposed() and not self._x_is_times()

    def _touching(self, first: Node) -> Node:
        """With the factors that follow it without a sign or a space."""
        parts = [first]
        while self._touches():
            parts.append(self._power())
        return _joined(Op.PRODUCT, parts)

    def _divisor(self, dividend: Node) -> Node:
        node = self._operand()
        if not self._touches():
            return node
        if dividend.op is Op.NUMBER and node.op is Op.NUMBER:
            is_below = self.choices.other(Ambiguity.FRACTION_THEN_FACTOR)
        else:
            is_below = not self.choices.other(Ambiguity.DIVISOR)
        return self._touching(node) if is_below else node

    def _power(self) -> Node:
        with self.nested():
            node = self._atom()
            if self.sees("!") and not self._accept_exclamation():
                node = build(Op.FUNCTION, node, text=self.take().text)
            if self.accept("^"):
                node = build(Op.POWER, node, self._exponent())
            if self.accept("°") and self.open_functions:
                node = build(Op.FUNCTION, node, text="°")
            return node

    def _accept_exclamation(self) -> bool:
        is_last = self.sees("!", "end") and "!" not in self.notation.context
        return is_last and self.choices.other(Ambiguity.EXCLAMATION) and bool(self.take())

    def _exponent(self) -> Node:
        if self.sees("{"):
            return self._atom()
        is_bracketed = self.sees("(")
        node = self._operand()
        return node if is_bracketed else self._reach(node)

    def _reach(self, node: Node) -> Node:
        """What an exponent or a root without brackets covers."""
        if (self.sees("/") or self._touches()) and self.choices.other(Ambiguity.SHORT_REACH):
            return quotient(node, self._power()) if self.accept("/") else self._touching(node)
        goes_on = self.peek().text in ("+", "-") and not self.peek().spaced
        if goes_on and node.op is Op.SYMBOL and self.choices.other(Ambiguity.LONG_REACH):
            return build(Op.SUM, node, self._signed())
        return node

    def _atom(self) -> Node:
        match self.peek():
            case Token(kind=Kind.NUMBER):
                return self._number()
            case Token(kind=Kind.LETTER):
                return self._letter()
            case Token(kind=Kind.FUNCTION):
                return self._function()
            case Token(text="frac"):
                self.take()
                top, bottom = self._latex_argument(), self._latex_argument()
                return build(Op.BRACKETS, build(Op.PRODUCT, top, build(Op.RECIPROCAL, bottom)))
            case Token(text="|"):
                self.take()
                self.open_bars += 1
                node = self.sum()
                self.open_bars -= 1
                self.expect("|")
                return build(Op.FUNCTION, node, text="abs")
        return self.bracketed()

    def _latex_argument(self) -> Node:
        token = self.peek()
        if token.kind is not Kind.NUMBER:
            with self.nested():
                return self._atom()
        if len(token.text) > 1 and token.text.isdigit():  # \frac12
            self.tokens[self.at] = token._replace(text=token.text[1:])
            return Node(Op.NUMBER, text=token.text[0])
        return Node(Op.NUMBER, text=self.take().text)

    def _number(self) -> Node:
        is_part = self.peek(-1).text in ("/", "^") or self.peek(-1).kind is Kind.FUNCTION
        whole = Node(Op.NUMBER, text=self.take().text)
        if is_part or not whole.text.isdigit():
            return whole
        if self.sees("frac", "{", Kind.NUMBER, "}", "{", Kind.NUMBER, "}"):
            return build(Op.MIXED_NUMBER, whole, bare(self._atom()))
        several = self.notation.several
        word = int(self.sees("又") or (self.sees("and") and not several))
        if not self.sees(Kind.NUMBER, "/", Kind.NUMBER, ahead=word):
            return whole
        if not word and self.starts_statement():
            return whole
        if several and not word and self.choices.other(Ambiguity.SPACED_NUMBERS):
            return whole
        top, bottom = (Node(Op.NUMBER, text=self.peek(word + at).text) for at in (0, 2))
        self.at += word + 3
        return build(Op.MIXED_NUMBER, whole, quotient(top, bottom))

    def _letter(self) -> Node:
        name = self.take().text
        if self.accept("_"):
            return Node(Op.SYMBOL, text=f"{name}_{self._subscript()}")
        node = Node(Op.SYMBOL, text=name)
        if self.peek().kind is not Kind.NUMBER or self.peek().spaced or name == "π":
            return node
        subscripted = f"{name}_{self.peek().text}"
        if subscripted in (self.notation.letters or ()) or self._numbers_solutions(name):
            self.take()
            return Node(Op.SYMBOL, text=subscripted)
        if self.notation.letters is None:
            raise UnreadableError  # In a key it is a code or a formula: B12, CO2.
        op = Op.PRODUCT if self.choices.other(Ambiguity.DIGIT_AFTER_LETTER) else Op.POWER
        return build(op, node, Node(Op.NUMBER, text=self.take().text))

    def _numbers_solutions(self, name: str) -> bool:
        """As the digits do in `x1 = 3, x2 = -2`."""
        return self.sees(Kind.NUMBER, "=") and name in self.notation.numbered

    def _subscript(self) -> str:
        is_braced = self.accept("{")
        if self.peek().kind not in (Kind.NUMBER, Kind.LETTER):
            raise UnreadableError
        text = self.take().text
        if is_braced:
            self.expect("}")
        return text

    def _function(self) -> Node:
        name = self.take().text
        if name in _ROOTS:
            return self._root(Node(Op.NUMBER, text=_ROOTS[name]))
        base = self._log_base() if name == "log" else _TEN
        exponent = self._function_power() if self.accept("^") else None
        if name in _INVERTIBLE and exponent and bare(exponent) == Node(Op.MINUS, (ONE,)):
            name, exponent = "a" + name, None
        self.open_functions += 1
        argument = self._argument()
        self.open_functions -= 1
        if name in _CIRCULAR and argument.op is Op.NUMBER and float(argument.text) >= 10:
            argument = build(Op.FUNCTION, argument, text="°")
        if name in ("ln", "lg", "log"):
            node = build(Op.FUNCTION, argument, _E if name == "ln" else base, text="log")
        elif name == "exp":
            node = build(Op.POWER, _E, argument)
        else:
            node = build(Op.FUNCTION, argument, text=name)
        return build(Op.POWER, node, exponent) if exponent else node

    def _function_power(self) -> Node:
        is_negative = self.accept("-")
        node = self._latex_argument()
        return build(Op.MINUS, node) if is_negative else node

    def _log_base(self) -> Node:
        if self.accept("_") or (self.sees(Kind.NUMBER, "(") and not self.peek().spaced):
            return (
                Node(Op.NUMBER, text=self.take().text) if self.sees(Kind.NUMBER) else self._atom()
            )
        return _E if self.choices.other(Ambiguity.LOG_BASE) else _TEN

    def _argument(self) -> Node:
        if self.peek().text in ("(", "{", "[", "|"):
            return bare(self._atom())
        parts = [self._operand()]
        while self.peek().kind is Kind.LETTER and self._touches():
            parts.append(self._power())
        node = _joined(Op.PRODUCT, parts)
        if self.sees("/", Kind.NUMBER) and self.choices.other(Ambiguity.SHORT_REACH):
            self.take()
            return quotient(node, self._power())
        return node

    def _root(self, index: Node) -> Node:
        if self.sees("[", Kind.NUMBER, "]"):
            index = Node(Op.NUMBER, text=self.peek(1).text)
            self.at += 3
        is_bracketed = self.peek().text in ("(", "{", "[")
        is_negative = self.accept("-")
        with self.nested():
            node = bare(self._atom()) if is_bracketed else self._reach(self._atom())
        return build(Op.FUNCTION, build(Op.MINUS, node) if is_negative else node, index, text="√")


def _ends_in_divisor(term: Node) -> bool:
    return term.op is Op.PRODUCT and term.args[-1].op is Op.RECIPROCAL


def _over_one_bar(parts: list[Node], at: int) -> Node:
    *top, bottom = unsigned(parts[at]).args
    last = _joined(Op.PRODUCT, top)
    above = [*parts[:at], build(Op.MINUS, last) if parts[at].op is Op.MINUS else last]
    return quotient(_joined(Op.SUM, above), _joined(Op.SUM, [*bottom.args, *parts[at + 1 :]]))
