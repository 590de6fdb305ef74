"""Parse tokens into chains of equal terms, in one pass and with no going back.

    chain   = term {equals term}
    term    = sum {onward sum}
    sum     = product {("+" | "-") product}
    product = signed {("*" | "/" | "÷" | nothing) signed}
    signed  = ["-" | "+"] atom ["^" signed]
    atom    = [label] (amount | "(" term ")" | "√" atom | frac atom atom) [label]

A term that holds an unknown has no value. It is left as text, and splits its chain.
"""

import re

from msgspec import Struct
from msgspec.structs import replace

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts.expressions import (
    RANKS,
    Amount,
    Expression,
    LimitError,
    Notation,
    Operation,
    operate,
)
from fewmark_worker.arithmetic.amounts.units import magnitude
from fewmark_worker.arithmetic.read.cleaning import FRACTION
from fewmark_worker.arithmetic.read.spoken import SAID
from fewmark_worker.arithmetic.read.tokens import Token
from fewmark_worker.arithmetic.word_lists import listed

MAX_DEPTH = 30
MAX_OPERATIONS = 200


class Chain(Struct, frozen=True, gc=False):
    """Terms with values, and the signs between them.

    `named` if it follows `name =`. `loose` if it goes on into algebra, as `46 = 2x` does.
    """

    terms: tuple[Expression, ...]
    links: tuple[str, ...]
    named: bool
    loose: bool


