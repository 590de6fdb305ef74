"""Ask for the marking points that a key in loose prose stands for."""

import math
import re

from msgspec import Struct

from fewmark_shared.explanations import plain

_INSTRUCTIONS = """\
You are helping a teacher to write a mark scheme. The next message is the key to this question:
{question}

Divide the key into its separate marking points, in its own language, and add nothing to it. \
Their marks must add up to {most}. Reply with one point a line, and nothing else, in this form:
<marks> | <what an answer must say to earn them>"""
_LINE = re.compile(r"^[-*| ]*(\d+(?:\.\d+)?) *(?:marks?|分)? *[|｜] *(\S.*?)[| ]*$", re.MULTILINE)


class PointsPrompt(Struct, frozen=True, tag=True):
    """`text` is the key."""

    question: str
    max_score: float
    text: str

    @property
    def instructions(self) -> str:
        return _INSTRUCTIONS.format(question=self.question, most=plain(self.max_score))

    @property
    def choices(self) -> tuple[str, ...]:
        return ()

    def read(self, reply: str) -> str | None:
        """As a key is printed. Each point must earn something, and all together the maximum."""
        points = [(wording, float(marks)) for marks, wording in _LINE.findall(reply)]
        marks = [own for _, own in points]
        if not (all(marks) and math.isclose(sum(marks), self.max_score)):
            return None
        return "\n".join(f"{wording} [{plain(own)}]" for wording, own in points)

    def follow_ups(self, reply: str) -> tuple[()]:
        return ()
