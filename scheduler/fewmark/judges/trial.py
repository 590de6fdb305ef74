"""A few made-up answers, to see whether a judge can be reached and understood."""

import secrets
from collections.abc import Sequence

from msgspec import Struct

from fewmark_shared.judging import MarkPrompt

_ANSWERS = [
    ("Why does ice float on water?", "It is less dense.", "It has a lower density", 1),
    ("Why does ice float on water?", "It is less dense.", "Because it is cold", 0),
    ("植物的光合作用放出什么气体？", "氧气", "会放出氧气", 1),
    ("植物的光合作用放出什么气体？", "氧气", "二氧化碳", 0),
]


class TrialAnswer(Struct, frozen=True):
    """`mark` is None where the judge gave no `reply`, or none that could be read."""

    answer: str
    expected: float
    mark: float | None
    reply: str | None


def prompts() -> list[MarkPrompt]:
    """With a question number of their own, so that no stored reply can stand in for the judge."""
    number = secrets.randbelow(10**6)
    return [
        MarkPrompt(f"{number}. {question}", "", (key,), 1, 1, answer)
        for question, key, answer, _ in _ANSWERS
    ]


def outcome(asked: Sequence[MarkPrompt], replies: Sequence[str | None]) -> list[TrialAnswer]:
    found = []
    for prompt, reply, (*_, expected) in zip(asked, replies, _ANSWERS, strict=True):
        judged = prompt.read(reply or "")
        found.append(TrialAnswer(prompt.text, expected, judged.mark if judged else None, reply))
    return found
