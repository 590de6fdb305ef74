"""Chemical formulae, ions, charges and equations."""

from fewmark_worker.checks.base import Check
from fewmark_worker.checks.chemistry.charges import read_charge
from fewmark_worker.checks.chemistry.check import read_formulae

__all__ = ["read"]


def read(key: str, question: str) -> Check | None:
    return read_charge(key, question) or read_formulae(key, question)
