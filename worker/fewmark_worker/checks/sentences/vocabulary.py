"""The word lists of `words.toml`, and a dictionary of English."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from spellchecker import SpellChecker

from fewmark_worker.checks.sentences.tokens import Phrases, stems, tokenise


def load_table(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads(files(package).joinpath(name).read_text("utf-8"))


@cache
def dictionary() -> SpellChecker:
    """Loaded on first need: it takes a quarter of a second and 40 MB."""
    return SpellChecker()


_WORDS = load_table(__package__, "words.toml")

ROLES = Phrases(
    ([token.text for token in tokenise(phrase)], role)
    for role, phrases in _WORDS["roles"].items()
    for phrase in phrases
)
"""What a word does in an answer: `filler`, `link`, `and`, `or`, `negation`, and so on."""

CLASS_NOUNS = frozenset(stems(noun) for noun in _WORDS["class_nouns"])
"""Nouns that name the class of a term and add nothing to it, as in `exothermic reaction`."""
