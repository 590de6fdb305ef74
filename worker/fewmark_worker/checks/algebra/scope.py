"""Which keys are algebra. Quantities, formulae of substances and codes often follow its grammar."""

import re
from fractions import Fraction

from fewmark_worker.checks.algebra.check import AlgebraCheck
from fewmark_worker.checks.algebra.compare.values import value
from fewmark_worker.checks.algebra.kinds.equation import Equation
from fewmark_worker.checks.algebra.question import Question
from fewmark_worker.checks.algebra.reading.notation import WORDS, plain
from fewmark_worker.checks.algebra.tree import (
    Node,
    Op,
    factors,
    functions,
    has,
    is_plain_number,
    is_unknown,
    terms,
    unknowns,
    walk,
)

_SUBSTANCE = r"[0-9]*\ ?(?:[A-Z][a-z]?|[()₀-₉]|_\{?[0-9]+\}?)+"
_NEVER = re.compile(
    rf"""\b[OoΘΩ]\ ?\(                                      # O(n log n)
    |^{_SUBSTANCE}(?:\ ?[+=]\ ?{_SUBSTANCE}){{2,}}$         # Fe + S = FeS
    |^[^₁]*[A-Z][a-z]?[₂-₉][^₁]*$                           # CO₂
    |[1-7][spdf][¹²³⁴-⁹^]+[0-9]?\ ?[2-7][spdf]              # 1s²2s²
    |[0-9]+[-/.][0-9]+[-/.][0-9]{{4}}|(?<![0-9.,])0[0-9]    # 3/5/2021, 09:30
    |[0-9]\ ?(?:±|\+/?-|\\pm)\ ?[0-9.]+$                    # 9.8 ± 0.2
    """,
    re.VERBOSE,
)
# A word such as `cost`, a decimal comma, and digits in groups.
_ONLY_IF_ASKED = re.compile(r"[A-Za-z]{3,}|[0-9]+,[0-9]+|[0-9]+(?: [0-9]+)+")
_ASKING = frozenset(("algebra", "solve", "ordered", "unordered", "any_form"))
_LETTERS_AFTER_NUMBER = re.compile(
    r"[0-9⁰-⁹¹²³)}π] +(?!or |and )([A-Za-zμΩ]+)[-/^·A-Za-z0-9²³⁻¹ ]{0,8}$"
)
_USUAL_UNKNOWNS = frozenset("xyzabnθie")
_FORMS_OF_WHOLE_NUMBERS = {"prime factors", "power", "standard form", "ordinary number"}


def is_lookalike(key: str, question: Question) -> bool:
    """Its text alone shows that it is something else."""
    text = plain(key).strip()
    is_asked = bool(_ASKING & question.cues.keys())
    return bool(_NEVER.search(text) or (_ONLY_IF_ASKED.fullmatch(text) and not is_asked))


def is_number(check: AlgebraCheck) -> bool:
    """The key is one rational number, however much of a sum it is left as."""
    target = check.targets[0]
    if target.kind not in ("number", "solutions") or len(target.values) != 1:
        return False
    node = target.values[0]
    return not (has(node, Op.SYMBOL) or functions(node)) and isinstance(value(node), Fraction)


def has_form(check: AlgebraCheck) -> bool:
    """The question demands a form that this number could be written without."""
    if check.notation.unit:
        return False
    node = check.targets[0].values[0]
    is_fraction = bool(factors(node)[1]) or has(node, Op.MIXED_NUMBER)
    is_left_as_sum = not is_plain_number(node)
    demands = set(check.demands) - {"expanded"}
    if demands & _FORMS_OF_WHOLE_NUMBERS:
        return True
    return bool(demands) and (is_fraction or is_left_as_sum)


def is_algebra(check: AlgebraCheck) -> bool:
    """It is not a quantity, a code or a time that happens to follow the grammar."""
    target, question = check.targets[0], check.question
    if target.kind == "ratio":
        return bool({"ratio", "any_form"} & question.cues.keys()) or not all(
            map(is_plain_number, target.values)
        )
    if target.kind == "number" and "precision" in question.cues:
        return False
    spaced = _LETTERS_AFTER_NUMBER.search(plain(check.expected))
    if spaced and not check.notation.unit and _may_be_unit(spaced[1], question):
        return False
    if isinstance(target, Equation):
        return _is_plainly_an_equation(target.key, question)
    if target.kind == "set" and check.expected.lstrip("\\").startswith("{"):
        return True
    is_named = target.kind in ("solutions", "coordinates", "matrix")
    return all(
        _is_plainly_algebra(node, question)
        for node in target.values
        if not is_named or _begins_with_number(node)
    )


def _is_plainly_an_equation(relation: Node, question: Question) -> bool:
    left, right = relation.args
    if not unknowns(left) and not is_plain_number(left):  # 2 × 3 = 6MWh
        return False
    if is_unknown(left) and (left in terms(right) or right.text.isupper()):  # x = x + 1, C=O
        return False
    if is_plain_number(right) and not has(left, Op.SUM):  # pH = 7
        return _is_plainly_algebra(left, question) or unknowns(left) == {"x", "y"}
    if "recall" in question.cues and len(unknowns(right)) > 1:
        return True
    quantities = filter(_begins_with_number, relation.args)
    return all(_is_plainly_algebra(side, question) for side in quantities)


def _may_be_unit(letters: str, question: Question) -> bool:
    is_function = letters.startswith((*WORDS["functions"], "pi"))
    return not is_function and not set(letters) <= _USUAL_UNKNOWNS | _variables(question)


def _variables(question: Question) -> frozenset[str]:
    return question.letters if "algebra" in question.cues or question.forms else frozenset()


def _begins_with_number(node: Node) -> bool:
    """As a quantity does."""
    top, _ = factors(node)
    return len(top) > 1 and top[0].op is Op.NUMBER


def _is_plainly_algebra(node: Node, question: Question) -> bool:
    letters = {part.text for part in walk(node) if part.op is Op.SYMBOL}
    if not letters or functions(node) or letters & set("πθ") or "any_form" in question.cues:
        return True
    is_sum, has_number = has(node, Op.SUM), has(node, Op.NUMBER)
    if is_sum and has_number and not "".join(letters).isupper():
        return True
    if "algebra" in question.cues or question.forms:
        return letters <= question.letters | _USUAL_UNKNOWNS
    if is_sum:
        return letters <= question.letters | _USUAL_UNKNOWNS
    is_word = sum(part.op is Op.SYMBOL for part in walk(node)) > 2  # 5bees
    return letters <= _USUAL_UNKNOWNS and has_number and not (is_word or "times" in question.cues)
