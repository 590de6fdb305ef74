"""Which words and symbols are known to change nothing, beside a number."""

import re
from collections.abc import Iterator

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.lexicon import listed, phrases
from fewmark_worker.arithmetic.tokens import DATE


class Vocabulary:
    """The harmless words of `words.toml`, and those of some cleaned texts."""

    def __init__(self, *texts: str) -> None:
        text = " ".join(texts)
        self._stems = {_stem(word) for word in re.findall(_WORD, text) if len(word) > 1}
        self._pairs = {run[i : i + 2] for run in _HAN_RUN.findall(text) for i in range(len(run))}
        self._pairs |= set(_COUNTER.findall(text))

    def unknown(self, text: str) -> list[str]:
        """The words, runs of Han characters and symbols that it does not hold, in order."""
        found: list[str] = []
        for word, han, symbol in _PIECE.findall(_IDLE.sub(" ", text)):
            if han:
                found += self._unknown_in_run(han)
            elif symbol or not (_stem(word) in _HARMLESS_STEMS or _stem(word) in self._stems):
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


def without_formula(lead: str) -> str:
    """Of the words before a number, those that name it, less a symbol such as `x` or `PV`."""
    name, equals, formula = lead.partition("=")
    return f"{_ALGEBRA.sub(' ', name)} {formula.rpartition('=')[2]}" if equals else lead


def without_direction(text: str, direction: int) -> str:
    """Less the words for a fall, or for a rise, which are read as the number's sign."""
    return _DIRECTIONS[direction].sub(" ", text) if direction else text


def _stem(word: str) -> str:
    return _ENDING.sub("", word.partition("'")[0].lower())


_LISTS = "harmless", "filler", "copulas", "equals", "roughly", "concluding", "answer", "reason"
_WORD = rf"[^\W\d_{HAN}]+\d*(?:'[a-z]+)?"
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ied|ing|ed|es|ly|[esy])$")
_HAN_RUN = re.compile(f"[{HAN}]+")
_COUNTER = re.compile(rf"(?:\d ?|几|多少)([{HAN}])")
_PIECE = re.compile(rf"({_WORD})|([{HAN}]+)|([^\w\s,;:.。、\"'`*#|=≈→()\[\]{{}}$£€¥•✓✔]+)")
_IDLE = re.compile(
    rf"{listed('harmless_phrases')}|{DATE}|(?:q|第) ?\d+|(?<=[a-z{HAN}])[!?]+|[-/](?=[a-z{HAN}])"
    rf"|(?<=[a-z{HAN}]) ?-+(?: |$)|_+|[㈠-㈩]"
)
_ALGEBRA = re.compile(r"[-+*/÷^\d]|(?<![a-z])(?:[a-zα-ω]|[a-z]{2,3}(?= *$))(?![a-z])")
_DIRECTIONS = {-1: re.compile(listed("down")), 1: re.compile(listed("up"))}
_HARMLESS_STEMS = {
    _stem(word) for phrase in phrases(*_LISTS) if phrase.isascii() for word in phrase.split()
} - {"or"}
_HARMLESS_HAN = re.compile(listed(*_LISTS))
