"""One notation for typed chemistry: Unicode scripts, and `→` or `⇌` with `⟨conditions⟩`."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from fewmark_shared.evidence import Span

Replacement = str | Callable[[re.Match[str]], str]

SUBSCRIPTS, SUPERSCRIPTS = "₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"
LOWERED = str.maketrans("0123456789", SUBSCRIPTS)
RAISED = str.maketrans("0123456789+-", SUPERSCRIPTS + "⁺⁻")
PLAIN = str.maketrans(SUBSCRIPTS + SUPERSCRIPTS + "⁺⁻", "0123456789" * 2 + "+-")

MAYBE_MINUS = "˗"
"""The first dash of `-->`, which is a charge in `Cl-->` and part of the arrow in `O2-->`."""

_COMMANDS = {
    "→": "rightarrow longrightarrow to Rightarrow",
    "⇌": "rightleftharpoons leftrightharpoons rightleftarrows leftrightarrow",
    "↑": "uparrow",
    "↓": "downarrow",
    "·": "cdot bullet",
    "Δ": "Delta triangle",
    "": "mathrm text textrm rm ce left right quad",
}
_SIGNS = {name: sign for sign, names in _COMMANDS.items() for name in names.split()}
_WORD = (
    r"(?:点燃|點燃|加热|加熱|高温|高溫|高压|高壓|通电|通電|电解|電解|光照|催化剂|催化劑|煅烧|熔融|浓硫酸"
    r"|叶绿[体素]|酶|[Δ△∆]|(?:heat|light|catalyst|electrolysis|chlorophyll|yeast|[uU][vV])\b)"
)
_CONDITIONS = rf"{_WORD}(?:[ ,、/]{{0,2}}{_WORD}){{0,3}}"
_ARROW = "[→⇌]"
_GROUP = r"\{((?:[^{}]|\{[^{}]{0,20}\}){0,60})\}"


def _arrow(sign: str, *conditions: str | None) -> str:
    words = " ".join(filter(None, conditions))
    return f"{sign}⟨{words}⟩"


_RULES: tuple[tuple[str, Replacement], ...] = (
    # Full width, HTML and LaTeX.
    ("[！-～\u3000\u00a0]", lambda m: unicodedata.normalize("NFKC", m[0])),
    ("[−–—﹣]", "-"),
    ("[⟨⟩]", "?"),
    (r"<su([bp])>([^<]{1,6})</su[bp]>", lambda m: f"{'_' if m[1] == 'b' else '^'}{{{m[2]}}}"),
    (r"(?<=\}) (?=\\mathrm|\\left)|\{ ?\}(?=[_^])", ""),
    (r"\\([A-Za-z]+) ?", lambda m: _SIGNS.get(m[1], m[0])),
    (r"\\[()\[\],; ]|[$~]", ""),
    (r"\\d?frac\{([0-9])\}\{([0-9])\}", r"\1/\2"),
    ("[½⅓¼]", lambda m: unicodedata.normalize("NFKC", m[0]).replace("⁄", "/")),
    (r"_(?:\{ ?([0-9]{1,3}) ?\}|([0-9]{1,3}))", lambda m: (m[1] or m[2]).translate(LOWERED)),
    # Arrows.
    (r"<[-=]{1,4}>{1,2}|[⇄⇋↔⟷⇆⇔]", "⇌"),
    (r"\^([0-9]?)-(?=-{1,5}>)", r"^{\1-}"),
    (r"(?<=[\w)])(?<![a-z]{2})-(?=-{1,5}>)", MAYBE_MINUS),
    (r"(?<![-=])(?:-{1,6}|={1,6})>|(?<!=)={1,9}|[⟶➔➜➝⇒⟹═]", "→"),
    # Charges after a caret: ^2+, ^{2+}, ^+2.
    (
        r"\^ ?[{(]? ?([0-9]?) ?([-+]) ?[})]|\^([0-9]?)([-+])(?![0-9](?![0-9/ ]{0,4}[A-Z(e]))",
        lambda m: "".join(filter(None, m.groups())).translate(RAISED),
    ),
    (r"\^\{?([-+])([0-9])\}?", lambda m: (m[2] + m[1]).translate(RAISED)),
    # Conditions: over a LaTeX arrow, within an arrow, after it, before it, after the equation, and
    # in the arrow's place.
    (rf"\\(?:stackrel|overset){_GROUP}\{{? ?({_ARROW}) ?\}}?", lambda m: _arrow(m[2], m[1])),
    (
        rf"\\x(right(?:arrow|leftharpoons)|longequal)(?:\[([^\]]{{0,40}})\])?{_GROUP}",
        lambda m: _arrow("⇌" if "harpoons" in m[1] else "→", m[3], m[2]),
    ),
    (r"[{}]|_(?=\{?\()", ""),
    (
        rf"(?:→|-{{2,4}}) ?\(?({_CONDITIONS}|MnO[2₂](?= ?\)? ?→))\)? ?({_ARROW})",
        lambda m: _arrow(m[2], m[1]),
    ),
    (
        rf"({_ARROW})(?:\[([^\]]{{1,40}})\](?= |\[)(?:\[([^\]]{{1,40}})\])?"
        rf"| ?[(\[]({_CONDITIONS}|MnO[2₂])[)\]]→?| ?({_CONDITIONS}))",
        lambda m: _arrow(*m.groups()),
    ),
    (rf"\(?({_CONDITIONS})\)? ?({_ARROW})(?!⟨)", lambda m: _arrow(m[2], m[1])),
    (rf"→(?!⟨)([^→]{{1,80}}?)\((?:条件:?)?({_CONDITIONS})\)", r"→⟨\2⟩\1"),
    (rf"^([^→⇌]{{1,80}}?[A-Za-z0-9₀-₉)]) ?({_CONDITIONS}) ?(?=[0-9A-Z][^→⇌]*$)", r"\1→⟨\2⟩"),
    # Water of crystallisation.
    (r"(?<=[\w)])[·•∙⋅.*](?=[0-9]{0,2}H[2₂]O)| [·•∙⋅] ?", "·"),
)
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _RULES]


class Notation(NamedTuple):
    """A rewritten text, with the stretch of the original that each character came from."""

    text: str
    origins: list[Span]

    def origin(self, start: int, end: int) -> Span:
        return self.origins[start][0], self.origins[end - 1][1]

    def replace(self, pattern: re.Pattern[str], replacement: Replacement) -> "Notation":
        parts: list[str] = []
        origins: list[Span] = []
        done = 0
        for match in pattern.finditer(self.text):
            new = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
            parts += [self.text[done : match.start()], new]
            origins += self.origins[done : match.start()] + [self.origin(*match.span())] * len(new)
            done = match.end()
        if not done:
            return self
        return Notation("".join(parts) + self.text[done:], origins + self.origins[done:])


def normalise(text: str) -> Notation:
    notation = Notation(text, [(place, place + 1) for place in range(len(text))])
    for pattern, replacement in _COMPILED:
        notation = notation.replace(pattern, replacement)
    return notation
