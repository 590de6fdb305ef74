"""The tables of words that lie beside this file, and patterns made from them."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from typing import Any

from fewmark_shared.language import HAN


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


def phrases(*names: str) -> list[str]:
    return [phrase for name in names for phrase in table("words")["lists"][name]]


def inverse(groups: dict[str, list[str]]) -> dict[str, str]:
    return {word: meaning for meaning, words in groups.items() for word in words}


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words that is there, and is no part of a Latin word.

    The words are grouped by their first letter, which lets `re` pass over most at one glance.
    """
    branches = []
    for first, group in groupby(
        sorted(set(words), key=lambda w: (w[0], -len(w), w)), lambda w: w[0]
    ):
        rests = "|".join(
            re.escape(w[1:]) + ("(?![a-zA-Z])" if _is_latin(w[-1]) else "") for w in group
        )
        edge = "(?<![a-zA-Z].)" if _is_latin(first) else ""
        branches.append(f"{re.escape(first)}{edge}(?:{rests})")
    return f"(?:{'|'.join(branches)})"


def listed(*names: str) -> str:
    """A pattern for any phrase in the named lists of `words.toml`."""
    return any_of(phrases(*names))


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """What a stretch of prose is about: its words and numbers, and its pairs of Han characters."""
    found: set[str] = set()
    for word, han in _TERM.findall(_HAN_FILLER.sub(" ", text)):
        if han:
            found.update(han[i : i + 2] for i in range(max(1, len(han) - 1)))
        elif word not in _FILLER:
            found.add(word.removesuffix("s") or word)
    return frozenset(found)


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()


_FILLER = frozenset(phrases("filler"))
_HAN_FILLER = re.compile(any_of(word for word in _FILLER if not word.isascii()))
_TERM = re.compile(rf"([a-z0-9α-ω]+)(?:'[a-z]+)?|([{HAN}]+)")
