"""Typed evidence: workers store it, and `fewmark_shared.explanations` words it."""

import operator
from functools import reduce
from typing import TYPE_CHECKING

from fewmark_shared.evidence import (
    algebra,
    arithmetic,
    checks,
    classification,
    demonstrations,
    general,
    grading,
    judges,
    keys,
)
from fewmark_shared.evidence.base import Evidence, Span

__all__ = ["KINDS", "AnyEvidence", "Evidence", "Span"]

_MODULES = (
    general,
    arithmetic,
    algebra,
    checks,
    keys,
    grading,
    demonstrations,
    classification,
    judges,
)
KINDS: tuple[type[Evidence], ...] = tuple(
    kind
    for module in _MODULES
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Evidence) and kind.__module__ == module.__name__
)

# msgspec decodes by tag only from an explicit union; type checkers need only the base class.
if TYPE_CHECKING:
    AnyEvidence = Evidence
else:
    AnyEvidence = reduce(operator.or_, KINDS)
