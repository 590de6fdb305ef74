"""The check for algebra: expressions, equations, inequalities, sets, points and their forms."""

from fewmark_worker.checks.algebra.key import read, read_number

__all__ = ["read", "read_number"]
