"""The default grader: an ordinal Gaussian process for each marking point, beside the rules.

`docs/grading.md` describes it. To read the code, start at `grader.py`, which marks, and then
`fitting.py`, which fits what it marks with.
"""

from fewmark_worker.grading.gaussian.fitting import fit
from fewmark_worker.grading.gaussian.grader import load
from fewmark_worker.grading.gaussian.suggestion import suggest

__all__ = ["fit", "load", "suggest"]
