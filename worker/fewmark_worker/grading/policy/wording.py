"""The words that carry an answer's meaning, and which of them are opposites."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product

from fewmark_worker.grading import constants
from fewmark_worker.grading.answers import ParsedAnswer, once_per_answer
from fewmark_worker.text.forms import GLUE, JOINERS, stem

_TELLING = {"not", "no", "or", "more", "most", "by", "被", "不", "没", "没有", "不是", "或", "上"}
_FILLER = (GLUE | JOINERS | {"think", "reason", "认为", "觉得", "原因", "答"}) - _TELLING
_DENYING_PREFIX = re.compile(r"(?:un|in|im|ir|il|non|dis|de|anti|a)(?=[a-z]{5})|[不非无反逆](?=.)")
_SHORTEST_ROOT = 3


def meaningful(parsed: ParsedAnswer) -> list[str]:
    """Its words in order, less those that only hold a sentence together."""
    return [word for word in parsed.words if not is_filler(word)]


@once_per_answer
def keywords_of(parsed: ParsedAnswer) -> tuple[str, ...]:
    """The stems of its meaningful words."""
    return tuple(map(stem, meaningful(parsed)))


def near_copies(parsed: ParsedAnswer, among: Iterable[ParsedAnswer]) -> list[ParsedAnswer]:
    words, share = parsed.word_set, constants.NEAR_COPY
    count = len(words)
    return [
        other
        for other in among
        if (size := len(other.word_set)) >= share * count and count >= share * size
        if (shared := len(words & other.word_set)) >= share * (count + size - shared)
    ]


@lru_cache(maxsize=2**14)
def opposites(word: str) -> frozenset[str]:
    """Of a stem: those listed, and those made by changing a part of it, which may be no words."""
    listed, parts = _tables()
    found = set(listed.get(word, ()))
    for part, others in parts.items():
        if not part.isascii() and part in word:
            found.update(word.replace(part, other) for other in others)
        elif word.startswith(part) and len(word) >= len(part) + _SHORTEST_ROOT:
            found.update(other + word.removeprefix(part) for other in others)
    if denial := _DENYING_PREFIX.match(word):
        found.add(word[denial.end() :])
    return frozenset(found)


def is_filler(word: str) -> bool:
    """Chinese fillers that stand side by side are often taken for one word."""
    return word in _FILLER or (not word.isascii() and _FILLER.issuperset(word))


@cache
def _tables() -> list[dict[str, set[str]]]:
    source = tomllib.loads(files(__package__).joinpath("opposites.toml").read_text("utf-8"))
    tables = []
    for name in ("words", "parts"):
        table = defaultdict(set)
        for line in source[name]:
            for one, other in product(*(map(stem, side.split()) for side in line.split("/"))):
                table[one].add(other)
                table[other].add(one)
        tables.append(dict(table))
    return tables
