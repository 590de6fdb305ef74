"""Questions that are answered by choosing: lettered or listed options, true or false, yes or no."""

from fewmark_worker.checks.base import Check
from fewmark_worker.checks.choice.letters import read_letters
from fewmark_worker.checks.choice.listed import ListedCheck, read_listed
from fewmark_worker.checks.choice.true_false import read_true_false
from fewmark_worker.checks.choice.verdicts import Verdict, verdict_of

__all__ = ["ListedCheck", "Verdict", "read", "read_listed", "verdict_of"]


def read(key: str, question: str) -> Check | None:
    return read_letters(key, question) or read_true_false(key, question)
