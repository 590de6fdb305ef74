"""The check of one or several lettered options."""

import re
from dataclasses import dataclass

from fewmark_shared.evidence import Span
from fewmark_shared.evidence.arithmetic import DeniedResult
from fewmark_shared.evidence.checks import (
    LetterAndTextDiffer,
    OptionsMissing,
    OrderDiffers,
    RightChoice,
    SeveralOffered,
    WrongChoice,
)
from fewmark_shared.language import language_of
from fewmark_worker.checks.base import cannot_tell, right, wrong
from fewmark_worker.checks.choice.options import (
    LETTERS,
    NUMERALS,
    Named,
    OptionFinder,
    read_options,
)
from fewmark_worker.checks.choice.partial_credit import PartialCredit, read_partial_credit
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.checks.sentences.questions import (
    QuestionWords,
    asks_for_order,
    asks_for_reasons,
    count_asked,
)
from fewmark_worker.checks.sentences.statement import Statement, doubts, read_statement
from fewmark_worker.checks.sentences.tokens import fold

_NOTE = re.compile(r"[(（]([^()（）]{4,80})[)）]\W{0,3}$")
_SCORING = re.compile(r"[少漏错多]选|选对|credit|required|needed|each|order|顺序")
_LABEL_AND_TEXT = re.compile(r"[(（]?([A-H])(?:[.．、:：)）]\s*| [-–] | [(（])([^)）]{2,40})[)）]?")
_ASKS_TO_CHOOSE = re.compile(
    r"\b(?:which|choose|select|tick|circle|option|following|letters?)\b|\(\s*\)|下列|以下|[选哪]|[序标编]号"
)
_LETTER_IS_A_SYMBOL = re.compile(
    r"\b(?:symbol|formula|simplify|expand|solve|allele|genotype|unit|angle|triangle|hexadecimal)\b"
    r"|符号|化学式|化简|基因|单位|[∠△]"
)


@dataclass(frozen=True)
class LetterCheck:
    labels: str
    texts: dict[str, str]
    finder: OptionFinder
    question: QuestionWords
    credit: PartialCredit
    ordered: bool
    kind = "choice"

    @property
    def accepts(self) -> tuple[str, ...]:
        return (", ".join(f"{x} {self.texts.get(x, '')}".strip() for x in self.labels),)

    @property
    def demands(self) -> tuple[str, ...]:
        return ("in order",) if self.ordered else ()

    def judge(self, answer: str) -> CheckResult:
        said = read_statement(answer, self.finder.find(answer), self.question)
        chosen = _labels(said)
        denied = [m for m in said.denied if set(m.value.labels) & set(self.labels)]
        unread = said.unread + [m.span for m in said.cited if not set(m.value.labels) <= {*chosen}]
        unread += [m.span for m in said.denied if set(m.value.labels) & set(chosen)]
        unread += self._may_be_text(said, answer)
        if unread or not (chosen or denied):
            unread = unread or [mention.span for mention in said.denied]
            evidence = doubts(answer, unread, "" if chosen else self.labels)
            return cannot_tell(float(set(chosen) == set(self.labels)), *evidence)
        if not chosen:
            return wrong(DeniedResult(self.labels, spans=(denied[0].span,)))
        letters, texts = _labels(said, by_text=False), _labels(said, by_text=True)
        if letters and not set(texts) <= set(letters) and "or" not in said.joints:
            return cannot_tell(0, LetterAndTextDiffer(letters, texts, spans=said.spans))
        return self._compare(chosen, said)

    def _may_be_text(self, said: Statement[Named], answer: str) -> list[Span]:
        """In `B. C` the second letter may be the first one's text: a vitamin, or an element."""
        if len(self.labels) > 1 or len({m.value.labels for m in said.given}) != 2:
            return []
        first, second = said.spans[:2]
        gap = fold(answer[first[1] : second[0]]).strip()
        own_text = self.texts.get(said.given[0].value.labels) == answer[slice(*second)]
        is_letter = not said.given[1].value.by_text
        return [second] if is_letter and (own_text or gap in (".", ")", ":", "(", "-")) else []

    def _compare(self, chosen: str, said: Statement[Named]) -> CheckResult:
        spans, hits = said.spans, set(chosen) & set(self.labels)
        several = SeveralOffered(tuple(chosen), spans=spans)
        if set(chosen) == set(self.labels):
            if self.ordered and chosen != self.labels:
                return cannot_tell(0, OrderDiffers(tuple(self.labels), spans=spans))
            if len(chosen) > 1 and "or" in said.joints:
                return cannot_tell(1, several)
            return right(RightChoice(chosen, spans=spans))
        if hits and self.ordered:
            return cannot_tell(0, WrongChoice(chosen, self.labels, spans=spans))
        if hits and (len(self.labels) == 1 or set(chosen) == set(self.texts)):
            return wrong(several)
        if len(hits) == len(chosen):
            missing = OptionsMissing(tuple(x for x in self.labels if x not in hits), spans=spans)
            if self.credit.incomplete is None or "or" in said.joints:
                return cannot_tell(len(hits) / len(self.labels), missing)
            return wrong(missing)._replace(share=self.credit.incomplete)
        other = WrongChoice(chosen, self.labels, spans=spans)
        if hits and self.credit.by_option:
            surplus = max(0, len(chosen) - len(self.labels))
            return cannot_tell(max(0, len(hits) - surplus) / len(self.labels), other)
        return wrong(other)


