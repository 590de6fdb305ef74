"""Find the words and the names in a Chinese or English text."""

import re
import unicodedata

import rjieba
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from fewmark_shared.evidence import Span
from fewmark_shared.language import HAN

_PIECE = re.compile(rf"(?P<han>[{HAN}]+)|[^\W{HAN}]+(?:['’]t\b)?|\S")
_CAPITALISED = r"[A-Z][A-Za-z0-9&]+"
_NAME = re.compile(
    rf"(?<=《)[^《》]{{2,20}}(?=》)|(?<![A-Za-z0-9]){_CAPITALISED}(?: {_CAPITALISED}){{0,3}}"
)
_PROPER_NOUN_TAGS = ("nr", "ns", "nt", "nz")


def word_spans(text: str) -> list[Span]:
    """Words and symbols, in order. A Chinese word that no dictionary has falls into characters."""
    spans = []
    for piece in _PIECE.finditer(text):
        if piece["han"]:
            words = rjieba.tokenize(piece["han"], "default", False)
            spans += [(piece.start() + start, piece.start() + end) for _, start, end in words]
        else:
            spans.append(piece.span())
    return spans


def name_spans(text: str) -> list[Span]:
    """Titles in 《》, capitalised words and Chinese proper nouns. They may overlap."""
    spans = []
    for name in _NAME.finditer(text):
        first, _, rest = name[0].partition(" ")
        opens_sentence = text[: name.start()].rstrip()[-1:] in ".?!" and first.istitle()
        if not opens_sentence or (rest and is_distinctive(first)):
            spans.append(name.span())
        elif rest:
            spans.append((name.end() - len(rest), name.end()))
    start = 0
    for word, tag in rjieba.tag(text):
        if tag.startswith(_PROPER_NOUN_TAGS):
            spans.append((start, start + len(word)))
        start += len(word)
    return spans


def is_distinctive(word: str) -> bool:
    """Whether it could name an entity or a topic: no single character, number or stop word.

    `IT` is none of those. Stored versions find their entities by this, so a change moves results.
    """
    common = word.lower() in ENGLISH_STOP_WORDS and not word.isupper()
    return len(word) > 1 and not common and any(map(str.isalpha, word))


def fold(words: str) -> str:
    """The same for words that differ only in case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", words).casefold().split())
