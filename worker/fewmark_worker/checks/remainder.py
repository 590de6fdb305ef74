"""A quotient with its remainder: `3 r 2`, `3 remainder 2`, `3余2`, `3……2`."""

import re
import unicodedata
from dataclasses import dataclass

from fewmark_shared.evidence.arithmetic import RightResult, WrongResult
from fewmark_shared.evidence.checks import KeyNotFound
from fewmark_worker.checks.base import cannot_tell, right, wrong
from fewmark_worker.checks.result import CheckResult

_RESULT = re.compile(
    r"(?:(?P<dividend>\d{1,12}) ?[÷/] ?(?P<divisor>\d{1,12}) ?= ?)?商?(?P<quotient>\d{1,12}),? ?"
    r"(?:r|rem|remainder|with (?:a )?remainder(?: of)?|[余餘]数?|\.{3,})\.? ?"
    r"(?P<rest>\d{1,12})[.。]?"
)


@dataclass(frozen=True)
class RemainderCheck:
    key: str
    result: tuple[int, int]
    kind = "remainder"
    demands = ()

    @property
    def accepts(self) -> tuple[str, ...]:
        return (self.key,)

    def judge(self, answer: str) -> CheckResult:
        if (result := _result(answer)) is None:
            return cannot_tell(0, KeyNotFound(self.key))
        shown = answer.strip()
        return (
            right(RightResult(shown))
            if result == self.result
            else wrong(WrongResult(shown, self.key))
        )


def read(key: str, question: str) -> RemainderCheck | None:
    result = _result(key)
    return RemainderCheck(key.strip(), result) if result else None


def _result(text: str) -> tuple[int, int] | None:
    """None too for a division that does not give it."""
    found = _RESULT.fullmatch(unicodedata.normalize("NFKC", text[:200]).lower().strip())
    if not found or re.search("[²³⁴-⁹]", text):  # 7r²
        return None
    quotient, rest = int(found["quotient"]), int(found["rest"])
    true = not found["divisor"] or quotient * int(found["divisor"]) + rest == int(found["dividend"])
    return (quotient, rest) if true else None
