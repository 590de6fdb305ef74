"""The digits, letters and signs of a text in order, without what merely stands between them.

A wrong result with the key's outline may be the right one on a poor keyboard: `6x*2` for `6x²`,
`22×3` for `2²×3`, `3/-2` for `3 or -2`.
"""

import re

from fewmark_worker.checks.algebra.reading.notation import Notation, plain
from fewmark_worker.checks.algebra.reading.tokens import Kind, Token, tokenize

_SIGNS = frozenset("+-±<>≤≥≠|!^")
_BULLET_OR_THOUSANDS = re.compile(r"^- |(?<=[0-9])[.](?=[0-9]{3}\b)")
_HYPHEN_OF_MIXED = re.compile(r"(?<=[0-9])-(?=[0-9]+/[0-9])")
_NAME = re.compile(r"\b[A-Za-z] *=")


def outlines(text: str, notation: Notation, *, brackets: bool) -> set[str]:
    """`brackets` keeps them and the names of values, as points and intervals need."""
    text = plain(text)
    found = set()
    for variant in {text, _BULLET_OR_THOUSANDS.sub("", text), _HYPHEN_OF_MIXED.sub(" ", text)}:
        tokens = list(tokenize(variant if brackets else _NAME.sub(" ", variant), notation))
        following = [*(token.kind for token in tokens[1:]), Kind.SIGN]
        outline = " ".join(
            token.text.replace(".", " ")
            for token, after in zip(tokens, following, strict=False)
            if _counts(token, after) or (brackets and token.text in "()[]")
        )
        found |= {outline.replace(" ^ ", " "), outline.replace(" ^ ", "")}
    return found


def _counts(token: Token, after: Kind) -> bool:
    if token.text == "/":
        return after is Kind.LETTER
    if token.kind is Kind.LETTER:
        return token.text != "x" or after is not Kind.NUMBER
    return token.kind in (Kind.NUMBER, Kind.FUNCTION) or token.text in _SIGNS
