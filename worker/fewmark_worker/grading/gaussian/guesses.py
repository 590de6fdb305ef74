"""What a review row shows for a part, or a formula, before anyone has marked an answer.

A process with no samples can only rank a class's answers, and so gives some of them high marks
however little of the key they have.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fewmark_worker.grading.answers import ParsedAnswer
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.text.forms import MAX_CHARACTERS

_FORMULA = re.compile(r"[=\\]")
_LAYOUT = re.compile(r"\\(?:mathrm|left|right|text|quad)|[\s$,.;:，。；、：{}]")
_KEPT_BY_PARAPHRASE = 0.5
_KEPT_BY_FORMULA = 0.9
"""A wrong formula has most of the right one's characters."""


def first_guesses(state: GraderState, point: int, answers: Sequence[ParsedAnswer]) -> list[int]:
    """Each answer's level, by how much of the key it has. Empty for a whole key in words."""
    references, scale = state.question.points[point].references, state.scales[point]
    if not references or not (state.printed or all(map(_FORMULA.search, references))):
        return []
    shares = (max(_share(key, parsed.pieces[point]) for key in references) for parsed in answers)
    return [int(np.abs(scale - share * scale[-1]).argmin()) for share in shares]


def _share(reference: str, answer: str) -> float:
    wanted = _bigrams(reference)
    recall = len(wanted & _bigrams(answer)) / max(1, len(wanted))
    if _FORMULA.search(reference):
        return max(0.0, (recall - _KEPT_BY_FORMULA) / (1 - _KEPT_BY_FORMULA))
    return min(1.0, recall / _KEPT_BY_PARAPHRASE)


def _bigrams(text: str) -> set[tuple[str, str]]:
    return set(pairwise(_LAYOUT.sub("", text[:MAX_CHARACTERS].casefold())))
