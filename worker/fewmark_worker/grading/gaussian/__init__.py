"""The default grader: an ordinal Gaussian process for each marking point, beside the rules.

See `docs/reference/grading.md`. To read the code, start at `grader.py`, which marks, and then
`fitting.py`, which fits what it marks with.
"""

from fewmark_worker.grading.gaussian.asking import screen
from fewmark_worker.grading.gaussian.choosing.suggestion import suggest
from fewmark_worker.grading.gaussian.fitting import fit
from fewmark_worker.grading.gaussian.grader import load

__all__ = ["fit", "load", "screen", "suggest"]
