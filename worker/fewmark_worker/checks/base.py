"""What every check is given, and what it says.

Each kind of check has a function `read(key, question) -> Check | None`. It gives None unless it
has understood all of the key as one of its kind.
"""

from typing import Protocol

from fewmark_shared.evidence import Evidence
from fewmark_worker.checks.result import CheckResult


class Check(Protocol):
    @property
    def kind(self) -> str:
        """In a teacher's word, such as `expression`, `choice` or `list`."""

    @property
    def accepts(self) -> tuple[str, ...]:
        """The key as it was understood, for a teacher to read."""

    @property
    def demands(self) -> tuple[str, ...]:
        """The forms that are enforced, such as `factorised`."""

    def judge(self, answer: str) -> CheckResult: ...


def right(*evidence: Evidence) -> CheckResult:
    return CheckResult(1, 0.98, False, evidence)


def wrong(*evidence: Evidence) -> CheckResult:
    return CheckResult(0, 0.96, False, evidence)


def cannot_tell(guess: float, *evidence: Evidence) -> CheckResult:
    return CheckResult(guess, 0.5, True, evidence)
