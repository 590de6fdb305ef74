"""Marking by a causal language model that is shown the nearest marked answers.

This is the method of Yang, Zheng, Yuan and Sun, "An Inference Method for Professional Texts with
Computational Expressions under Few-shot Scenarios". The modules name its sections.
"""

from fewmark_worker.grading.demonstrations.fitting import fit
from fewmark_worker.grading.demonstrations.grader import load

__all__ = ["fit", "load"]
