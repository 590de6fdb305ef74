"""Find formulae, sums of them and equations in a text."""

import re
from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

from fewmark_worker.checks.chemistry.notation import MAYBE_MINUS, SUBSCRIPTS, SUPERSCRIPTS, Notation
from fewmark_worker.checks.chemistry.species import Species, readings
from fewmark_worker.checks.sentences.tokens import Mention

_DIGITS = f"[0-9{SUBSCRIPTS}]{{0,4}}"
_SYMBOL = rf"[A-Z][a-z]?{_DIGITS}"
_ROUND = rf"\((?:{_SYMBOL}){{1,12}}\){_DIGITS}"
_SQUARE = rf"\[(?:{_SYMBOL}|{_ROUND}){{1,12}}\]{_DIGITS}"
_UNIT = rf"(?>(?:{_SYMBOL}|{_ROUND}|{_SQUARE}){{1,30}})"
_STATE = r"\((?:s|l|g|aq|S|L|G|AQ|Aq|浓|稀|熔融|胶体)\)"
# A sign is a charge unless another species follows it.
_ENDS = r"(?! {0,3}(?:[0-9/.]{1,5} ?)?(?:[A-Z\[]|\([A-Z]|e(?![a-z])))"
_TERM = re.compile(
    rf"(?:(?P<coefficient>[1-9][0-9]{{0,2}}(?:/[1-9][0-9]?|\.[0-9]{{1,2}})?|0\.[1-9]) ?)?"
    rf"(?P<body>{_UNIT}(?:·[0-9]{{0,2}}{_UNIT}){{0,3}}|e)(?![a-z])"
    rf"(?P<charge> ?[{SUPERSCRIPTS[1:]}]?[⁺⁻]|[⁺⁻][{SUPERSCRIPTS[1:]}]"
    rf"|(?:\+{{2,3}}|--| [1-9][-+]|[-+][1-9](?![0-9/.]| ?[A-Z(\[e])|[-+]){_ENDS}"
    rf"|-(?= )|(?P<open>\+(?= )|{MAYBE_MINUS}))?"
    rf"(?: ?(?P<state>{_STATE}))?(?: ?(?P<sign>[↑↓]))?"
)
_START = re.compile(r"(?<![A-Za-z0-9])[0-9A-Z(\[e]")
_PLUS = re.compile(r" {0,3}(?:\+|(-)(?= ?[0-9]{0,2} ?e(?![a-z]))) {0,3}")
_ARROW = re.compile(rf"{MAYBE_MINUS}? {{0,3}}([→⇌])(?:⟨([^⟩]*)⟩)? {{0,3}}")
_ENGLISH = re.compile(r"(?:I|In|As|At|Be|He|No)(?: [a-z]{2}|'|’)")


class Term(NamedTuple):
    coefficient: Fraction
    species: Species
    state: str
    sign: str
    """↑ or ↓."""

    def __str__(self) -> str:
        coefficient = "" if self.coefficient == 1 else self.coefficient
        return f"{coefficient}{self.species}{self.state}{self.sign}"


Side = tuple[Term, ...]
Amounts = dict[tuple[bool, Species], Fraction]
"""The coefficient of each species, by whether it is a product."""


class Equation(NamedTuple):
    """Without an arrow, one species or a sum of them."""

    left: Side
    arrow: str = ""
    conditions: str = ""
    right: Side = ()

    def __str__(self) -> str:
        left, right = (" + ".join(map(str, side)) for side in (self.left, self.right))
        conditions = f"({self.conditions})" if self.conditions else ""
        return f"{left} {self.arrow}{conditions} {right}".strip()

    @property
    def terms(self) -> Side:
        return self.left + self.right

    def amounts(self) -> Amounts:
        amounts: Amounts = {}
        for is_product, side in ((False, self.left), (True, self.right)):
            for coefficient, species, _, _ in side:
                amounts[is_product, species] = amounts.get((is_product, species), 0) + coefficient
        return amounts

    def imbalance(self) -> tuple[tuple[str, ...], bool]:
        """The elements that do not balance, and whether the charge does not."""
        atoms: dict[str, Fraction] = {}
        charge = Fraction()
        for (is_product, species), amount in self.amounts().items():
            signed = amount if is_product else -amount
            charge += signed * species.charge
            for symbol, count in species.atoms.items():
                atoms[symbol] = atoms.get(symbol, 0) + signed * count
        return tuple(symbol for symbol, excess in atoms.items() if excess), charge != 0


def find_equations(notation: Notation, expected: Collection[Species]) -> list[Mention[Equation]]:
    """Where the typing can be read in two ways, the one that is `expected` is taken."""
    text, found, place = notation.text, [], 0
    while start := _START.search(text, place):
        left, lost, end = _side(text, start.start(), expected)
        place = max(end, start.end())
        if not left or _ENGLISH.match(text, start.start()):
            continue
        equation = Equation(left + lost)
        if arrow := _ARROW.match(text, end):
            right, gained, after = _side(text, arrow.end(), expected)
            if right:
                equation = Equation(left + gained, arrow[1], arrow[2] or "", right + lost)
                place = after
        found.append(Mention(equation, notation.origin(start.start(), place)))
    return found


def _side(text: str, place: int, expected: Collection[Species]) -> tuple[Side, Side, int]:
    """Its terms, the electrons that are taken from it (`Fe - 2e⁻`), and where it ends."""
    added: list[Term] = []
    taken: list[Term] = []
    end, terms = place, added
    while found := _term(text, place, expected):
        term, end = found
        terms.append(term)
        if not (plus := _PLUS.match(text, end)):
            break
        place, terms = plus.end(), taken if plus[1] else added
    return tuple(added), tuple(taken), end


def _term(text: str, place: int, expected: Collection[Species]) -> tuple[Term, int] | None:
    match = _TERM.match(text, place)
    if not match:
        return None
    charge, end = (match["charge"] or "").replace(MAYBE_MINUS, "-"), match.end()
    options = readings(match["body"], charge)
    # In `H2+ O2` the sign adds, and in `Fe - 2e` it takes away; in `Na+ Cl-` it is a charge.
    may_join = match["open"] or (charge == "-" and re.match(r" [0-9]{0,2}e", text[end : end + 4]))
    if may_join and not any(species in expected for species in options):
        options, end = readings(match["body"], ""), match.start("charge")
    if not options:
        return None
    species = next((species for species in options if species in expected), options[0])
    state = (match["state"] or "").lower()
    return Term(Fraction(match["coefficient"] or 1), species, state, match["sign"] or ""), end
