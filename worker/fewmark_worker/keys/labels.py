"""Find the labels of a question's parts, such as `(1)`, `①`, `第一问`, `(a)` and `(ii)`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from fewmark_shared.evidence import Span
from fewmark_worker.text.chinese import NARROW, simplified

Series = Literal["digit", "letter", "roman"]


class PartLabel(NamedTuple):
    number: int
    series: Series
    style: str
    start: int
    end: int

    @property
    def name(self) -> str:
        names = {"digit": str(self.number), "letter": chr(96 + self.number)}
        return f"({names.get(self.series) or _ROMAN[self.number - 1]})"


def printed_labels(text: str) -> list[PartLabel]:
    """The outermost run of labels that counts up from the first. Empty unless there are two."""
    runs = [_counting_up(labels) for labels in _by_style(text, tight=False)]
    runs = [run for run in runs if len(run) > 1]
    return min(runs, key=lambda run: (run[0].start, -len(run)), default=[])


def numbers_in(name: str) -> tuple[tuple[Series, int], ...]:
    """Of a point named `(2)`, `(a)(ii)` or `(3) point 1`, the parts that it lies in."""
    found: list[tuple[Series, int]] = []
    for label in re.findall(r"\((\w+)\)", next(iter(re.findall(r"^(?:\(\w+\))+", name)), "")):
        series, number = _value(label)
        found += [(series, number)] if number else []
    return tuple(found)


def pieces(text: str, series: Series, count: int) -> dict[int, Span] | None:
    """Where an answer deals with each of `count` parts, by its own labels. None if it has none.

    It may number what the key letters, skip parts, and take them in any order.
    """
    runs = [_answered(text, labels, count) for labels in _by_style(text, tight=True)]
    runs = [run for run in runs if run and _opens(text, run[0]) and _says_more(text, run)]
    if not runs:
        return None
    run = max(runs, key=lambda run: (-run[0].start, len(run), run[0].series == series))
    spans = {label.number: span for label, span in zip(run, spans_after(text, run), strict=True)}
    if run[0].number > 1 and 1 not in spans and _SUBSTANCE.search(text, 0, run[0].start):
        spans[1] = 0, run[0].start
    return spans


def spans_after(text: str, labels: Sequence[PartLabel]) -> list[Span]:
    """What follows each label, up to the next."""
    ends = [*(label.start for label in labels[1:]), len(text)]
    return [(label.end, end) for label, end in zip(labels, ends, strict=True)]


_ROMAN = "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"
_HAN_NUMBERS = "一二三四五六七八九十"
_NARROW = NARROW | {0x3000: " "}
_NAME = r"\d\d?|[ivx]{1,4}|[IVX]{1,4}|[Ⅰ-Ⅹⅰ-ⅹ]|[a-h]"
_LABEL = re.compile(
    rf"(?<![=+*/×÷^_\\])(?<![=+*/×÷] )\( ?(?P<brackets>{_NAME}|[{_HAN_NUMBERS}]) ?\)"
    r"(?! ?(?:[=+*/×÷^]|[知得式中]|可[知得]))"
    r"|(?P<circled>[①-⑳❶-❿])|(?P<enclosed>[⑴-⒇])"
    rf"|(?:第 ?\(?(?P<ordinal>\d\d?|[{_HAN_NUMBERS}])\)? ?小?[问题空]"
    r"|(?:\b[Pp]art|\b[Bb]lank|问题|要求|空|部分(?= ?\d\d? ?:)|第(?= ?\d\d? ?部分 ?:))"
    r" ?\(?(?P<named>\d\d?|[a-hA-H](?![a-z]))\)?(?: ?部分(?= ?:))?)"
    rf"|(?<![^\s;。:,】])(?:(?P<closed>{_NAME})\)|(?P<pause>\d\d?|[{_HAN_NUMBERS}])、"
    r"|(?P<stop>\d\d?|[a-h])\.)"
)
_LAST_WORD = re.compile(r"(?P<digit>\d ?(?:[A-Za-z]+/)?)?[A-Za-z]+\Z")
_AFTER_LABEL = re.compile(r"[ :]*")
_SUBSTANCE = re.compile(r"\d|\w{6}")
_DECIMAL = re.compile(r"\d+(?![\d.])")


def _by_style(text: str, *, tight: bool) -> list[list[PartLabel]]:
    """With `tight`, a digit may follow `1.` at once, as in `1.137.24 2.可行`."""
    plain, styles = simplified(text.translate(_NARROW)), defaultdict(list)
    for match in _LABEL.finditer(plain):
        style = match.lastgroup or ""
        series, number = _value(match[style])
        inside = style == "closed" and _is_open(plain, match.start())
        inside |= style == "brackets" and _is_argument(plain, match.start())
        decimal = style == "stop" and plain[match.end() : match.end() + 1].isdigit()
        if number and not inside and (tight or not decimal):
            gap = _AFTER_LABEL.match(plain, match.end())
            end = gap.end() if gap else match.end()
            styles[style, series].append(PartLabel(number, series, style, match.start(), end))
    return list(styles.values())


def _is_argument(text: str, at: int) -> bool:
    """As in `f(2)`, but not after a unit, as in `20N(2)`, or a choice, as in `(1)B(2)`."""
    word = _LAST_WORD.search(text, max(0, at - 12), at)
    return bool(word and not (word["digit"] or re.fullmatch("[A-H]+", word[0])))


def _is_open(text: str, at: int) -> bool:
    line = text[max(0, at - 80) : at].rpartition("\n")[2]
    return line.rfind("(") > line.rfind(")")


def _value(name: str) -> tuple[Series, int]:
    """The number is 0 for what names no part."""
    if "Ⅰ" <= name <= "ⅹ":
        return "roman", int(unicodedata.numeric(name))
    if name.lower() in _ROMAN:
        return "roman", _ROMAN.index(name.lower()) + 1
    if name.isascii() and name.isalpha():
        return "letter", ord(name.lower()) - 96 if len(name) == 1 else 0
    return "digit", int(name) if name.isdecimal() else int(unicodedata.numeric(name[0], 0))


def _counting_up(labels: Sequence[PartLabel]) -> list[PartLabel]:
    run: list[PartLabel] = []
    for label in labels:
        if label.number == len(run) + 1:
            run.append(label)
    return run


def _answered(text: str, labels: Sequence[PartLabel], count: int) -> list[PartLabel]:
    labels = [label for label in labels if label.number <= count]
    run = labels
    if len({label.number for label in labels}) < len(labels):
        run = []
        for label in labels:
            if not run or label.number > run[-1].number:
                run.append(label)
    if run and run[0].style in ("stop", "pause"):
        # `1.5 2.5` is two numbers, and `1、2` a list.
        numbers = all(
            text[label.end - 1] != " " and _DECIMAL.match(text, label.end) for label in run
        )
        in_order = all(one.number < other.number for one, other in pairwise(run))
        alone = len(run) == 1 and text[run[0].end : run[0].end + 1].isdigit()
        if not in_order or alone or (numbers and run[0].style == "stop"):
            return []
    return run


def _says_more(text: str, run: Sequence[PartLabel]) -> bool:
    """Than its labels, which may else be the answers themselves, as in `(b) (d) (a)`."""
    said = "".join(text[start:end] for start, end in spans_after(text, run))
    if run[0].series == "letter":
        said = re.sub(r"[(（]?\b[a-h][)）]", "", said)
    return bool(said.strip(" \t\n,;，；、"))


def _opens(text: str, first: PartLabel) -> bool:
    """Nothing of substance stands before part 1, where it could belong to any part."""
    return first.number > 1 or not _SUBSTANCE.search(text, 0, first.start)
