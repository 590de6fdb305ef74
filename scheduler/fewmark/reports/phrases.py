"""Cut an answer into the phrases by which it can be compared with others."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple
from unicodedata import normalize

import rjieba

_MOST_WORDS = 4
_HAN = "\u3400-\u9fff"
_CLAUSE_END = re.compile(rf"[;:!?。、\n()\"“”]|[.,](?!\d)|(?<!\d)[.,]|(?<=[{_HAN}])\s+(?=[{_HAN}])")
_NUMBER = r"(?:(?<![\w)])-)?\d+(?:[.,/]\d+)*%?"
_WORD = re.compile(rf"(?P<han>[{_HAN}]+)|(?P<number>{_NUMBER})|[^\W\d_{_HAN}]+(?:['’][a-z]+)?")
_HEADING = re.compile(r"^\s*(?:答案?|解|ans|answer)\s*:\s*", re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_NEGATIONS = frozenset({"no", "not", "never", "cannot", "不", "没", "没有", "不是", "不能", "不会"})
_CONTENT_TAGS = frozenset("nvabiljz")
"""The first letters of jieba's tags for nouns, verbs, adjectives, idioms and the like."""

Place = Literal["whole", "result", "opening", "within"]
"""All of the answer; the number that it ends on; its first words; or anywhere in it."""


class Phrase(NamedTuple):
    place: Place
    words: tuple[str, ...]


class _Word(NamedTuple):
    text: str
    start: int
    end: int
    has_content: bool
    is_number: bool = False


def of(text: str) -> dict[Phrase, str]:
    """Each phrase with its wording in this text. None runs over the end of a clause."""
    text = _HEADING.sub("", normalize("NFKC", text))
    clauses = [(each, words) for each in _CLAUSE_END.split(text) if (words := [*_words(each)])]
    found = {Phrase("whole", ("".join(text.casefold().split()).rstrip(".。"),)): text}
    if not clauses:
        return found
    opening, words = clauses[0]
    # "No, …" and "对。…" say something by standing alone, though neither word has content.
    if (len(words) == 1 or words[0].has_content) and not words[0].is_number:
        found[Phrase("opening", (words[0].text,))] = opening[words[0].start : words[0].end]
    closing, words = clauses[-1]
    for word in words[-2:]:  # A unit may follow.
        if word.is_number and (word is words[-1] or not words[-1].is_number):
            found[Phrase("result", (word.text,))] = closing[word.start : word.end]
    for clause, words in clauses:
        found |= _within(clause, words)
    return found


def _within(clause: str, words: list[_Word]) -> Iterator[tuple[Phrase, str]]:
    """Runs that end on a word with content, and start on one or on a negation."""
    texts = tuple(word.text for word in words)
    for start, first in enumerate(words):
        if first.has_content or first.text in _NEGATIONS:
            for end, last in enumerate(words[start : start + _MOST_WORDS], start + 1):
                wording = clause[first.start : last.end]
                if last.has_content and len(wording) > 1:
                    yield Phrase("within", texts[start:end]), wording


def _words(clause: str) -> Iterator[_Word]:
    for match in _WORD.finditer(clause):
        start, text = match.start(), match[0].casefold()
        if match["han"]:
            for word, tag in rjieba.tag(text):
                yield _Word(word, start, start := start + len(word), _has_content(word, tag))
        elif match["number"]:
            yield _Word(_THOUSANDS.sub("", text), *match.span(), has_content=True, is_number=True)
        else:
            yield _Word(text, *match.span(), text not in _stop_words())


def _has_content(word: str, tag: str) -> bool:
    return tag[0] in _CONTENT_TAGS and word not in _NEGATIONS and word not in ("是", "有", "会")


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # Takes a second to import.

    return frozenset(ENGLISH_STOP_WORDS | {"does", "did", "just"})
