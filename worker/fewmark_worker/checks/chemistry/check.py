"""The check of a formula, a list of species, or an equation."""

import re

from msgspec.structs import replace

from fewmark_shared.evidence.arithmetic import DeniedResult
from fewmark_shared.evidence.checks import OrderDiffers, SeveralOffered, SymbolsMistyped
from fewmark_worker.checks.base import cannot_tell, wrong
from fewmark_worker.checks.chemistry.comparison import compare
from fewmark_worker.checks.chemistry.equations import Equation, find_equations
from fewmark_worker.checks.chemistry.key import is_chemistry, read_demands
from fewmark_worker.checks.chemistry.notation import LOWERED, PLAIN, Notation, normalise
from fewmark_worker.checks.chemistry.species import ELEMENT_NAMES
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.checks.sentences.questions import QuestionWords, asks_for_order
from fewmark_worker.checks.sentences.statement import Statement, doubts, read_statement
from fewmark_worker.checks.sentences.tokens import Mention

_LOOK_ALIKES = {"O": "0", "l": "I1", "I": "l"}
_MOST_QUOTED = 6


class FormulaCheck:
    def __init__(self, key: Equation, question: str, *, listed: bool, ordered: bool) -> None:
        self._key, self._listed, self._ordered = key, listed, ordered
        self._question = QuestionWords(question)
        self._species = {term.species for term in key.terms}
        self._printed = [
            m.value.amounts() for m in find_equations(normalise(question), self._species)
        ]
        self._demands = read_demands(key, question, self._printed)
        self._formulae = sorted({s.formula for s in self._species}, key=lambda f: (-len(f), f))
        loosely = "|".join(f"({_loose_pattern(formula)})" for formula in self._formulae)
        self._mistyped = re.compile(rf"(?<![A-Za-z])(?:{loosely})(?![A-Za-z])(?![0-9₀-₉](?![-+]))")

    @property
    def kind(self) -> str:
        return "chemical equation" if self._key.arrow else "formula"

    @property
    def accepts(self) -> tuple[str, ...]:
        return (str(self._key),)

    @property
    def demands(self) -> tuple[str, ...]:
        enforced = {
            "balanced": bool(self._key.arrow),
            "state symbols": self._demands.states,
            "lowest coefficients": self._demands.lowest_coefficients,
            "in order": self._ordered,
        }
        return tuple(name for name, holds in enforced.items() if holds)

    def judge(self, answer: str) -> CheckResult:
        notation = normalise(answer)
        result = self._judge(answer, notation)
        repaired = notation.replace(self._mistyped, self._repair)
        if result.share == 1 or repaired.text == notation.text:
            return result
        other = self._judge(answer, repaired)
        if other.share <= result.share and not other.doubt:
            return other
        if not result.doubt and self._is_another_element(notation.text.strip(" .")):
            return result
        if other.share == 0:
            return other
        mistyped = SymbolsMistyped(answer.strip()[:200], str(self._key), spans=((0, len(answer)),))
        return cannot_tell(other.share / 2, mistyped)

    def _is_another_element(self, typed: str) -> bool:
        """Co for CO is no slip of the keyboard to a teacher, and neither is CO for Co."""
        return not typed.islower() and any(
            text in ELEMENT_NAMES for text in (typed, str(self._key))
        )

    def _repair(self, match: re.Match[str]) -> str:
        if match[0].translate(PLAIN) in self._formulae:
            return match[0]
        return self._formulae[(match.lastindex or 1) - 1]

    def _judge(self, answer: str, notation: Notation) -> CheckResult:
        said = read_statement(answer, find_equations(notation, self._species), self._question)
        denied = [m for m in said.denied if m.value.amounts() == self._key.amounts()]
        unread = said.unread_with_reason
        if denied and not unread and all(m.value != denied[0].value for m in said.given):
            return wrong(DeniedResult(str(self._key), spans=(denied[0].span,)))
        if not said.given:
            return cannot_tell(0, *doubts(answer, unread, str(self._key)))
        result = self._compare(said)
        evidence = tuple(replace(fact, spans=said.spans) for fact in result.evidence)
        if unread := unread + [mention.span for mention in denied]:
            return cannot_tell(result.share, *evidence, *doubts(answer, unread))
        return result._replace(evidence=evidence)

    def _compare(self, said: Statement[Equation]) -> CheckResult:
        given = list(dict.fromkeys(mention.value for mention in said.given))
        several = SeveralOffered(tuple(map(str, given[:_MOST_QUOTED])))
        if len(given) > 1 and (self._key.arrow or any(equation.arrow for equation in given)):
            return cannot_tell(float(given[-1].amounts() == self._key.amounts()), several)
        whole = given[0] if len(given) == 1 else _joined(said.given)
        if whole.arrow and not self._key.arrow and Equation(whole.left).amounts() in self._printed:
            whole = Equation(whole.right)  # the reactants are copied from the question
        result = compare(whole, self._key, self._demands)
        order = [term.species for term in whole.terms]
        if result.share == 1 and self._ordered and order != [t.species for t in self._key.terms]:
            return cannot_tell(0, OrderDiffers(tuple(map(str, self._key.terms))))
        if len(given) > 1 and result.share < 1 and said.joints & {"space", "link"}:
            return cannot_tell(0, several)  # `H2 SO4` may be one formula
        if len(given) > 1 and result.share == 1 and "or" in said.joints:
            return cannot_tell(1, several)
        found = len(self._species & set(order))
        # Each species of a list may have a mark of its own. A sum is marked as a whole.
        if result.share < 1 and found and self._listed:
            return cannot_tell(found / max(len(order), len(self._species)), *result.evidence)
        return result


def read_formulae(key: str, question: str) -> FormulaCheck | None:
    mentions = find_equations(normalise(key), ())
    said = read_statement(key, mentions, QuestionWords(""))
    if not mentions or said.unread_with_reason or said.denied or not said.joints <= {"and"}:
        return None
    if len(mentions) > 1 and any(mention.value.arrow for mention in mentions):
        return None
    equation = mentions[0].value if len(mentions) == 1 else _joined(mentions)
    if not is_chemistry(equation, key, question):
        return None
    listed = len(mentions) > 1
    ordered = listed and (asks_for_order(question) or bool(re.search("[;；]", key)))
    return FormulaCheck(equation, question, listed=listed, ordered=ordered)


def _joined(mentions: list[Mention[Equation]]) -> Equation:
    distinct = dict.fromkeys(mention.value for mention in mentions)
    return Equation(tuple(term for equation in distinct for term in equation.terms))


def _loose_pattern(formula: str) -> str:
    """The formula in any case, and with 0 for O or I for l."""
    forms = (c + c.swapcase() + c.translate(LOWERED) + _LOOK_ALIKES.get(c, "") for c in formula)
    return "".join(f"[{re.escape(characters)}]" for characters in forms)
