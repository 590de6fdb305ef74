"""The check of a term, or of a list of terms."""

import re
from typing import NamedTuple

from fewmark_shared.evidence import Evidence, Span
from fewmark_shared.evidence.arithmetic import DeniedResult
from fewmark_shared.evidence.checks import (
    ContrastingTerm,
    ExtrasCancel,
    ItemsCounted,
    OrderDiffers,
    RightTerm,
    SeveralOffered,
)
from fewmark_shared.language import language_of
from fewmark_worker.checks.base import cannot_tell, right, wrong
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.checks.sentences.questions import (
    QuestionWords,
    asks_for_examples,
)
from fewmark_worker.checks.sentences.statement import Statement, doubts, read_statement
from fewmark_worker.checks.sentences.tokens import Mention, Phrases, Token, fold, stem, tokenise
from fewmark_worker.checks.sentences.vocabulary import CLASS_NOUNS
from fewmark_worker.checks.terms import families
from fewmark_worker.checks.terms.key import Phrase, TermKey, read_key
from fewmark_worker.checks.terms.spelling import corrected

_IGNORED = frozenset(["-", "the"])
_TESTS_LANGUAGE = re.compile(
    r"\b(?:spell\w*|plural|singular|translate|apostrophe|capital letters?|punctuat\w+"
    r"|(?:correct|right|past|comparative|superlative) (?:form|tense|participle)"
    r"|in (?:french|spanish|german|english)|(?:french|spanish|german|english) (?:word )?for)\b"
    r"|拼写|默写|翻译|适当形式|正确形式|单词|[繁简]体|拼音|_{2} ?\(\w+\)"
)


class _Term(NamedTuple):
    item: int | None
    """Its place in the key. None for a term that is known to be wrong."""
    words: Phrase


