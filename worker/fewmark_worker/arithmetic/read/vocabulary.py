"""Which words and symbols are known to change nothing, beside a number."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.read.tokens import DATE
from fewmark_worker.arithmetic.word_lists import listed, phrases, table

Leniency = Literal["grammar", "harmless", "everyday"]
"""Which lists of `words.toml` count, each with those before it. In a key, `left` may matter."""


class Vocabulary:
    """The words of some cleaned texts, and those that are harmless anywhere."""

    def __init__(self, *texts: str, leniency: Leniency = "harmless") -> None:
        text = " ".join(texts)
        words = {word for word in _WORDS.findall(text) if len(word) > 1}
        words |= {name for name, others in _SYNONYMS.items() if not words.isdisjoint(others)}
        self._stems = {_stem(word) for word in words}
        self._listed, self._listed_han = _listed(leniency)
        self._pairs = {run[i : i + 2] for run in _HAN_RUN.findall(text) for i in range(len(run))}
        self._pairs |= {*_COUNTER.findall(text), *(f"每{unit}" for unit in _PERIOD.findall(text))}

    def unknown(self, text: str) -> list[str]:
        """The words, runs of Han characters and symbols that it does not hold, in order."""
        found: list[str] = []
        for word, han, symbol in _PIECE.findall(_IDLE.sub(" ", text)) if text.strip() else ():
            if han:
                found += self._unknown_in_run(han)
            elif symbol or not self._holds(word):
                found.append(word or symbol)
        return found

    def _holds(self, word: str) -> bool:
        if (stem := _stem(word)) in self._stems or stem in self._listed:
            return True
        meanings = [name for name, others in _SYNONYMS.items() if word in others]
        return bool(meanings) and all(map(self._holds, meanings))

    def _unknown_in_run(self, run: str) -> Iterator[str]:
        """Chinese has no spaces, so a character is known by a pair that it stands in."""
        rest = list(self._listed_han.sub(lambda word: " " * len(word[0]), run))
        for at in range(len(run)):
            if (pair := run[at : at + 2]) in self._pairs:
                rest[at : at + len(pair)] = " " * len(pair)
            elif run[at] in self._pairs:
                rest[at] = " "
        yield from "".join(rest).split()


def name_in(lead: str) -> str:
    """Of the words before a number, those that name it, less any algebra."""
    name, equals, _ = lead.partition("=")
    return _ALGEBRA.sub(" ", name) if equals else lead


def without_direction(text: str, *directions: int) -> str:
    """Less the words for a fall (-1) or for a rise (1), which are read as the number's sign."""
    for direction in filter(None, directions):
        text = _DIRECTIONS[direction].sub(" ", text)
    return text


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return _ENDING.sub("", word.partition("'")[0])


@cache
def _listed(leniency: Leniency) -> tuple[set[str], re.Pattern[str]]:
    """The stems of the English words, and a pattern for the Chinese."""
    lists = (*_GRAMMAR, *_MORE[leniency])
    stems = {_stem(word) for phrase in phrases(*lists) for word in phrase.split()}
    return stems - {"or", "mean"}, re.compile(listed(*lists, "harmless"))


_GRAMMAR = "filler", "copulas", "equals", "roughly", "concluding", "answer", "reason", "in_all"
_MORE = {"grammar": (), "harmless": ("harmless",), "everyday": ("harmless", "everyday")}
_SYNONYMS: dict[str, list[str]] = table("words")["synonyms"]
_WORD = rf"p\.a\b|[^\W\d_{HAN}]+\d*(?:'[a-z]+)?"
_WORDS = re.compile(_WORD)
_PERIOD = re.compile(r"(?<![\d*x])([年月日周天次])")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ied|ing|ed|es|ly|[esy])$")
_HAN_RUN = re.compile(f"[{HAN}]+")
_COUNTER = re.compile(rf"(?:\d ?|几|多少)([{HAN}])")
_PIECE = re.compile(rf"({_WORD})|([{HAN}]+)|([^\w\s,;:.。、\"'`*#|=≈→()\[\]{{}}$£€¥•✓✔]+)")
_IDLE = re.compile(
    rf"{listed('harmless_phrases')}|{DATE}|(?:q|第|{listed('indexed')}) ?\d+|\+ *$|_+|[㈠-㈩]"
    rf"|(?<=[a-z{HAN}])(?:[!?]+| ?-+(?: |$))|[-/](?=[a-z{HAN}])"
)
_ALGEBRA = re.compile(rf"{listed('functions')}|[-+*/÷^%√⨍\d]|(?<![a-z])[a-zα-ω](?![a-z])")
_DIRECTIONS = {-1: re.compile(listed("down")), 1: re.compile(listed("up"))}
