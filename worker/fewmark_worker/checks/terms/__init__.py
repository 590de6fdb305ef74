"""Keys that are a word, a short phrase, or a list of them."""

from fewmark_worker.checks.terms.check import read

KINDS = "term", "list"

__all__ = ["KINDS", "read"]