class TermCheck:
    def __init__(self, key: TermKey, question: str) -> None:
        self._key, self._question = key, QuestionWords(question)
        self._expected = " / ".join(item.text for item in key.items)
        in_two_languages = (language_of([question]), language_of([self._expected])) == ("zh", "en")
        self._exact = in_two_languages or _TESTS_LANGUAGE.search(fold(question)) is not None
        accepted = {
            form: _Term(index, form)
            for index, item in enumerate(key.items)
            for wording in item.wordings
            for form in self._forms(wording)
        }
        rivals = {form: _Term(None, form) for form in self._rivals(set(accepted), question)}
        self._terms = Phrases([*rivals.items(), *accepted.items()], _IGNORED, joiner="")
        self._words = tuple(sorted({word for form in (*accepted, *rivals) for word in form}))

    @property
    def kind(self) -> str:
        return "term" if len(self._key.items) == 1 else "list"

    @property
    def accepts(self) -> tuple[str, ...]:
        return tuple(item.text for item in self._key.items)

    @property
    def demands(self) -> tuple[str, ...]:
        count = (f"{self._key.needed} of {len(self._key.items)}",) if self.kind == "list" else ()
        return count + (("exact spelling",) if self._exact else ())

    def judge(self, answer: str) -> CheckResult:
        said = read_statement(answer, self._find(answer), self._question)
        hits = _first_of_each([m for m in said.given if m.value.item is not None])
        misses = _first_of_each([m for m in said.given if m.value.item is None])
        needed = self._key.needed
        cancelled = min(len(misses), max(0, len(hits) + len(misses) - needed), len(hits))
        share = max(0, min(len(hits), needed) - cancelled) / needed
        evidence = self._evidence(answer, hits, misses)
        denied = [m for m in said.denied if m.value.item is not None]
        if unread := self._unread(answer, said, hits, misses):
            missed = "" if hits else self._expected
            return cannot_tell(share, *evidence, *doubts(answer, unread, missed))
        if denied and not hits and len(self._key.items) == 1:
            return wrong(DeniedResult(denied[0].quote(answer), spans=(denied[0].span,)))
        if denied or not said.given:
            return cannot_tell(share, *doubts(answer, [m.span for m in denied], self._expected))
        if needed == 1 and cancelled:
            offered = tuple(m.quote(answer) for m in _first_of_each(said.given))
            return wrong(SeveralOffered(offered, spans=said.spans))
        if needed > 1:
            evidence += [ItemsCounted(len(hits), needed)] + [ExtrasCancel(cancelled)] * (
                cancelled > 0
            )
        return self._settle(share, hits, evidence)

    def _settle(
        self, share: float, hits: list[Mention[_Term]], evidence: list[Evidence]
    ) -> CheckResult:
        """A list with no count may be blanks to fill in order, alternatives, or one phrase."""
        in_order = [m.value.item for m in hits] == list(range(len(self._key.items)))
        if self._key.ordered and share == 1 and not in_order:
            return cannot_tell(share, *evidence, OrderDiffers(self.accepts))
        has_even_shares = self._key.counted and not self._key.ordered
        if hits and share < 1 and not has_even_shares:
            return cannot_tell(share, *evidence)
        return right(*evidence) if share == 1 else wrong(*evidence)._replace(share=share)

    def _forms(self, wording: Phrase) -> set[Phrase]:
        """With its synonyms, and without a class noun that the question supplies."""
        if self._exact:
            return {wording}
        forms = {wording} | {
            wording[:cut]
            for cut in range(1, len(wording))
            if wording[cut:] in CLASS_NOUNS and self._question.has(wording[cut:])
        }
        others = {other for form in forms for other in families.synonyms(form)}
        return forms | {other for other in others if not self._question.has(other)}

    def _rivals(self, accepted: set[Phrase], question: str) -> set[Phrase]:
        rivals = families.named_beside(accepted, question)
        rivals |= families.of_other_classes(accepted, question)
        if self._key.needed == len(self._key.items) and not asks_for_examples(question):
            contrasts = [families.contrasts(form) for form in accepted]
            # Of alternatives or items, a term that is close to any one is no sure rival.
            close = {near for form in accepted for near in families.close_to(form)}
            rivals |= set().union(*contrasts) - close
        return rivals - accepted

    def _find(self, answer: str) -> list[Mention[_Term]]:
        tokens = [Token(self._spelt(word), start, end) for word, start, end in tokenise(answer)]
        # `a biotic factor` is not `abiotic`.
        found = self._terms.find(tokens)
        return [m for m in found if not fold(m.quote(answer)).startswith(("a ", "an "))]

    def _spelt(self, word: str) -> str:
        base = stem(word)
        if self._exact or not (word.isascii() and word.isalpha()) or self._question.has([base]):
            return base
        # The s of `nuclues` is no plural.
        whole = corrected(word, self._words) if word != base else word
        return whole if whole != word and whole.endswith("s") else corrected(base, self._words)

    def _unread(
        self,
        answer: str,
        said: Statement[_Term],
        hits: list[Mention[_Term]],
        misses: list[Mention[_Term]],
    ) -> list[Span]:
        unread = said.unread_with_reason
        if self._exact:
            wordings = [re.split(r"\s*(?:/|\bor\b|或)\s*", item.text) for item in self._key.items]
            exact = {wording for item in wordings for wording in item}
            unread += [m.span for m in hits if m.quote(answer) not in exact]
        # `Ice is water` and `carbon monoxide` relate two terms; `coal, oil` offers both.
        is_pair = "space" in said.joints and len(said.given) == 2 and self._key.needed == 1
        if misses and len(hits) + len(misses) > 1 and ("link" in said.joints or is_pair):
            unread += [m.span for m in misses]
        if "or" in said.joints and len(hits) > 1 and len(hits) + len(misses) <= self._key.needed:
            unread += [m.span for m in hits]
        return unread

    def _evidence(
        self, answer: str, hits: list[Mention[_Term]], misses: list[Mention[_Term]]
    ) -> list[Evidence]:
        return [
            *(
                RightTerm(m.quote(answer), self.accepts[m.value.item or 0], spans=(m.span,))
                for m in hits
            ),
            *(ContrastingTerm(m.quote(answer), self._expected, spans=(m.span,)) for m in misses),
        ]


def read(key: str, question: str) -> TermCheck | None:
    terms = read_key(key, question)
    return TermCheck(terms, question) if terms else None


def _first_of_each(mentions: list[Mention[_Term]]) -> list[Mention[_Term]]:
    first: dict[int | Phrase, Mention[_Term]] = {}
    for mention in mentions:
        item, words = mention.value
        first.setdefault(words if item is None else item, mention)
    return list(first.values())
