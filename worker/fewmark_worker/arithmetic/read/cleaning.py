"""Turn what students type, LaTeX and HTML included, into one plain notation.

NFKC will not do: it turns `①200` into `1200` and `10²` into `102`.
"""

import html
import re
import string
import unicodedata
from bisect import bisect_right
from collections.abc import Callable

from msgspec import Struct

from fewmark_shared.evidence import Span
from fewmark_worker.arithmetic.amounts.numerals import DOT
from fewmark_worker.arithmetic.amounts.unit_names import SYMBOLS
from fewmark_worker.arithmetic.amounts.units import CASED
from fewmark_worker.text.chinese import NARROW, simplified

FRACTION = "⨍"
"""Stands for LaTeX's `\\frac`: the two groups after it are divided."""


class Cleaned(Struct, frozen=True):
    """`text` is in lower case, but for units such as N.

    Each edit is its start and end there, then in the original.
    """

    text: str
    edits: tuple[tuple[int, int, int, int], ...] = ()
    source: "Cleaned | None" = None
    """What it was made from, if that is not the original itself."""

    def span(self, start: int, end: int) -> Span:
        """Where a stretch of the cleaned text is in the original."""
        if self.edits:
            first = self._character(start)[0]
            start, end = first, max(first, self._character(end - 1)[1])
        return self.source.span(start, end) if self.source else (start, end)

    def _character(self, at: int) -> Span:
        index = bisect_right(self.edits, at, key=lambda edit: edit[0]) - 1
        if index < 0:
            return at, at + 1
        _, end, source_start, source_end = self.edits[index]
        if at < end:
            return source_start, source_end
        return source_end + at - end, source_end + at - end + 1


def clean(original: str) -> Cleaned:
    text = _fold(original)
    if not _MARKED_UP.search(text):
        return Cleaned(_lower(text))
    if "$" in text:
        text = _INLINE_MATHS.sub(r" \1 ", text)
    cleaned = rewritten(text, _MARKUP, _plain)
    return Cleaned(_lower(cleaned.text), cleaned.edits)


def rewritten(
    text: str,
    pattern: re.Pattern[str],
    plain: Callable[[re.Match[str]], str],
    source: Cleaned | None = None,
) -> Cleaned:
    """As `pattern.sub`, keeping track of where each piece came from."""
    pieces: list[str] = []
    edits, done, length = [], 0, 0
    for match in pattern.finditer(text):
        start, end = match.span()
        new = plain(match)
        pieces += text[done:start], new
        length += start - done
        edits.append((length, length + len(new), start, end))
        length += len(new)
        done = end
    return Cleaned("".join(pieces) + text[done:], tuple(edits), source)


_SAME_LENGTH = {
    **NARROW,
    **{ord(c): plain for plain, group in {
        "*": "×✕✖⨯∗·⋅∙•﹡", "/": "∕⁄", "÷": "➗", "-": "−–—―‐‑‒˗﹣➖", "+": "﹢➕", "=": "﹦═",
        "≈": "≒≃≅≐", "(": "【〔﹙", ")": "】〕﹚", "%": "﹪", "¥": "￥", "£": "￡", "'": "’‘′",
        '"': "“”「」", "~": "〜∼", "≤": "⩽≦", "≥": "⩾≧", "→": "⇒⟹⟶➡", "Ω": "\u2126",
        " ": "\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", "\n": "\u2028\u2029",
    }.items() for c in group},
}  # fmt: skip
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_VULGAR = "¼-¾⅐-⅞"
_INVISIBLE = "\u200b-\u200f\u2060\ufeff\ufe0f\u00ad"
_SQUARED = "㎎㎏㎜㎝㎞㎠㎡㎢㎤㎥"

_COMMANDS = {
    "*": "times cdot ast", "÷": "div", "≈": "approx fallingdotseq doteq doteqdot simeq",
    FRACTION: "frac dfrac tfrac cfrac", "√": "sqrt", "π": "pi", "±": "pm mp", "≠": "neq ne",
    "≤": "le leq leqq leqslant", "≥": "ge geq geqq geqslant", "<": "lt", ">": "gt", "~": "sim",
    "→": "rightarrow longrightarrow implies to leftrightarrow iff", "°": "circ degree",
    "; so ": "therefore", "; because ": "because", "; ": "quad qquad ldots cdots dots vdots hline",
    "\n": "newline", "‰": "permil",
    "": "left right big bigg bigl bigr displaystyle boxed fbox underline overline text textbf "
        "mathrm mathbf operatorname",
}  # fmt: skip
_SIGNS = {f"\\{name}": sign for sign, names in _COMMANDS.items() for name in names.split()} | {
    "\\\\": "\n", "$$": "\n",
    "\\[": "\n", "\\]": "\n", "\\(": " ", "\\)": " ", "\\{": "(", "\\}": ")",
    "\\%": "%", "\\$": "$", "\\&": " and ", "\\,": " ", "\\;": " ", "\\ ": " ", "\\!": "",
    "{,}": ",", "&": "", "!=": "≠", "<=": "≤", ">=": "≥", "=>": "→", "->": "→", "~=": "≈",
    "∴": "; so ", "∵": "; because ", "sqrt": "√", "pi": "π", "根号": "√",
}  # fmt: skip
_BLOCK_TAGS = "p|div|br|li|ul|ol|tr|table|tbody|thead|h[1-6]|hr|blockquote|pre"
_INLINE_TAGS = "b|i|u|em|strong|span|font|a|sub|mark|code|small|big|ins"

