"""The check of a charge or an oxidation number: `2+`, `-1`, `+3价`."""

import re
from dataclasses import dataclass

from fewmark_shared.evidence.arithmetic import RightResult, WrongForm, WrongResult
from fewmark_worker.checks.base import cannot_tell, right, wrong
from fewmark_worker.checks.chemistry.notation import PLAIN, normalise
from fewmark_worker.checks.chemistry.species import ELEMENT_NAMES
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.checks.sentences.questions import QuestionWords
from fewmark_worker.checks.sentences.statement import doubts, read_statement
from fewmark_worker.checks.sentences.tokens import Mention, fold, stems

_SIZES = {
    word: size
    for words in ("1 2 3 4 5 6 7", "one two three four five six seven", "一 二 三 四 五 六 七")
    for size, word in enumerate(words.split(), 1)
}
_SIZE, _SIGN = "|".join(_SIZES), "[-+正负]|(?i:plus|minus|positive|negative)"
_CHARGE = re.compile(
    rf"(?<![A-Za-z0-9.])(?:(?P<symbol>[A-Z][a-z]?) ?)?"
    rf"(?:(?P<size>{_SIZE}) ?(?P<sign>{_SIGN})|(?P<lead>{_SIGN}) ?(?P<digit>{_SIZE})"
    r"|(?<=[A-Za-z])(?P<bare>[-+]))(?![A-Za-z0-9]|\.[0-9])价?"
)
_ASKS_FOR_CHARGE = re.compile(
    r"\bcharge\b.*\b(?:ions?|electron|proton|particle)|\bion\b.*\bcharge|电荷"
)
_ASKS_FOR_NUMBER = re.compile(r"oxidation (?:state|number)|化合价|价态")


@dataclass(frozen=True)
class ChargeCheck:
    key: str
    charge: int
    question: QuestionWords
    sign_first: bool
    """An oxidation number is +2, where a charge is 2+ or +2."""
    kind = "charge"

    @property
    def accepts(self) -> tuple[str, ...]:
        return (self.key,)

    @property
    def demands(self) -> tuple[str, ...]:
        return ("sign first",) if self.sign_first else ()

    def judge(self, answer: str) -> CheckResult:
        said = read_statement(answer, _find_charges(answer), self.question)
        charges = {_value(mention.value) for mention in said.given}
        unread = said.unread_with_reason + [mention.span for mention in said.denied]
        unread += [m.span for m in said.given if len(charges) > 1 or not self._is_asked(m.value)]
        if unread or not charges:
            evidence = doubts(answer, unread, "" if self.charge in charges else self.key)
            return cannot_tell(float(charges == {self.charge}), *evidence)
        result = said.given[0].quote(answer)
        if charges != {self.charge}:
            return wrong(WrongResult(result, self.key, spans=said.spans))
        if self.sign_first and not said.given[0].value["lead"]:
            return cannot_tell(0, WrongForm(result, self.key, spans=said.spans))
        return right(RightResult(result, spans=said.spans))

    def _is_asked(self, charge: re.Match[str]) -> bool:
        """`Mg2+` gives the charge only if the question is about magnesium."""
        symbol = charge["symbol"]
        names = (symbol, ELEMENT_NAMES[symbol]) if symbol in ELEMENT_NAMES else ()
        return symbol is None or any(self.question.has(stems(name)) for name in names)


def read_charge(key: str, question: str) -> ChargeCheck | None:
    key, folded = key.strip(" .。"), fold(question)
    charges = _find_charges(key)
    if len(charges) != 1 or charges[0].value["symbol"] or charges[0].quote(key) != key:
        return None
    is_number = _ASKS_FOR_NUMBER.search(folded) is not None
    if not (is_number or _ASKS_FOR_CHARGE.search(folded) or key.endswith("价")):
        return None
    sign_first = is_number and charges[0].value["lead"] is not None
    return ChargeCheck(key, _value(charges[0].value), QuestionWords(question), sign_first)


def _find_charges(text: str) -> list[Mention[re.Match[str]]]:
    notation = normalise(text)
    matches = _CHARGE.finditer(notation.text.translate(PLAIN))
    return [Mention(match, notation.origin(*match.span())) for match in matches]


def _value(charge: re.Match[str]) -> int:
    sign = (charge["sign"] or charge["lead"] or charge["bare"]).lower()
    size = _SIZES[charge["size"] or charge["digit"] or "1"]
    return -size if sign in ("-", "负", "minus", "negative") else size
