"""The check for algebra: expressions, equations, inequalities, sets, points and their forms."""

from fewmark_worker.checks.algebra.check import AlgebraCheck
from fewmark_worker.checks.algebra.key import read, read_number

__all__ = ["AlgebraCheck", "read", "read_number"]