_MARKED_UP = re.compile(
    rf"[\\<&$_∴∵根{_SUPERSCRIPTS}{_VULGAR}{_INVISIBLE}{_SQUARED}]|\*\*|[-=]>|[!>~]=|sqrt|\{{,|pi",
    re.IGNORECASE,
)
# Pandoc's rule tells `$x=5$` from `$5 + $3`.
_INLINE_MATHS = re.compile(r"\$(?<![\\$\d].)(?![\s$])([^$]*+)(?<![\s\\])\$(?![\d$.]\d|[\d$])")
_MARKUP = re.compile(
    r"\\(?:(?:text[a-z]{0,2}|math[a-z]{2}|operatorname|mbox) ?\{(?P<words>[^{}\\]{0,200})\}"
    r"|(?P<line>(?:begin|end)\{[a-z*]{1,20}\}(?:\{[lcr|]{1,20}\})?)"
    r"|(?:dot|overline|bar) ?\{(?P<period>\d{1,12})\}"
    r"|[dt]?frac ?(?P<digits>\d\d)|(?P<cube>sqrt\[3\])|(?P<nothing>(?:left|right)\.)|[a-z]+|[^a-z])"
    r"|<(?:sup>(?P<raised>[^<>]{1,20})</sup>|(?P<struck>(?:s|del|strike)>[^<]{0,500}</[a-z]{1,6}>)"
    rf"|/?(?:(?P<block>{_BLOCK_TAGS})|(?P<cell>t[dh])|(?P<inline>{_INLINE_TAGS}))"
    r"(?: [a-z-]{1,30}=[^<>]{0,500})? ?/?>|=)"
    r"|&(?P<entity>#?\w{2,8};)?|\$\$|\{,\}|[!>~]=|[-=]>|∴|∵|sqrt|根号|(?<![a-z])pi(?![a-z])"
    r"|\*\*(?P<power>(?<=[\d)]..)(?=[\d(-])|(?<=[\d)] ..)(?= [\d(-]))?"
    r"|_(?P<subscript>(?<=[a-z]_)(?:\{[^{}]{0,20}\}|\d))|\^(?P<degree>\{?\\circ\}?)"
    r"|(?P<stacked>[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,9}/[₀-₉]{1,9})"
    rf"|(?P<superscript>[{_SUPERSCRIPTS}]+)|(?P<vulgar>[{_VULGAR}])|(?P<squared>[{_SQUARED}])"
    rf"|(?P<invisible>[{_INVISIBLE}]+)",
    re.IGNORECASE,
)
_UPPER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_KEPT = SYMBOLS | {"M"}
_LETTERS = re.compile(r"[a-zA-ZµμΩ]+")
# An article, an unknown or the start of a sentence.
_NO_SYMBOL = re.compile(r"A [a-z]|[A-Z] ?[=:]|[A-Z]\.[Mm]|[A-Z]\d|[BCFHT] ?[-+]")
_FIXED = {"line": "\n", "block": "\n", "cell": "  ", "cube": "∛", "degree": "°", "power": "^"}


def _fold(text: str) -> str:
    folded = text if text.isascii() else simplified(text.translate(_SAME_LENGTH))
    return folded.replace("\t", " ").replace("\r", "\n")


def _lower(text: str) -> str:
    """All but the symbols of units: in lower case `MW` would be another, and `N` an unknown."""
    lower = text.translate(_UPPER)
    if lower == text:
        return text
    pieces: list[str] = []
    done = 0
    for run in CASED.finditer(text):
        for word in _LETTERS.finditer(text, *run.span()):
            if word[0] not in _KEPT or _NO_SYMBOL.match(text, word.start()):
                break
            pieces += lower[done : word.start()], word[0]
            done = word.end()
    return "".join(pieces) + lower[done:]


def _plain(match: re.Match[str]) -> str:
    if (sign := _SIGNS.get(match[0].lower())) is not None:
        return sign
    kind = match.lastgroup
    if kind is None:
        # An unknown command is an unknown quantity, so that working with it is not called false.
        return " ξ " if match[0][1:].isalpha() else ""
    content = match[kind]
    match kind:
        case "words":
            return f" {content.replace('~', ' ').strip()} "
        case "period":
            return content[0] + DOT + (content[1:] + DOT if content[1:] else "")
        case "digits":
            return f"{FRACTION}{{{content[0]}}}{{{content[1]}}}"
        case "vulgar" | "stacked":
            top, bottom = _fold(unicodedata.normalize("NFKC", content)).split("/")
            return f"{FRACTION}{{{top}}}{{{bottom}}}"
        case "superscript" | "raised":
            return f"^{{{_fold(unicodedata.normalize('NFKC', html.unescape(content)))}}}"
        case "squared":
            return unicodedata.normalize("NFKC", content)
        case "entity":
            return clean(html.unescape(match[0].lower()).replace("&", " and ")).text
    return _FIXED.get(kind, "")
