"""Times of day: `15:25`, `3.25 pm`, `1525`, `下午3点25分`."""

import re
import unicodedata
from dataclasses import dataclass

from fewmark_shared.evidence.arithmetic import HedgedResult, RightResult, WrongResult
from fewmark_shared.evidence.checks import KeyNotFound
from fewmark_worker.checks.base import cannot_tell, right, wrong
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.text.chinese import simplified

_TIME = re.compile(
    r"(?:(?:it |\w+ )?(?:is |\w+s )?at |答:?)?(?P<before>上午|早上|凌晨|中午|下午|晚上)? ?"
    r"(?P<hour>[01]?\d|2[0-3])(?:(?P<mark>[:.点时h ])?(?P<minute>[0-5]\d|(?<=点)(?:半|\d))分?"
    r"|[点时]整?| o'clock|(?= ?[ap]\.?m)) ?(?P<after>[ap]\.?m\.?)?[.。]?"
)
_ASKS_WHEN = re.compile(r"\bwhen\b|\btime\b|几[点时]|时刻|什么时[候间]|何时")
_ASKS_CLOCK = re.compile(r"(?:12|24|twelve|twenty-four)[- ]?(?:hour|时|小时)")
_HALF_DAY = 12 * 60


@dataclass(frozen=True)
class ClockCheck:
    key: str
    minutes: frozenset[int]
    demands: tuple[str, ...]
    kind = "time of day"

    @property
    def accepts(self) -> tuple[str, ...]:
        return (self.key,)

    def judge(self, answer: str) -> CheckResult:
        shown, found = answer.strip(), _TIME.fullmatch(_plain(answer))
        if not found:
            return cannot_tell(0, KeyNotFound(self.key))
        minutes = _minutes(found)
        if not minutes & self.minutes:
            return wrong(WrongResult(shown, self.key))
        # `3:25` may be the afternoon's, and `3:25 pm` may not be on the clock that was asked for.
        in_form = not self.demands or _is_marked(found) == _is_marked(_TIME.match(_plain(self.key)))
        sure = minutes == self.minutes and in_form
        return right(RightResult(shown)) if sure else cannot_tell(1, HedgedResult(shown))


def read(key: str, question: str) -> ClockCheck | None:
    """Without `am` or a question that asks when, `14:30` may be a ratio."""
    found, asked = _TIME.fullmatch(_plain(key)), _plain(question)
    if not found:
        return None
    is_time = found["mark"] in (":", "点") and _ASKS_WHEN.search(asked) and "ratio" not in asked
    if not (is_time or _is_marked(found)):
        return None
    return ClockCheck(key.strip(), _minutes(found), tuple(_ASKS_CLOCK.findall(asked)[-1:]))


def _plain(text: str) -> str:
    return simplified(unicodedata.normalize("NFKC", text[:200])).lower().strip()


def _is_marked(time: re.Match[str] | None) -> bool:
    return bool(time and (time["before"] or time["after"]))


def _minutes(time: re.Match[str]) -> frozenset[int]:
    """Since midnight: both readings, where it does not say which half of the day."""
    hour, minute = int(time["hour"]), 30 if time["minute"] == "半" else int(time["minute"] or 0)
    half = hour % 12 * 60 + minute
    if hour > 12 or (time["hour"].startswith("0") and not _is_marked(time)):
        return frozenset([hour * 60 + minute])
    if not _is_marked(time):
        return frozenset([half, half + _HALF_DAY])
    late = time["before"] in ("下午", "晚上") or (time["after"] or "").startswith("p")
    late |= time["before"] == "中午" and hour != 11
    late &= (time["before"], hour) != ("晚上", 12)
    return frozenset([half + _HALF_DAY * late])
