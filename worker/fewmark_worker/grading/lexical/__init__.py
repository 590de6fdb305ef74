"""An ordinal Gaussian process over an answer's wording and the checks' findings.

It needs no encoder. Screening uses it to find slips, and the default grader builds on it.
Start at `trainer.py`.
"""
