"""One chemical species: its formula, its atoms and its charge."""

import re
from collections import Counter
from math import gcd
from typing import NamedTuple

import periodictable

from fewmark_worker.checks.chemistry.notation import LOWERED, PLAIN, RAISED, SUBSCRIPTS

ELEMENT_NAMES: dict[str, str] = {element.symbol: element.name for element in periodictable.elements}
ELECTRON = "e"
DIATOMIC = frozenset(["H", "N", "O", "F", "Cl", "Br", "I"])

_PART = re.compile(r"([A-Z][a-z]?|[)\]])([1-9][0-9]{0,2})?|([(\[])|·([1-9][0-9]?)?")


class Species(NamedTuple):
    formula: str
    """As it was written, in plain digits."""
    charge: int

    def __str__(self) -> str:
        formula = re.sub(r"(?<=[A-Za-z)\]])[0-9]+", lambda m: m[0].translate(LOWERED), self.formula)
        size = str(abs(self.charge)) if abs(self.charge) > 1 else ""
        sign = "+" if self.charge > 0 else "-" if self.charge else ""
        return formula + (size + sign).translate(RAISED)

    @property
    def atoms(self) -> Counter[str]:
        return count_atoms(self.formula) or Counter()

    def may_be(self, other: "Species", *, multiples: bool) -> bool:
        """The same atoms in another order or, with `multiples`, in the same ratio (P₂O₅, P₄O₁₀)."""
        mine, theirs = self.atoms, other.atoms
        if self.charge != other.charge or mine.keys() != theirs.keys():
            return False
        if not multiples or (len(mine) == 1 and mine.keys() <= DIATOMIC):
            return mine == theirs
        my_unit, their_unit = gcd(*mine.values()), gcd(*theirs.values())
        return all(mine[symbol] * their_unit == theirs[symbol] * my_unit for symbol in mine)


def count_atoms(formula: str) -> Counter[str] | None:
    """None unless all of it is a formula."""
    total: Counter[str] = Counter()
    groups: list[Counter[str]] = [Counter()]
    copies, place = 1, 0
    for match in _PART.finditer(formula + "·"):
        symbol, count = match[1], int(match[2] or 1)
        if match.start() != place:
            return None
        place = match.end()
        if symbol in ELEMENT_NAMES:
            groups[-1][symbol] += count
        elif match[3]:
            groups.append(Counter())
        elif symbol in (")", "]") and len(groups) > 1 and groups[-1]:
            inner = groups.pop()
            groups[-1].update({element: n * count for element, n in inner.items()})
        elif symbol is None and len(groups) == 1 and groups[0]:
            total.update({element: n * copies for element, n in groups[0].items()})
            groups, copies = [Counter()], int(match[4] or 1)
        else:
            return None
    return total


def readings(body: str, charge: str) -> list[Species]:
    """What the characters may stand for, the likeliest first.

    A plain digit before a plain sign is the charge in `Fe3+`, and a subscript in `NH4+`.
    """
    formula = body.translate(PLAIN)
    if formula == ELECTRON:
        return [Species(ELECTRON, -1)] if charge.translate(PLAIN) in ("", "-") else []
    written = charge.translate(PLAIN).strip()
    size = int(written.strip("+-") or len(written))
    found = [Species(formula, -size if "-" in written else size)]
    if charge in ("+", "-") and body[-1].isdigit() and body[-1] not in SUBSCRIPTS + "0":
        split = Species(formula[:-1], int(charge + body[-1]))
        is_likelier = re.fullmatch(r"[A-Z][a-z]?|.*[0-9\]]", split.formula)
        found.insert(0 if is_likelier else 1, split)
    return [species for species in found if count_atoms(species.formula)]
