"""Read the numbers, working and journal entries in an answer, and judge them by rule.

`rules.py` is the way in. It stands on `judge/` and `journal/`, they on `reference/`, and all of
them on `read/` and `amounts/`.
"""

from fewmark_worker.arithmetic.canonical import MARKUP_TOKENS, markup, values
from fewmark_worker.arithmetic.negative_examples import negatives
from fewmark_worker.arithmetic.rules import Rules

__all__ = ["MARKUP_TOKENS", "Rules", "markup", "negatives", "values"]
