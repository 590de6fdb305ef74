"""Split a text into numbers, letters, signs and words, each with its place."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from fewmark_worker.checks.algebra.reading.notation import WORDS, Notation, any_of, plain
from fewmark_worker.checks.algebra.tree import CONSTANTS


class Kind(Enum):
    NUMBER = auto()
    LETTER = auto()
    FUNCTION = auto()
    SIGN = auto()
    FILLER = auto()
    NAME = auto()
    UNIT = auto()
    UNREAD = auto()


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int
    spaced: bool = False


_Pieces = list[tuple[Kind, str]]

_FUNCTIONS = frozenset(WORDS["functions"])
_SIGNS = {
    spelling.lower(): signs for signs, spellings in WORDS["signs"].items() for spelling in spellings
} | {prefix + name: name for name in _FUNCTIONS for prefix in ("", "\\")}
_WORDS = dict.fromkeys(WORDS["fillers"], Kind.FILLER) | dict.fromkeys(WORDS["names"], Kind.NAME)
_UNITS = frozenset(WORDS["units"])
_IN_A_RUN = re.compile(
    "|".join(sorted([*_FUNCTIONS, "cosec", "pi", "theta", "root"], key=len, reverse=True)) + "|."
)
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿˣʸᵃᵇᵏᵐᵗ", "₀₁₂₃₄₅₆₇₈₉ₙ"
_FUNCTION_NAME = r"[fghy]{1,2}(?:'+|\^\{?\(?-1\)?\}?|⁻¹)?\(-?\w{1,2}\)"
_TOKEN = re.compile(
    rf"""(?P<space>\ +)
    |(?P<line>\n|\.(?=\s|$|\$)|\\(?:begin|end)\{{(?:cases|align(?:ed)?\*?)\}})
    |(?P<unread>\.{{2,}}|[0-9]+(?:\.[0-9]+){{2,}}|(?<![^\n])\([0-9]\)(?=\ +\w))
    |(?P<label>(?:{_FUNCTION_NAME}|y'+|[auUST]n|[uT]\(n\)|P\([^()]{{1,8}}\)|[A-Z]'?\ ?[∩∪]\ ?[A-Z]'?
        |d[a-zA-Z]/d[a-z]|\\frac\{{d[a-z]\}}\{{d[a-z]\}})
        (?=\ *(?:=|is\b|的)))
    |(?P<grouped>[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+(?:\.[0-9]+)?(?![0-9]|,[0-9]))
    |(?P<scientific>[0-9]*\.?[0-9]+\ ?[eE]\ ?[-+]?[0-9]{{1,3}}(?![\w.]))
    |(?P<number>[0-9]+(?:\.[0-9]+)?|\.[0-9]+)
    |(?P<vulgar>[¼-¾⅐-⅞])
    |(?P<raised>[{_RAISED}]+|的-?[0-9a-z]+次[方幂]|<sup>[^<]{{1,20}}</sup>)
    |(?P<lowered>[{_LOWERED}]+)
    |(?P<begin>\\begin\{{(?:[pb]?matrix|array)\}}(?:\{{[clr]+\}})?)
    |(?P<end>\\end\{{(?:[pb]?matrix|array)\}})
    |(?P<word>(?i:{any_of([*_SIGNS, *_WORDS])}))
    |(?P<run>[A-Za-z]+|[α-ωΔ∞])
    |(?P<sign>\\\\|[-+±*/^=<>≤≥≠∈∪∩()\[\]{{}}|,:!_°&⇒又])
    |(?P<other>\\[A-Za-z]+|.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_FIXED = {"line": "⇒", "begin": "⟦", "end": "⟧"}
_OPERATOR = re.compile(r"[-+*/^=(){}0-9²³×]")


def tokenize(text: str, notation: Notation) -> Iterator[Token]:
    text = _unwrap(plain(text))
    unit = re.compile(notation.unit) if notation.unit else None
    at, spaced, after_value = 0, True, False
    while at < len(text):
        if unit and after_value and (match := unit.match(text, at)):
            pieces, end = [(Kind.UNIT, match[0])], match.end()
        else:
            pieces, end = _next(text, at, notation)
        for kind, piece in pieces:
            yield Token(kind, piece, at, end, spaced)
            spaced, after_value = False, kind in (Kind.NUMBER, Kind.LETTER) or piece in ")}"
        spaced = spaced or text[end - 1] == " "
        at = end


def _unwrap(text: str) -> str:
    """Blank the LaTeX commands that only set a font, with their braces."""
    return re.sub(
        r"(\\(?:text|mathrm|mathbf|mathbb|operatorname) *\{)([^{}]*)\}",
        lambda match: " " * len(match[1]) + match[2] + " ",
        text,
    )


def _next(text: str, at: int, notation: Notation) -> tuple[_Pieces, int]:
    match = _TOKEN.match(text, at)
    assert match is not None and match.lastgroup is not None
    group, found = match.lastgroup, match[0]
    is_two_things = (group == "grouped" and notation.several) or (
        group == "scientific" and "e" in (notation.letters or ())
    )
    if is_two_things:
        found = re.split("[, eE]", found)[0]
    if group in ("word", "run"):
        before, after = text[:at].rstrip()[-1:], text[match.end() :].lstrip()[:1]
        return _word(found, before, after, notation), match.end()
    return _pieces(group, found), at + len(found)


def _pieces(group: str, found: str) -> _Pieces:
    match group:
        case "space":
            return []
        case "number" | "grouped" | "scientific":
            return [(Kind.NUMBER, re.sub("[, ]", "", found).lower())]
        case "vulgar":
            top, bottom = unicodedata.normalize("NFKC", found).split("⁄")
            return _signs(f"frac {{ {top} }} {{ {bottom} }}")
        case "raised" | "lowered":
            inside = plain(unicodedata.normalize("NFKC", re.sub("</?sup>|[的次方幂]", "", found)))
            signs = " ".join(re.findall(r"[0-9]+|\S", inside))
            return _signs(f"{'^' if group == 'raised' else '_'} {{ {signs} }}")
        case "label":
            return [(Kind.NAME, found)]
        case "line" | "begin" | "end" | "sign":
            return [(Kind.SIGN, _FIXED.get(group, found))]
    return [(Kind.UNREAD, found)]


def _signs(signs: str) -> _Pieces:
    return [(_kind(sign), sign) for sign in signs.split()]


def _kind(sign: str) -> Kind:
    if sign in _FUNCTIONS:
        return Kind.FUNCTION
    if sign.isascii() and sign.isdigit():
        return Kind.NUMBER
    return Kind.LETTER if len(sign) == 1 and (sign.isalpha() or sign == "∞") else Kind.SIGN


def _word(word: str, before: str, after: str, notation: Notation) -> _Pieces:
    """A word of the tables, or letters that are multiplied: `at` is either, by its neighbours."""
    lower, letters = word.lower(), notation.letters
    if lower in _SIGNS:
        return _signs(_SIGNS[lower])
    if lower in _WORDS:
        is_operand = before in set("+-*/^=({") or after in set("^²³)}/*") or before.isdigit()
        is_product = len(word) == 2 and word.isascii() and is_operand and lower != "is"
        if not (is_product and (letters is None or set(word) <= letters | CONSTANTS)):
            is_named = _WORDS[lower] is Kind.FILLER or lower in notation.context
            return [(_WORDS[lower] if is_named else Kind.UNREAD, lower)]
    parts = [_SIGNS.get(part, part) for part in _IN_A_RUN.findall(word)]
    if letters is not None:
        parts = [p.swapcase() if p not in letters and p.swapcase() in letters else p for p in parts]
    if len(word) > 1 and not _is_product(word, parts, before + after, letters):
        return [(Kind.UNREAD, word)]
    return _signs(" ".join(parts))


def _is_product(word: str, parts: list[str], beside: str, letters: frozenset[str] | None) -> bool:
    singles = {part for part in parts if len(part) == 1}
    if letters is not None:
        strangers = singles - letters - CONSTANTS
        is_slip = len(parts) == 2 and len(strangers) == 1 and bool(singles & letters)
        return not strangers or (is_slip and word not in _UNITS and bool(_OPERATOR.search(beside)))
    is_alone = not beside or len(singles) < len(parts)
    return len(singles) <= 3 and len(parts) <= 4 and (is_alone or bool(_OPERATOR.search(beside)))
