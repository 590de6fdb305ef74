"""What a question asks for, as far as its wording shows."""

import re
from collections.abc import Sequence
from itertools import pairwise

from fewmark_worker.checks.sentences.tokens import (
    Mention,
    Phrases,
    Token,
    fold,
    is_han,
    stem,
    stemmed,
    tokenise,
)
from fewmark_worker.checks.sentences.vocabulary import CLASS_NOUNS, ROLES

COUNTS = {
    word: count
    for words in ("one two three four five six", "一 两 三 四 五 六", "1 2 3 4 5 6", "壹 二")
    for count, word in enumerate(words.split(), 1)
}
COUNT = "|".join(COUNTS)

_VERB = r"\b(?:name|give|state|list|suggest|identify|write(?: down)?|choose|select|tick|circle)"
_COUNT_ASKED = re.compile(
    rf"(?:{_VERB}|\bwhich|\bwhat (?:is|are)) (?:the |any )?({COUNT})\b(?! reason)"
    rf"|(?:[写举说列答指]出|列举|任[写举答选]|哪)[^,.;?]{{0,20}}?({COUNT})[种个点项条类例大]"
)
_SECOND_PART = re.compile(r"(?<![a-z0-9])(?:b|ii|2)\)|第[二2]问")
_OPEN = re.compile(
    rf"(?:{_VERB}|\bwhat (?:is|are)|(?:name|formula|symbol)e? (?:of|for)) "
    rf"(?:an?|any|another|some|{COUNT})\b"
    rf"|\b(?:examples?|suggest|could|might|possible)\b|举|任[写答选意]|合理|可能|可以是|即可"
    rf"|[写说列答指]出[^,.;?]{{0,20}}?(?:{COUNT})[种个点项条例]"
)
_REASONS = re.compile(
    r"\b(?:why|explain|justify|reasons?|reasoning|how do you know|correct (?:it|the))\b"
    r"|为什么|为何|理由|解释|原因|依据是|改正"
)
_ORDER = re.compile(
    r"\b(?:order|sequence|rank|arrange|match|respectively|each|first|label)\b"
    r"|顺序|排序|排列|依次|分别|先后|(?:_{2,}|\(\s*\))[^_(]{1,200}(?:_{2}|\(\s*\))"
)


def asks_for_reasons(question: str) -> bool:
    """No check here enforces this: the reason may be a marking point of its own."""
    return _REASONS.search(fold(question)) is not None


def asks_for_order(question: str) -> bool:
    """By its words, or by having several blanks."""
    return _ORDER.search(fold(question)) is not None


def asks_for_examples(question: str) -> bool:
    """`Name a metal` has right answers that the key may not list; `Name the metal` has not."""
    return _OPEN.search(fold(question)) is not None


def count_asked(question: str) -> int | None:
    """The three of `Name three`. None if there is no such number, or it may be another part's."""
    if _SECOND_PART.search(fold(question)):
        return None
    counts = {COUNTS[a or b] for a, b in _COUNT_ASKED.findall(fold(question))}
    return counts.pop() if len(counts) == 1 else None


class QuestionWords:
    """Tells which words of an answer only repeat the question."""

    def __init__(self, question: str) -> None:
        tokens = tokenise(question)
        words = [token.text for token in stemmed(tokens)]
        self._words = {word for word in words if word.isalpha() and not is_han(word)}
        self._pairs = set(pairwise(words))
        self._text = f" {' '.join(words)} "
        self._nouns = Phrases((noun, "noun") for noun in CLASS_NOUNS if self.has(noun))
        self.negative = any(role == "negation" for role, _ in ROLES.find(tokens))

    def has(self, phrase: Sequence[str]) -> bool:
        return f" {' '.join(phrase)} " in self._text

    def class_nouns(self, tokens: Sequence[Token]) -> list[Mention[str]]:
        return self._nouns.find(stemmed(tokens))

    def repeated(self, tokens: Sequence[Token]) -> set[Token]:
        """A Han character counts only with its neighbour."""
        found = {token for token in tokens if stem(token.text) in self._words}
        for a, b in pairwise(tokens):
            if is_han(a.text) and (a.text, b.text) in self._pairs:
                found |= {a, b}
        return found

    def negations(self, tokens: Sequence[Token]) -> list[Mention[str]]:
        """Those that come with their next word from the question, as in `with no charge`."""
        return [
            Mention("negation", (a.start, a.end))
            for a, b in pairwise(tokens)
            if a.text in ("no", "not") and (a.text, stem(b.text)) in self._pairs
        ]
