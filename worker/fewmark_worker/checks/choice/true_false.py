"""The check of a key that is only a verdict."""

import re
from dataclasses import dataclass

from fewmark_shared.evidence import Span
from fewmark_shared.evidence.checks import RightChoice, SeveralOffered, WrongChoice
from fewmark_worker.checks.base import cannot_tell, right, wrong
from fewmark_worker.checks.choice.verdicts import TRUTH, Verdict, find_verdicts, words_for
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.checks.sentences.questions import QuestionWords
from fewmark_worker.checks.sentences.statement import doubts, read_statement
from fewmark_worker.checks.sentences.tokens import Mention, fold, tokenise
from fewmark_worker.checks.sentences.vocabulary import ROLES

_ASKS_FOR_VERDICT = re.compile(
    r"\b(?:true|false|t ?/ ?f|y ?/ ?n|yes|right or wrong|correct)\b|判断|对错|正误|是否|[√✓]"
)
_ASKS_FOR_A_THING = re.compile(
    r"\b(?:what|which|where|name|give|write|find|solve|simplify|complete|symbol|formula)\b"
    r"|什么|哪|写出|符号|化学式"
)
_CONCLUSION = re.compile(r"\b(?:so|therefore|hence)\b|所以|因此|故")


@dataclass(frozen=True)
class VerdictCheck:
    key: str
    verdict: Verdict
    question: str
    words: QuestionWords
    kind = "true or false"
    demands = ()

    @property
    def accepts(self) -> tuple[str, ...]:
        return (self.key,)

    def judge(self, answer: str) -> CheckResult:
        verdicts = [v for v in find_verdicts(answer) if self._answers(v.topic)]
        mentions = [Mention(verdict.positive, verdict.span) for verdict in verdicts]
        if not mentions:
            unread = read_statement(answer, mentions, self.words).unread
            return cannot_tell(0, *doubts(answer, unread, self.key))
        first = mentions[0]
        if len({mention.value for mention in mentions}) > 1:
            said = read_statement(answer, mentions, self.words)
            both = SeveralOffered(tuple(m.quote(answer) for m in mentions[:2]), spans=said.spans)
            hedges = said.joints == {"or"} and not said.unread_with_reason
            return wrong(both) if hedges else cannot_tell(0, both)
        agrees = first.value == self.verdict.positive
        if unread := self._unread(answer, first):
            return cannot_tell(float(agrees), *doubts(answer, unread))
        if agrees:
            return right(RightChoice(first.quote(answer), spans=(first.span,)))
        return wrong(WrongChoice(first.quote(answer), self.key, spans=(first.span,)))

    def _answers(self, topic: str) -> bool:
        """`否` and `不可行` are the same answer only where the question is `是否可行`."""
        if topic == self.verdict.topic:
            return True
        asked = words_for(topic if self.verdict.topic == TRUTH else self.verdict.topic, True)
        return TRUTH in (topic, self.verdict.topic) and any(
            re.search(rf"是否{word}|{word}[吗否]|^(?:is|are|was) .*\b{word}\?", self.question)
            for word in asked
        )

    def _unread(self, answer: str, verdict: Mention[bool]) -> list[Span]:
        """A reason may follow the verdict, or lead to it with `so`, but must not qualify it."""
        start, end = verdict.span
        roles = ROLES.find(tokenise(answer))
        unread = [span for role, span in roles if role in ("hedge", "contrast")]
        unread += [span for role, span in roles if role == "or" and 0 <= span[0] - end <= 2]
        lead = max((m.start() for m in _CONCLUSION.finditer(fold(answer[:start]))), default=0)
        subject = {(t.start, t.end) for t in self.words.repeated(tokenise(answer[:start]))}
        said = read_statement(" " * lead + answer[lead:end], [verdict], self.words)
        unread += [span for span in said.unread if span not in subject]
        # To `Sound cannot cross a vacuum`, `no` may well mean agreement.
        is_yes_or_no = fold(verdict.quote(answer)) in ("yes", "no")
        if is_yes_or_no and self.words.negative and fold(self.key) not in ("yes", "no"):
            unread.append(verdict.span)
        return unread


def read_true_false(key: str, question: str) -> VerdictCheck | None:
    if not (verdicts := find_verdicts(key)):
        return None
    words = QuestionWords(question)
    mentions = [Mention(verdict.positive, verdict.span) for verdict in verdicts]
    said = read_statement(key, mentions, words)
    if len({m.value for m in mentions}) != 1 or said.unread_with_reason or said.denied:
        return None
    word, question = mentions[0].quote(key), fold(question)
    if not _ASKS_FOR_VERDICT.search(question):
        # These are also symbols, unknowns, a direction and a gas.
        is_ambiguous = fold(word) in ("t", "f", "×") or word == "NO"
        asks_for_a_thing = _ASKS_FOR_A_THING.search(question)
        if fold(word) in ("x", "y", "n", "right") or (is_ambiguous and asks_for_a_thing):
            return None
    return VerdictCheck(word, verdicts[0], question, words)