def read_letters(key: str, question: str) -> LetterCheck | None:
    both, key = f"{question}\n{key}", key.strip()
    if (note := _NOTE.search(key)) and _SCORING.search(fold(note[1])):
        key = key[: note.start()].strip()
    labels = NUMERALS if re.fullmatch(rf"[{NUMERALS}\s、,，和.。]+", key) else LETTERS
    stem, texts = read_options(question, labels)
    printed = bool(texts)
    own = None if printed or asks_for_reasons(question) else _LABEL_AND_TEXT.fullmatch(key)
    if own and not own[2].isupper():
        texts = {own[1]: own[2]}
    finder = OptionFinder(texts, labels)
    if not (mentions := finder.find(key)):
        return None
    words = QuestionWords(stem)
    said = read_statement(key, mentions, words)
    chosen = _labels(said)
    letters = "".join(m.value.labels for m in said.given if not m.value.by_text)
    if not chosen or said.unread or said.denied or said.reason or "or" in said.joints:
        return None
    if letters not in ("", chosen) or not (printed or _is_label(key, chosen, question)):
        return None
    ordered = len(chosen) > 1 and (
        asks_for_order(stem) or ";" in fold(key) or list(chosen) != sorted(chosen)
    )
    # A wrong option as a rule loses everything. But English papers give a mark for each box of
    # `Tick two`, and with five options some Chinese ones only take marks off.
    is_tick_two = count_asked(question) and language_of([question]) == "en"
    credit = read_partial_credit(both)
    if not credit.stated and (is_tick_two or len(texts) > 4):
        credit = credit._replace(by_option=True)
    return LetterCheck(chosen, texts, finder, words, credit, ordered)


def _is_label(key: str, labels: str, question: str) -> bool:
    """With no options printed, `C` may be carbon, `b` algebra, and `DC` a current."""
    if _LETTER_IS_A_SYMBOL.search(fold(question)):
        return False
    if re.fullmatch(r"\W*[A-E]\W*", key):
        return True
    is_asked = not question.strip() or _ASKS_TO_CHOOSE.search(fold(question)) is not None
    is_plain = "+" not in key and all(label in key for label in labels)
    is_run = list(labels) == sorted(labels) and (len(labels) == 1 or is_plain)
    return is_asked and is_run


def _labels(said: Statement[Named], by_text: bool | None = None) -> str:
    named = (m.value for m in said.given if by_text in (None, m.value.by_text))
    return "".join(dict.fromkeys("".join(labels for labels, _ in named)))
