"""What is known before a text is read, and the places where it can be read in two ways."""

import re
import tomllib
from dataclasses import dataclass, field
from enum import Enum, auto
from importlib.resources import files
from typing import Any, NamedTuple

from fewmark_worker.text.chinese import NARROW

WORDS: dict[str, Any] = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))

_PLAIN = NARROW | str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣˗", "-")
    | dict.fromkeys("\u3000\u00a0\u2009\u202f\u200b\t\r", " ")
    | {chr(ord("𝑎") + i): chr(ord("a") + i) for i in range(26)}
    | {"﹢": "+", "’": "'", "′": "'", "∶": ":", "ˆ": "^", "﹤": "<", "﹥": ">"}
)


def plain(text: str) -> str:
    """With full-width and typographic signs replaced one for one, so that spans still hold."""
    return text.translate(_PLAIN)


def any_of(spellings: list[str]) -> str:
    """A pattern for the longest of the spellings that does not end inside a word."""
    return "|".join(
        re.escape(spelling) + ("(?![A-Za-z])" if re.search("[A-Za-z]$", spelling) else "")
        for spelling in sorted(spellings, key=len, reverse=True)
    )


class Ambiguity(Enum):
    """Each comment gives the first reading, then the other."""

    FRACTION_THEN_FACTOR = auto()  # 1/2x: x/2, 1/(2x)
    DIGIT_AFTER_LETTER = auto()  # x2: x², 2x
    EXCLAMATION = auto()  # 5!: 120, 5
    LOG_BASE = auto()  # log x: to base 10, to base e
    SPACED_NUMBERS = auto()  # 2 1/3 or x = 3 -2, where several are due: one number, two
    # For those below the first reading is the rule. The other is what a pupil may have meant, so
    # it can save an answer from a sure zero but cannot put a right one in doubt.
    DIVISOR = auto()  # a/2b: a/(2b), ab/2
    SHORT_REACH = auto()  # e^2x, √2x, x^1/2: only the 2 or the 1, the whole product
    LONG_REACH = auto()  # 2^n+1, √x+1: only the n or the x, the whole sum
    FRACTION_BAR = auto()  # x+1/x-2: x + (1/x) - 2, (x+1)/(x-2)
    DECIMAL_COMMA = auto()  # 0,5: two numbers, a half
    X_AS_TIMES = auto()  # 4x(x+2), where x is the unknown: 4x times, 4 times
    PLUS_THEN_MINUS = auto()  # 3+-5: 3±5, 3-5
    LOST_EXPONENT = auto()  # 3×10-7: 23, 3×10⁻⁷

    @property
    def has_rule(self) -> bool:
        return self.value >= Ambiguity.DIVISOR.value


class Notation(NamedTuple):
    """How answers to one question are read. For the key itself, `letters` is None."""

    letters: frozenset[str] | None = None
    context: str = ""
    """The question and the key in lower case: a result may be named by their words."""
    unit: str = ""
    """A pattern for the key's unit."""
    several: bool = False
    """Several values are due, so a comma or a space parts them."""
    numbered: frozenset[str] = frozenset()
    """The letters that the text numbers its solutions with."""


@dataclass
class Choices:
    """One way to read a text, and the ambiguities that were met on the way."""

    flipped: frozenset[Ambiguity] = frozenset()
    met: set[Ambiguity] = field(default_factory=set)

    def other(self, ambiguity: Ambiguity) -> bool:
        self.met.add(ambiguity)
        return ambiguity in self.flipped
