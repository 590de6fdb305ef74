"""What a question gives and demands, as far as it bears on algebra."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files

from fewmark_worker.checks.algebra.reading.lines import parse
from fewmark_worker.checks.algebra.reading.notation import Notation, plain
from fewmark_worker.checks.algebra.tree import Node, TooLargeError, bare, sides

_TABLES = tomllib.loads((files(__package__) / "cues.toml").read_text("utf-8"))
_FORMS, _CUES = (
    {name: re.compile("|".join(patterns), re.I) for name, patterns in _TABLES[table].items()}
    for table in ("forms", "cues")
)
# Letters that touch a number or a sign, and single ones that are not a word or a number's unit.
_LETTERS = re.compile(
    r"""(?<=[0-9(+*/=^√])[A-Za-z]{1,3}(?![A-Za-z])
    |(?<![A-Za-z\\])[A-Za-z]{1,3}(?=[²³⁴-⁹^]|\ ?[+=<>≤≥×÷]|\ -\ )
    |(?<![A-Za-z\\'])(?<![0-9]\ )[b-zB-HJ-Zα-ω](?![A-Za-z'])
    |(?<=[-+=×÷]\ )[aAI](?![A-Za-z])|(?<![ -~])[aAI](?![ -~])""",
    re.VERBOSE,
)
_NOT_LETTERS = frozenset(("sin", "cos", "tan", "log", "ln", "pi", "cm", "mm", "km", "kg", "th"))


@dataclass(frozen=True)
class Question:
    forms: tuple[str, ...]
    cues: dict[str, str]
    """The cues of `cues.toml` that it has, each with the words that gave it."""
    letters: frozenset[str]
    given: frozenset[Node]
    """Its own expressions and equations. To copy one is not to answer."""


def read_question(text: str) -> Question:
    text = plain(text)
    cues = {name: match[0] for name, cue in _CUES.items() if (match := cue.search(text))}
    forms = () if "any_form" in cues else tuple(f for f, cue in _FORMS.items() if cue.search(text))
    if "any_form" in cues and _FORMS["exact"].search(text):
        forms = ("exact",)
    letters = frozenset("".join(run for run in _LETTERS.findall(text) if run not in _NOT_LETTERS))
    given: set[Node] = set()
    with suppress(TooLargeError):
        for statement in parse(text, Notation(letters)).statements:
            given |= {bare(statement.node), bare(sides(statement.node)[0])}
    return Question(forms, cues, letters, frozenset(given))
