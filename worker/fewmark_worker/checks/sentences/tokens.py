"""Split a text into words that keep their places, and find phrases among them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from fewmark_shared.evidence import Span
from fewmark_shared.language import HAN
from fewmark_worker.text.chinese import simplified

T = TypeVar("T")

_HAN = re.compile(f"[{HAN}]")
_LOOK_ALIKES = {"’": "'", "‘": "'", "−": "-", "–": "-", "—": "-", "。": ".", "\ufe0f": " "}
_TOKEN = re.compile(
    r"\\(?:math(?:rm|bf)|text(?:bf)?|boxed|ce|[()\[\]])|[${}\u200b\ufeff]"  # markup: passed over
    r"|([a-zà-öø-ÿ]+(?:'[a-z]+)?|(?:(?<!\w)[-+])?[0-9]+(?:(?:[./]| ?[-+*] ?)[0-9]+)*|\S|\n)"
)
_DROPPED = str.maketrans("", "", "' ")
_VARIANTS = (
    ("sulph", "sulf"),
    ("(?<=h)ae(?=m)|^oe|(?<=f)[ao]e(?=[ct])|(?<=an)ae", "e"),
    (r"(?<=\w{3}[iy])z(?=e|ation|ing)", "s"),
    (r"(?<=\w{3})our", "or"),
    (r"(?<=\w{2}[bt])re(?=s?$)", "er"),
    (r"(?<=\w{2})ies$", "y"),
    ("(ss|x|ch|sh|virus|gas|lens|ato|ano)es$", r"\1"),
    (r"(?<=\w{2}[^su])s$", ""),
)


class Token(NamedTuple):
    """A word, a number, one Han character or one sign, in its folded form."""

    text: str
    start: int
    end: int


class Mention(NamedTuple, Generic[T]):
    """A stretch of the text that stands for `value`."""

    value: T
    span: Span

    def quote(self, text: str) -> str:
        return text[slice(*self.span)]


def fold(text: str) -> str:
    """Lower case, half width and simplified, with every character in its place."""
    return "".join(map(_fold_character, text))


def tokenise(text: str) -> list[Token]:
    matches = _TOKEN.finditer(fold(text))
    return [Token(m[1].translate(_DROPPED) or "'", *m.span()) for m in matches if m[1]]


def stemmed(tokens: Iterable[Token]) -> list[Token]:
    return [Token(stem(text), start, end) for text, start, end in tokens]


def stems(text: str) -> tuple[str, ...]:
    return tuple(stem(token.text) for token in tokenise(text))


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """One form for the singular and the plural, and for British and American spellings."""
    for pattern, replacement in _VARIANTS:
        word = re.sub(pattern, replacement, word)
    return word


def is_han(text: str) -> bool:
    return _HAN.match(text) is not None


class Phrases(Generic[T]):
    """Finds the longest phrase at each place, from left to right.

    Words in `ignored` count for nothing. With `joiner=""` neither do the spaces between words.
    """

    def __init__(
        self,
        phrases: Iterable[tuple[Sequence[str], T]],
        ignored: frozenset[str] = frozenset(),
        joiner: str = " ",
    ) -> None:
        self._ignored, self._joiner = ignored, joiner
        self._values = {
            "".join(word + joiner for word in words if word not in ignored): value
            for words, value in phrases
        }
        self._prefixes = {text[: end + 1] for text in self._values for end in range(len(text))}

    def find(self, tokens: Sequence[Token]) -> list[Mention[T]]:
        tokens = [token for token in tokens if token.text not in self._ignored]
        found, first = [], 0
        while first < len(tokens):
            text, longest, after = "", None, first + 1
            for last in range(first, len(tokens)):
                text += tokens[last].text + self._joiner
                if text not in self._prefixes:
                    break
                if text in self._values:
                    longest, after = text, last + 1
            if longest is not None:
                span = (tokens[first].start, tokens[after - 1].end)
                found.append(Mention(self._values[longest], span))
            first = after
        return found


def outside(tokens: Iterable[Token], mentions: Iterable[Mention[T]]) -> list[Token]:
    covered = {place for mention in mentions for place in range(*mention.span)}
    return [token for token in tokens if token.start not in covered]


@lru_cache(maxsize=65536)
def _fold_character(character: str) -> str:
    if is_han(character):
        folded = simplified(character)
    elif unicodedata.category(character) == "No":  # ² and ① are not 2 and 1
        folded = character
    else:
        folded = _LOOK_ALIKES.get(character) or unicodedata.normalize("NFKC", character).lower()
    return folded if len(folded) == 1 else character
