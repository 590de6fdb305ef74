"""Typed evidence: workers store it, and `fewmark_shared.explanations` words it."""

import operator
from functools import reduce
from typing import TYPE_CHECKING

from fewmark_shared.evidence import (
    arithmetic,
    checks,
    classification,
    demonstrations,
    general,
    grading,
)
from fewmark_shared.evidence.base import Evidence, Span

__all__ = ["KINDS", "AnyEvidence", "Evidence", "Span"]

KINDS: tuple[type[Evidence], ...] = tuple(
    kind
    for module in (general, arithmetic, checks, grading, demonstrations, classification)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Evidence) and kind.__module__ == module.__name__
)

# msgspec decodes by tag only from an explicit union; type checkers need only the base class.
if TYPE_CHECKING:
    AnyEvidence = Evidence
else:
    AnyEvidence = reduce(operator.or_, KINDS)
