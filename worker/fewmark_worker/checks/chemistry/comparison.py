"""Compare one formula, sum or equation with the key's."""

import re
from typing import NamedTuple

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence.arithmetic import RightResult, WrongResult
from fewmark_shared.evidence.checks import (
    ArrowDiffers,
    ChargeUnbalanced,
    CoefficientsDiffer,
    EquationReversed,
    EquationUnbalanced,
    FormulaWrittenOtherwise,
    StatesDiffer,
)
from fewmark_worker.checks.base import cannot_tell, right, wrong
from fewmark_worker.checks.chemistry.equations import Equation
from fewmark_worker.checks.chemistry.notation import PLAIN
from fewmark_worker.checks.chemistry.species import Species
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.checks.sentences.tokens import fold

_HEAT = re.compile("[δ△∆]|加热|heat")


class Demands(NamedTuple):
    """What the question fixes. Whatever it leaves open, a teacher may accept."""

    states: bool
    lowest_coefficients: bool
    coefficients: bool
    formula: bool
    """It asks for a formula, and not for a substance that a formula may loosely name."""
    kind_of_formula: bool
    """It says empirical or molecular."""
    species_given: bool
    """It prints the equation, to be balanced."""
    examples: bool


def compare(given: Equation, key: Equation, demands: Demands) -> CheckResult:
    mine, theirs = given.amounts(), key.amounts()
    if bool(given.arrow) != bool(key.arrow):
        return cannot_tell(0, WrongResult(str(given), str(key)))
    if mine == theirs:
        return _compare_annotations(given, key, demands)
    if key.arrow and key.imbalance() == ((), False):
        elements, charged = given.imbalance()
        if elements or charged:
            return wrong(EquationUnbalanced(elements) if elements else ChargeUnbalanced())
    if mine.keys() == theirs.keys():
        return _compare_coefficients(given, key, demands)
    if {(not is_product, species) for is_product, species in mine} == theirs.keys():
        is_reversible = key.arrow == given.arrow == "⇌"
        return cannot_tell(0, EquationReversed()) if is_reversible else wrong(EquationReversed())
    return _compare_species(given, key, demands)


def _compare_annotations(given: Equation, key: Equation, demands: Demands) -> CheckResult:
    states, expected = ({(t.species, t.state) for t in e.terms if t.state} for e in (given, key))
    signs, expected_signs = ({(t.species, t.sign) for t in e.terms if t.sign} for e in (given, key))
    # In an equation, states that are not asked for may be left out or added, but not contradicted.
    are_optional = key.arrow and not demands.states and (states <= expected or not expected)
    if states != expected and not are_optional:
        return cannot_tell(0.5, StatesDiffer(str(key)))
    if signs != expected_signs:
        return cannot_tell(1, StatesDiffer(str(key)))
    if given.arrow != key.arrow or (key.conditions and _conditions(given) != _conditions(key)):
        return cannot_tell(0.5, ArrowDiffers(str(key)))
    return right(RightResult(str(given)))


def _conditions(equation: Equation) -> set[str]:
    return set(re.findall(r"\w+", _HEAT.sub("δ", fold(equation.conditions).translate(PLAIN))))


def _compare_coefficients(given: Equation, key: Equation, demands: Demands) -> CheckResult:
    mine, theirs = given.amounts(), key.amounts()
    evidence = CoefficientsDiffer(str(key))
    if not key.arrow:
        matter = demands.coefficients or demands.formula or set(theirs.values()) != {1}
        return wrong(evidence) if matter else cannot_tell(0, evidence)
    is_multiple = len({mine[species] / theirs[species] for species in mine}) == 1
    if is_multiple and demands.lowest_coefficients:
        return wrong(evidence)
    return cannot_tell(float(is_multiple), evidence)


def _compare_species(given: Equation, key: Equation, demands: Demands) -> CheckResult:
    mine, theirs = given.amounts().keys(), key.amounts().keys()
    extra, missing = ([s for _, s in a - b] for a, b in ((mine, theirs), (theirs, mine)))
    multiples = not demands.kind_of_formula
    if extra and all(any(s.may_be(k, multiples=multiples) for k in missing) for s in extra):
        return cannot_tell(0.5, FormulaWrittenOtherwise(str(given), str(key)))
    evidence: Evidence = WrongResult(str(given), str(key))
    if key.arrow:
        # Another balanced equation may be the ionic form, or have H₃O⁺ for H⁺.
        is_like_for_like = len(extra) == len(missing) and not any(s.charge for s in extra + missing)
        is_sure = demands.species_given or (is_like_for_like and not demands.examples)
    else:
        is_loose = not demands.formula and any(_names(s, k) for s in extra for k in missing)
        is_in_ions = len(given.terms) > len(key.terms) and any(s.charge for s in extra)  # Na+Cl-
        is_sure = (bool(extra) or demands.coefficients) and not (
            is_loose or is_in_ions or demands.examples
        )
    return wrong(evidence) if is_sure else cannot_tell(0, evidence)


def _names(given: Species, key: Species) -> bool:
    """`Cl` for the gas Cl₂, or the reagent `FeCl3` for the ion Fe³⁺."""
    mine, theirs = given.atoms.keys(), key.atoms.keys()
    if given.charge and key.charge:
        return False
    if given.charge or key.charge:
        return mine <= theirs or theirs <= mine
    return mine == theirs and len(mine) == 1
