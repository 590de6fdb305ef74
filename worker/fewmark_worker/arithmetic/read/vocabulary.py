"""Which words and symbols are known to change nothing, beside a number."""

import re
from collections.abc import Iterator

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.read.tokens import DATE
from fewmark_worker.arithmetic.word_lists import listed, phrases


class Vocabulary:
    """The words of some cleaned texts, and the harmless ones of `words.toml`.

    A `strict` one adds only words of grammar: in a key, `left` may be the very point.
    """

    def __init__(self, *texts: str, strict: bool = False) -> None:
        text = " ".join(texts)
        self._harmless = _GRAMMAR_STEMS if strict else _HARMLESS_STEMS
        self._stems = {_stem(word) for word in re.findall(_WORD, text) if len(word) > 1}
        self._pairs = {run[i : i + 2] for run in _HAN_RUN.findall(text) for i in range(len(run))}
        self._pairs |= set(_COUNTER.findall(text))

    def unknown(self, text: str) -> list[str]:
        """The words, runs of Han characters and symbols that it does not hold, in order."""
        found: list[str] = []
        for word, han, symbol in _PIECE.findall(_IDLE.sub(" ", text)):
            if han:
                found += self._unknown_in_run(han)
            elif symbol or not (_stem(word) in self._harmless or _stem(word) in self._stems):
                found.append(word or symbol)
        return found

    def _unknown_in_run(self, run: str) -> Iterator[str]:
        """Chinese has no spaces, so a character is known by a pair that it stands in."""
        rest = list(_HARMLESS_HAN.sub(lambda word: " " * len(word[0]), run))
        for at in range(len(run)):
            if (pair := run[at : at + 2]) in self._pairs:
                rest[at : at + len(pair)] = " " * len(pair)
            elif run[at] in self._pairs:
                rest[at] = " "
        yield from "".join(rest).split()


def name_in(lead: str) -> str:
    """Of the words before a number, those that name it, less a symbol such as `x` or `PV`."""
    name, equals, _ = lead.partition("=")
    return _ALGEBRA.sub(" ", name) if equals else lead


def without_direction(text: str, *directions: int) -> str:
    """Less the words for a fall (-1) or for a rise (1), which are read as the number's sign."""
    for direction in filter(None, directions):
        text = _DIRECTIONS[direction].sub(" ", text)
    return text


def _stem(word: str) -> str:
    return _ENDING.sub("", word.partition("'")[0])


def _stems(*lists: str) -> set[str]:
    return {_stem(word) for phrase in phrases(*lists) for word in phrase.split()} - {"or"}


_LISTS = "harmless", "filler", "copulas", "equals", "roughly", "concluding", "answer", "reason"
_WORD = rf"[^\W\d_{HAN}]+\d*(?:'[a-z]+)?"
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ied|ing|ed|es|ly|[esy])$")
_HAN_RUN = re.compile(f"[{HAN}]+")
_COUNTER = re.compile(rf"(?:\d ?|几|多少)([{HAN}])")
_PIECE = re.compile(rf"({_WORD})|([{HAN}]+)|([^\w\s,;:.。、\"'`*#|=≈→()\[\]{{}}$£€¥•✓✔]+)")
_IDLE = re.compile(
    rf"{listed('harmless_phrases')}|{DATE}|(?:q|第|{listed('indexed')}) ?\d+|\+ *$|_+|[㈠-㈩]"
    rf"|(?<=[a-z{HAN}])(?:[!?]+| ?-+(?: |$))|[-/](?=[a-z{HAN}])"
)
_ALGEBRA = re.compile(r"[-+*/÷^%√⨍\d]|(?<![a-z])(?:[a-zα-ω]|[a-z]{2,3}(?= *$))(?![a-z])")
_DIRECTIONS = {-1: re.compile(listed("down")), 1: re.compile(listed("up"))}
_HARMLESS_STEMS, _GRAMMAR_STEMS = _stems(*_LISTS), _stems(*_LISTS[1:], "in_all")
_HARMLESS_HAN = re.compile(listed(*_LISTS))
