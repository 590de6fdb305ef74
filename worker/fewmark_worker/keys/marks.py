"""Read the marks that a key prints, such as `（2分）`, `[2]` and `M1`, or share them evenly."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


class Credit(NamedTuple):
    """A stretch of a key, and what it earns."""

    text: str
    marks: float
    follows_through: bool = False
    """It is earned too by right work from an earlier wrong result."""
    method: bool = False
    """An M mark, which the accuracy mark after it implies."""


def credits_in(text: str) -> list[Credit]:
    """Empty where no marks are printed. A mark follows its text, or opens it as in `M1 for`."""
    found = list(_MARK.finditer(text))
    if not found or not without_marks(text):
        return []
    starts, ends = [m.start() for m in found], [m.end() for m in found]
    if text[: starts[0]].strip():
        texts = [text[start:end] for start, end in zip([0, *ends], starts, strict=False)]
        texts[-1] += text[ends[-1] :]
    else:
        texts = [text[start:end] for start, end in zip(ends, [*starts[1:], len(text)], strict=True)]
    credits = [
        Credit(
            own.strip(_BETWEEN),
            _worth(match),
            bool(match["ft"] or _THEIRS.search(own)),
            match["kind"] in ("M", "P"),
        )
        for own, match in zip(texts, found, strict=True)
    ]
    # `(4分)…(2分)…(2分)` opens with its own total.
    if not text[: starts[0]].strip() and len(found) > 1 and not text[ends[-1] :].strip(_BETWEEN):
        return credits_in(text[ends[0] :])
    return _joined(credits)


def as_increments(marks: Sequence[float], total: float) -> list[float] | None:
    """The marks if they make the total, either added or running as in `…2分 …5分`."""
    if math.isclose(sum(marks), total):
        return list(marks)
    steps = [later - earlier for earlier, later in pairwise([0, *marks])]
    return steps if marks and math.isclose(marks[-1], total) and min(steps) > 0 else None


def shared_evenly(total: float, count: int, step: float) -> list[float] | None:
    """In whole steps, the last parts taking what is over. None if some would get nothing."""
    each, over = divmod(round(total / step), count)
    if not each or not math.isclose(round(total / step) * step, total):
        return None
    return [round((each + (place >= count - over)) * step, 9) for place in range(count)]


def follows_through(text: str) -> bool:
    return bool(_THEIRS.search(text)) or any(match["ft"] for match in _MARK.finditer(text))


def without_marks(text: str) -> str:
    return _MARK.sub(" ", _EACH.sub(" ", text)).strip(_BETWEEN)


_BETWEEN = " \t\r\n\u3000。，,；;：:"
_NUMBER = r"\d{1,2}(?:\.\d{1,2})?"
_CODE = r"(?:d|D|dep)?(?P<kind>[MABPC])(?P<code>[1-4])(?: ?(?P<ft>ft|FT|ecf)\b)?"
_MARK = re.compile(
    rf"[(（\[【] ?(?:共|本[小]?题)?(?P<worded>{_NUMBER}) ?(?:marks?|points?|pts?|分) ?[)）\]】]"
    rf"|(?:…+|\.{{3,}}|-{{3,}}) ?(?P<dotted>{_NUMBER}) ?分(?![钟之])"
    rf"|(?<=\s)\[(?P<square>{_NUMBER})\](?=\s|$)"
    # A code stands in brackets, opens a line, or follows a number: `vitamin B1` has none.
    rf"|(?:(?P<bracket>[(\[])|(?:^|(?<=[\n;]))[ \t]*|(?<=[\d)%°²³] )|(?<=\s\s)|(?<=\t)){_CODE}"
    r"(?(bracket)[)\]]|(?=\s|$|[,:;])(?! ?[-+*/=→]))(?:[ :]+for\b)?"
)
_EACH = re.compile(
    rf"[(（](?:每小?[空题点项]{_NUMBER}分(?:[,，]共{_NUMBER}分)?"
    rf"|{_NUMBER} marks? (?:for )?each)[)）]"
)
_THEIRS = re.compile(r"\b(?:ft|ecf)\b(?<!\d ft)|follow[- ]through|error carried forward|顺推")


def _worth(match: re.Match[str]) -> float:
    return float(match["worded"] or match["dotted"] or match["square"] or match["code"])


def _joined(credits: list[Credit]) -> list[Credit]:
    """`12 M1 A1` has two marks for one stretch."""
    joined: list[Credit] = []
    for credit in credits:
        if joined and not credit.text:
            joined[-1] = joined[-1]._replace(marks=joined[-1].marks + credit.marks)
        else:
            joined.append(credit)
    return joined
