"""Read a whole text: its statements, and every stretch of it that was not understood."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from fewmark_shared.evidence import Span
from fewmark_worker.checks.algebra.reading.cursor import UnreadableError
from fewmark_worker.checks.algebra.reading.grammar import JOINERS, RELATIONS, Parser
from fewmark_worker.checks.algebra.reading.notation import Ambiguity, Choices, Notation, plain
from fewmark_worker.checks.algebra.reading.tokens import Kind, Token, tokenize
from fewmark_worker.checks.algebra.tree import Statement, TooLargeError

# With the depth of brackets and the limits on values, these keep an answer well under a second.
MAX_CHARACTERS = 2000
MAX_TOKENS = 500
MAX_STATEMENTS = 40
MAX_COMMAS = 40
MAX_BRANCHES = 32
MAX_DIGITS = 100

_COMMA_IN_DIGITS = re.compile(r"(?<=[0-9]),(?=[0-9])")
_WORDS = (Kind.FILLER, Kind.NAME, Kind.UNREAD)


class Parsed(NamedTuple):
    statements: list[Statement]
    unread: list[Span]
    ambiguities: frozenset[Ambiguity]
    has_unit: bool


def parse(text: str, notation: Notation, flipped: frozenset[Ambiguity] = frozenset()) -> Parsed:
    if len(text) > MAX_CHARACTERS:
        raise TooLargeError
    choices = Choices(flipped)
    if _COMMA_IN_DIGITS.search(text) and choices.other(Ambiguity.DECIMAL_COMMA):
        text = _COMMA_IN_DIGITS.sub(".", text)
    tokens = list(tokenize(text, notation))
    longest = max((len(token.text) for token in tokens), default=0)
    commas = sum(token.text == "," for token in tokens)
    if len(tokens) > MAX_TOKENS or longest > MAX_DIGITS or commas > MAX_COMMAS:
        raise TooLargeError
    notation = notation._replace(
        numbered=frozenset(re.findall(r"([a-z])1 *=", plain(text).lower()))
    )
    unread: list[Span] = []
    statements: list[Statement] = []
    branches = 0
    for line in _lines([token for token in tokens if token.kind is not Kind.UNIT], unread):
        if signs := sum(token.text == "±" for token in line):
            branches += 2**signs
        if branches > MAX_BRANCHES:
            raise TooLargeError
        joiner = line.pop(0).text if line[0].text in JOINERS else "⇒"
        try:
            found = list(Parser(line, notation, choices).statements())
        except UnreadableError:
            unread.append((line[0].start, line[-1].end))
        else:
            statements += [first._replace(joiner=joiner) for first in found[:1]] + found[1:]
    if len(statements) > MAX_STATEMENTS:
        raise TooLargeError
    has_unit = any(token.kind is Kind.UNIT for token in tokens)
    return Parsed(statements, _merged(unread, text), frozenset(choices.met), has_unit)


def _lines(tokens: list[Token], unread: list[Span]) -> Iterator[list[Token]]:
    """The runs of algebra between words and line breaks. One that begins with `=` carries on."""
    line: list[Token] = []
    gap: list[Token] = []
    names: set[str] = set()
    for is_gap, group in groupby(_without_layout(tokens), _is_gap):
        run = list(group)
        if is_gap:
            gap = run
            unread += [(token.start, token.end) for token in run if token.kind is Kind.UNREAD]
            # A second name makes a second result, and which is which would be lost.
            named = [token for token in run if token.kind is Kind.NAME]
            unread += [(t.start, t.end) for t in named if line and names and t.text not in names]
            names |= {token.text for token in named}
            continue
        is_named = any(token.kind in _WORDS for token in gap[-1:])
        if line and gap and not any(token.text == "⇒" for token in gap):
            if _says_equals(line, gap):
                run.insert(0, gap[0]._replace(kind=Kind.SIGN, text="="))
                is_named = False
            elif line[-1].text not in JOINERS and run[0].text not in JOINERS:
                unread.append((gap[0].start, gap[-1].end))
        if line and run[0].text == "=" and not is_named:
            line += run
            continue
        if line:
            yield line
        line = _trimmed(run)
    if line:
        yield line


def _is_gap(token: Token) -> bool:
    return token.kind in _WORDS or token.text == "⇒"


def _says_equals(line: list[Token], gap: list[Token]) -> bool:
    """As the word does in `x is 5`."""
    is_verb = gap[-1].text in ("is", "be", "是", "为", "為")
    is_letter = line[-1].kind is Kind.LETTER and (len(line) == 1 or line[-2].text in JOINERS)
    return is_verb and is_letter and all(token.kind is not Kind.UNREAD for token in gap)


def _trimmed(run: list[Token]) -> list[Token]:
    """Without the punctuation that ties it to the words before it."""
    while run and run[0].text in (":", "=", ","):
        run = run[1:]
    return run


def _without_layout(tokens: list[Token]) -> Iterator[Token]:
    """Outside a matrix, LaTeX's `\\\\` breaks a line and its `&` aligns one or means `and`."""
    in_matrix = False
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        in_matrix = token.text == "⟦" or (in_matrix and token.text != "⟧")
        if in_matrix:
            if token.text != "⇒":
                yield token
        elif token.text == "\\\\":
            yield token._replace(text="⇒")
        elif token.text != "&":
            yield token
        elif following is None or following.text not in RELATIONS:
            yield token._replace(text="and")


def _merged(spans: list[Span], text: str) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and not text[merged[-1][1] : start].strip():
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
