"""Find the verdict that a text states: true or false, yes or no, feasible or not."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from fewmark_shared.evidence import Span
from fewmark_worker.checks.sentences.tokens import Phrases, Token, fold, outside, tokenise
from fewmark_worker.checks.sentences.vocabulary import ROLES, dictionary, load_table

TRUTH = "truth"

# Further into a text than its first clause, these are far more often algebra, as in `(1+i)×(x)`.
_SYMBOLS, _SHORT = tuple("tfynx×"), len("(T) or (F)")

_TABLE = load_table(__package__, "verdicts.toml")
_ALONE, _OPENERS, _MISSPELT = (_TABLE.pop(name) for name in ("alone", "openers", "misspelt"))
_MEANINGS = {
    word: (topic, side == "yes")
    for topic, sides in _TABLE.items()
    for side, words in sides.items()
    for word in words
}
_WORDS = Phrases(([token.text for token in tokenise(word)], word) for word in _MEANINGS)
_CLAUSE_END = re.compile(
    r"[,.;:!、/\n()\[\]]| - |(?<=[^\x00-\x7f]) |因为|由于|理由|所以|因此|或者?|还是"
    r"|\b(?:because|since|as|cos|so|therefore|but|or|and)\b"
    r"|(?<=\bno)(?= (?:it|its|they|he|she|there|the|you|we|this|that)\b)"
)


class Verdict(NamedTuple):
    positive: bool
    span: Span
    topic: str
    """`truth` for true or false and yes or no; otherwise what is judged, such as `feasible`."""


def verdict_of(text: str) -> Verdict | None:
    """The first verdict. None if there is none, or if another on its topic contradicts it."""
    verdicts = find_verdicts(text)
    if not verdicts:
        return None
    first = verdicts[0]
    contradicted = any(v.topic == first.topic and v.positive != first.positive for v in verdicts)
    return None if contradicted else first


def find_verdicts(text: str) -> list[Verdict]:
    found = (_verdict(clause, index == 0) for index, clause in enumerate(_clauses(text)))
    verdicts = [verdict for verdict in found if verdict]
    if len(text.strip()) <= _SHORT:
        return verdicts
    first = next(_clauses(text), [])
    return [
        v
        for v in verdicts
        if fold(text[slice(*v.span)]) not in _SYMBOLS or v.span[1] <= first[-1].end
    ]


def words_for(topic: str, positive: bool) -> list[str]:
    return [word for word, meaning in _MEANINGS.items() if meaning == (topic, positive)]


def synonyms(text: str) -> list[str]:
    """The other words for `true` or `错误`, if the text is one such word and no mere letter."""
    word = fold(text)
    is_letter = len(word) == 1 and word.isascii()
    return words_for(*_MEANINGS[word]) if word in _MEANINGS and not is_letter else []


def _clauses(text: str) -> Iterator[list[Token]]:
    folded, start = fold(text), 0
    for end, after in [*(m.span() for m in _CLAUSE_END.finditer(folded)), (len(text), 0)]:
        tokens = tokenise(folded[start:end])
        if any(not token.text.isdigit() for token in tokens):
            yield [Token(_corrected(word), start + a, start + b) for word, a, b in tokens]
        start = after


def _verdict(clause: list[Token], opening: bool) -> Verdict | None:
    words = _WORDS.find(clause)
    if not words:
        return None
    first, word = words[0], words[-1]
    (start, end), (topic, positive) = word.span, _MEANINGS[word.value]
    if opening and first.span[0] == clause[0].start and first.value in _OPENERS:
        opening_topic, is_positive = _MEANINGS[first.value]
        is_retracted = is_positive != positive and end == clause[-1].end
        return None if is_retracted else Verdict(is_positive, first.span, opening_topic)
    before = [token for token in clause if token.end <= start]
    after = [token for token in clause if token.start >= end]
    roles, trailing = ROLES.find(before), ROLES.find(after)
    ends_clause = not outside(after, trailing) and all(role == "filler" for role, _ in trailing)
    is_advice = topic == "accepted" and any(token.text in ("should", "应") for token in before)
    if not (ends_clause or is_advice):
        return None
    if word.value in _ALONE and outside(before, roles):
        return None
    marked = [mention for mention in roles if mention.value in ("negation", "hedge")]
    if not marked:
        return (
            None
            if before and before[-1].text in tuple("否未无没")
            else Verdict(positive, word.span, topic)
        )
    # Only a lone negation with nothing of weight after it is sure to reach the verdict.
    role, (negation_start, negation_end) = marked[0]
    reaches = all(token.start < negation_end for token in outside(before, roles))
    if role == "negation" and len(marked) == 1 and reaches:
        return Verdict(not positive, (negation_start, end), topic)
    return None


@lru_cache(maxsize=65536)
def _corrected(word: str) -> str:
    near = [right for right in _MISSPELT if OSA.distance(word, right, score_cutoff=1) == 1]
    return near[0] if len(near) == 1 and word not in dictionary() else word
