"""Tell chemistry from letters that only look like it, and read what the question demands."""

import re

from fewmark_worker.checks.chemistry.comparison import Demands
from fewmark_worker.checks.chemistry.equations import Amounts, Equation
from fewmark_worker.checks.chemistry.species import DIATOMIC, ELECTRON, Species
from fewmark_worker.checks.choice.options import read_options
from fewmark_worker.checks.sentences.questions import asks_for_examples
from fewmark_worker.checks.sentences.tokens import fold

_COMMON = frozenset(
    [
        "H",
        "Li",
        "C",
        "N",
        "O",
        "F",
        "Na",
        "Mg",
        "Al",
        "Si",
        "P",
        "S",
        "Cl",
        "K",
        "Ca",
        "Ti",
        "Cr",
        "Mn",
        "Fe",
        "Co",
        "Ni",
        "Cu",
        "Zn",
        "Br",
        "Ag",
        "Sn",
        "I",
        "Ba",
        "Pb",
        "Hg",
    ]
)
_SUBJECT = re.compile(
    r"\b(?:chemical|elements?|ions?|ionic|compounds?|gas|acid|molecules?|atoms?|metal|react\w*"
    r"|balance\w*|electrolysis|periodic|\w*oxide"
    r"|(?:formulae?|symbols?) (?:of|for) \w+(?:ium|ide|ine|gen|on))\b"
    r"|化学|分子式|元素|离子|原子|气体|反应|溶液|物质|配平|氧化"
)
_ALGEBRA = re.compile(
    r"\b(?:subject|rearrange|simplify|expand|factori[sz]e|solve|units?)\b|单位|化简"
)
_FORMULA = re.compile(r"\b(?:formulae?|formulas|symbols?)\b|化学式|分子式|符号|化学用语")
_KIND_OF_FORMULA = re.compile(r"\b(?:empirical|molecular)\b|分子式|实验式|最简式")
_STATES = re.compile(r"state symbols?|\b(?:states|phases)\b|热化学|状态")
_LOWEST = re.compile(
    r"(?:lowest|smallest|simplest)\b[^.]{0,30}(?:coefficient|whole|integer)|最简整数"
)


def is_chemistry(key: Equation, printed: str, question: str) -> bool:
    """`NO`, `CPU`, `B` and `P = IV` are all made of elements' symbols."""
    folded = fold(question)
    species = [term.species for term in key.terms]
    is_subject = _SUBJECT.search(folded) is not None and not _ALGEBRA.search(folded)
    if key.arrow:
        is_balanced = key.imbalance() == ((), False) and key.left != key.right
        has_formula = any(map(_is_unmistakable, species))
        is_equals = re.search("=(?!=*>)|＝", printed) is not None
        return (is_balanced and (has_formula or is_subject)) or (has_formula and not is_equals)
    if any(map(_is_unmistakable, species)):
        return True
    letters = set("".join(s.formula for s in species))
    if letters <= read_options(question).texts.keys() or species[0].formula == ELECTRON:
        return False
    # A run of capitals may be an acronym in any subject (CFC, UV), and `12 N` is a force.
    is_acronym = any(
        re.fullmatch("[A-Z]{2,}s?|No|In|As|At", s.formula) and not s.charge for s in species
    )
    is_amount = len(species) == 1 and key.left[0].coefficient != 1 and not species[0].charge
    is_asked = _FORMULA.search(folded) is not None or any(s.charge for s in species)
    is_usual = all(s.atoms.keys() <= _COMMON and "OH" in s.formula for s in species)
    if is_acronym or is_amount:
        return is_usual or (is_subject and is_asked)
    return is_subject or (is_asked and len(species[0].formula) == 2 and not _ALGEBRA.search(folded))


def _is_unmistakable(species: Species) -> bool:
    atoms, formula = species.atoms, species.formula
    if not atoms or not atoms.keys() <= _COMMON or re.search("[A-Za-z]1(?![0-9])", formula):
        return False
    if species.charge:
        return len(formula) > 1 or abs(species.charge) > 1 or formula == "H"
    if len(atoms) == 1:
        return atoms.keys() <= DIATOMIC and atoms.total() == 2 and formula not in ("F2", "I2")
    return not formula.isalpha() or not formula.isupper()


def read_demands(key: Equation, question: str, printed: list[Amounts]) -> Demands:
    """`printed` has the formulae and equations that stand in the question."""
    folded = fold(question)
    return Demands(
        states=_STATES.search(folded) is not None and any(term.state for term in key.terms),
        lowest_coefficients=_LOWEST.search(folded) is not None,
        coefficients=re.search("coefficient|系数|计量数", folded) is not None,
        formula=_FORMULA.search(folded) is not None,
        kind_of_formula=_KIND_OF_FORMULA.search(folded) is not None,
        species_given=any(amounts.keys() == key.amounts().keys() for amounts in printed),
        examples=asks_for_examples(re.sub(r"\ban? (?=[\w ]{0,30}equation)", "the ", folded)),
    )