class Parser:
    """`chains` raises `LimitError` or `ZeroDivisionError`."""

    def __init__(self, tokens: list[Token]) -> None:
        end = tokens[-1].end if tokens else 0
        self._tokens = [*tokens, *[Token("stop", "", end, end)] * 4]
        self._count = len(tokens)
        self._at = self._depth = self._operations = 0
        self.garbled: list[int] = []
        """Where one operator follows another, so that the working cannot be read."""

    def chains(self) -> list[Chain]:
        chains = []
        while self._at < self._count:
            token = self._tokens[self._at]
            if token.kind in ("words", "stop", "close", "equals") or self._is_dash(token):
                self._at += 1
            elif token.kind == "open" and self._is_aside():
                self._at += 3
            elif chain := self._chain():
                chains.append(chain)
        return chains

    def _is_aside(self) -> bool:
        """As in "利息(万元)6", where the brackets multiply nothing."""
        inside, closing = self._tokens[self._at + 1 : self._at + 3]
        return (
            inside.kind == "words" and closing.kind == "close" and not _UNKNOWN.match(inside.text)
        )

    def _is_dash(self, token: Token) -> bool:
        """As in "Total - 585", which is not negative."""
        if token.text != "-":
            return False
        before, after = self._tokens[self._at - 1], self._tokens[self._at + 1]
        spaced = after.start > token.end or after.kind == "words"
        return spaced and before.kind == "words" and not _ENDS_IN_UNKNOWN.search(before.text[-3:])

    def _chain(self) -> Chain | None:
        tokens = self._tokens
        before = tokens[self._at - 1]
        named = before.kind == "equals" and before.text in ("=", "≈")
        terms: list[Expression] = []
        links: list[str] = []
        while term := self._term():
            terms.append(term)
            link = tokens[self._at]
            if link.kind != "equals" or not self._links(term, link):
                return Chain(tuple(terms), tuple(links), named, loose=False)
            links.append(link.text)
            self._at += 1
            if tokens[self._at].kind == "words" and not _HEDGE.fullmatch(tokens[self._at].text):
                return Chain(tuple(terms), tuple(links[:-1]), named, loose=False)
        return Chain(tuple(terms), tuple(links[:-1]), named, len(terms) == 1) if terms else None

    def _links(self, term: Expression, link: Token) -> bool:
        if link.text in ("=", "≈"):
            return True
        return isinstance(term, Operation) or link.text == f"{SAID}≈"

    def _term(self) -> Expression | None:
        tokens, first = self._tokens, self._at
        token, before = tokens[first], tokens[first - 1]
        self._operations = 0
        if token.kind == "amount" and self._stands_alone(tokens[first + 1], tokens[first + 2]):
            self._at += 1
            return token.amount
        algebra = before.kind == "words" and _follows_unknown(before, token)
        if token.kind in ("operator", "onward") and (algebra or token.text not in ("-", "+")):
            self._at += 1
            self._expression(0)
            return None
        term = self._expression(0)
        if self._at == first:
            self._at += 1
        if algebra or (token.text == "+" and before.kind in ("words", "close")):
            return None
        if isinstance(term, Amount) and token.text.endswith("(") and term.start == token.start:
            return replace(term, notation=replace(term.notation, form="bracketed"))
        return term

    def _stands_alone(self, ahead: Token, beyond: Token) -> bool:
        """Most numbers in prose do, and need not go down the grammar."""
        if ahead.kind != "words":
            return ahead.kind in ("equals", "stop")
        return beyond.kind != "operator" and ahead.text != "又" and not _UNKNOWN.match(ahead.text)

    def _expression(self, least: int) -> Expression | None:
        """Precedence climbing: take operators of rank `least` or above."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise LimitError
        left = self._signed()
        while True:
            operator, rank, skip = self._operator(left)
            if rank < least or not operator:
                self._depth -= 1
                return left
            sign = self._tokens[self._at + skip - 1]
            self._at += skip
            written = skip and sign.end - sign.start < 3 and sign.text != "from"
            right = self._right(operator, rank, sign)
            if operator == "from":
                operator, left, right = "-", right, left
            ends = not skip and self._tokens[self._at].kind not in ("operator", "equals", "close")
            glossed = _glossed(left, right) if ends else None
            left = glossed or self._operate(operator, left, right, sign.start if written else -1)

    def _operator(self, left: Expression | None) -> tuple[str, int, int]:
        """The operator ahead, its rank, and the number of tokens up to its right operand."""
        tokens, at = self._tokens, self._at
        token, skip = tokens[at], 1
        if token.kind == "words":
            after = tokens[at + 1]
            if _UNKNOWN.match(token.text) and tokens[at - 1].kind != "words":
                return "*", RANKS["*"], 0
            if after.kind not in ("operator", "equals", "close") or not _LABEL.fullmatch(
                token.text
            ):
                return "", 0, 0
            if after.kind != "operator":
                # After a lone number, the words name what comes next: "成本=50元 利润=…".
                self._at += self._depth > 1 or isinstance(left, Operation)
                return "", 0, 0
            signs = token.end < after.start and after.end == tokens[at + 2].start
            if after.text == "^" or (after.text == "-" and signs):
                return "", 0, 0
            token, skip = after, 2
        if token.kind == "operator":
            operator = "*" if token.text == "x" else token.text
            return operator, RANKS.get(operator, RANKS["-"]), skip
        if token.kind == "onward":
            return token.text, 0, skip
        return ("*", RANKS["*"], 0) if self._is_factor(token) else ("", 0, 0)

    def _is_factor(self, token: Token) -> bool:
        """Whether it multiplies what it follows, with no sign: `4(100)`, `2√3`, `36π`."""
        before = self._tokens[self._at - 1]
        scaled = before.amount and before.amount.full is not before.amount.face
        if scaled or before.kind == "words":
            return False
        if token.kind == "open":
            measured = before.amount and before.amount.notation.measure.unit
            return before.end == token.start and not measured and self._holds_working()
        if token.amount and token.kind == "amount":
            tight = before.kind == "close" and before.end == token.start and before.text != "}"
            return tight or token.amount.notation.form == "constant"
        return token.kind == "prefix"

    def _holds_working(self) -> bool:
        inside = self._tokens[self._at + 1]
        return inside.kind != "words" or bool(_UNKNOWN.match(inside.text))

    def _right(self, operator: str, rank: int, sign: Token) -> Expression | None:
        token = self._tokens[self._at]
        if token.kind in ("operator", "equals") and token.text not in ("-", "+"):
            self.garbled.append(token.start)
        spaced = sign.end < token.start
        if (operator == "÷" or (operator == "/" and spaced)) and self._is_fraction(self._at):
            return self._fraction()
        return self._expression(rank if operator == "^" else max(rank + 1, 1))

    def _signed(self) -> Expression | None:
        token = self._tokens[self._at]
        if token.kind != "operator" or token.text not in ("-", "+"):
            return self._atom()
        self._at += 1
        inner = self._expression(RANKS["^"])
        if inner is None or token.text == "+":
            return inner
        if isinstance(inner, Amount):
            notation = replace(inner.notation, text=f"-{inner.notation.text}")
            face = -inner.face
            full = face if inner.full is inner.face else -inner.full
            return Amount(face, full, token.start, inner.end, notation)
        return self._operate("neg", _implied(0, token), inner)

    def _atom(self) -> Expression | None:
        token = self._tokens[self._at]
        if token.kind == "words":
            self._at += 1
            ahead = self._tokens[self._at]
            if (
                ahead.kind != "amount"
                or _UNKNOWN.match(token.text)
                or not _LABEL.fullmatch(token.text)
            ):
                return None
            token = ahead
        if token.kind == "amount":
            self._at += 1
            return self._mixed(token.amount)
        if token.kind == "open":
            return self._measured(self._group())
        if token.kind != "prefix":
            return None
        self._at += 1
        if token.text != FRACTION:
            degree = _implied(3 if token.text == "∛" else 2, token)
            return self._operate("√", degree, self._expression(RANKS["√"]))
        top = self._group()
        fraction = self._operate("/", top, self._group())
        return self._measured(fraction and replace(fraction, start=token.start))

    def _group(self) -> Expression | None:
        """A bracket that is never closed ends with the term."""
        opening = self._tokens[self._at]
        if opening.kind != "open":
            return None
        self._at += 1
        inner = self._expression(0)
        closing = self._tokens[self._at]
        if closing.kind != "close":
            return inner
        self._at += 1
        return inner and replace(inner, start=opening.start, end=closing.start + 1)

    def _measured(self, inner: Expression | None) -> Expression | None:
        closing = self._tokens[self._at - 1]
        if closing.kind != "close" or not closing.amount:
            return inner
        return self._operate("unit", inner, closing.amount)

    def _mixed(self, units: Amount | None) -> Expression | None:
        """`1 1/2`, `1又1/2` and `1½`."""
        tokens, at = self._tokens, self._at
        if (
            tokens[at].kind in ("operator", "equals")
            or not units
            or not units.notation.text.isdecimal()
        ):
            return units
        at += tokens[at].text == "又"
        if self._is_fraction(at):
            top, bottom = tokens[at].amount, tokens[at + 2].amount
        elif tokens[at].text == FRACTION and [t.text for t in tokens[at + 1 : at + 7]] == _BRACED:
            top, bottom = tokens[at + 2].amount, tokens[at + 5].amount
        else:
            return units
        if not (top and bottom and top.face < bottom.face):
            return units
        self._at = at
        part = self._atom() if tokens[at].text == FRACTION else self._fraction()
        return self._operate("mixed", units, part)

    def _is_fraction(self, at: int) -> bool:
        top, bar, bottom = self._tokens[at : at + 3]
        tight = bar.text == "/" and top.end == bar.start and bar.end == bottom.start
        return tight and top.kind == bottom.kind == "amount"

    def _fraction(self) -> Expression | None:
        top, bar, bottom = self._tokens[self._at : self._at + 3]
        self._at += 3
        return self._operate("/", top.amount, bottom.amount, bar.start)

    def _operate(
        self, operator: str, left: Expression | None, right: Expression | None, at: int = -1
    ) -> Operation | None:
        self._operations += 1
        if self._operations > MAX_OPERATIONS:
            raise LimitError
        if left is None or right is None or (operator == ":" and not right.face):
            return None
        return operate(operator, left, right, at)


_BRACED = ["{", "", "}", "{", "", "}"]
_LETTER = r"(?:[b-hj-zα-ω]\d?|[ai](?! [a-z]))"
_UNKNOWN = re.compile(
    rf"(?:{_LETTER}|[xyz]{{2,3}}|a[bcx]|b[cx]|{listed('functions')})(?![a-z.'{HAN}])(?! [a-z]{{2}})"
)
_ENDS_IN_UNKNOWN = re.compile(r"(?<![a-z'])[a-zα-ω]\d?$")
_FUNCTION = re.compile(rf"{listed('functions')}$")
_LABEL = re.compile(rf"(?!.*{listed('concluding')})(?:[a-z'/-]+ ?){{1,6}}+|[/{HAN}a-z]{{1,12}}")
_HEDGE = re.compile(listed("roughly"))


def _follows_unknown(words: Token, token: Token) -> bool:
    """`x-5`, `f(3)` and `log 100` begin before the token does."""
    tail = words.text[-5:]
    if token.kind == "operator" or (token.kind == "open" and words.end == token.start):
        return bool(_ENDS_IN_UNKNOWN.search(tail) or _FUNCTION.search(tail))
    return False


def _glossed(left: Expression | None, right: Expression | None) -> Amount | None:
    """In `113(100+13)` the brackets explain the number, and do not multiply it."""
    number, working = (left, right) if isinstance(left, Amount) else (right, left)
    if not (left and right and isinstance(number, Amount) and isinstance(working, Operation)):
        return None
    if working.operator == "√" or magnitude(number.face - working.face) * 2 > number.notation.place:
        return None
    return replace(number, start=left.start, end=right.end)


def _implied(value: int, token: Token) -> Amount:
    return Amount(value, value, token.start, token.end, Notation(str(value)))
