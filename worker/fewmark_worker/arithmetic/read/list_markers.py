"""Tell list markers, such as `(1)`, `2.` and `③`, from numbers."""

import re
import unicodedata

ListMarker = tuple[int, int]
"""Where a list marker is, and the item's number."""

_CANDIDATE = re.compile(
    r"[(\d①-⒛❶-➓一二三四五六七八九a-f](?:(?<=[①-⒛❶-➓])"
    r"|(?:(?<=\()(?:\d\d?|[a-f一二三四五六七八九])\)|(?<=\d)(?<![\w.,].)\d?(?:[)、]|\.(?!\d))"
    r"|(?<=[一二三四五六七八九])、|(?<=[a-f])(?<![\w(+*/-].)\))"
    r"(?=[\s:.、,]{0,9}(?:[^\s:.、,;。=*/÷^+)-]|-\d)))"
)
_BULLET = re.compile(r"^( *)[-*] (?= *[^\s\d]|[^\n]{0,80}[=\n])", re.MULTILINE)


def without_markers(text: str) -> tuple[str, tuple[ListMarker, ...]]:
    """The text keeps its length: a marker becomes the end of a clause."""
    if "- " in text or "* " in text:
        text = _BULLET.sub(r"\1; ", text)
    markers: list[ListMarker] = []
    pieces: list[str] = []
    done = 0
    for match in _CANDIDATE.finditer(text):
        start, number = match.start(), _number(match[0])
        follows = number == (markers[-1][1] if markers else 0) + 1
        if _is_marker(match[0], text[max(0, start - 20) : start], follows, bool(markers)):
            markers.append((start, number))
            pieces += text[done:start], ";".ljust(len(match[0]))
            done = match.end()
    return "".join(pieces) + text[done:], tuple(markers)


def _number(marker: str) -> int:
    name = marker.strip("().、")
    if "a" <= name <= "f":
        return ord(name) - ord("a") + 1
    return int(name) if name.isdecimal() else int(unicodedata.numeric(name))


def _is_marker(marker: str, before: str, follows: bool, in_list: bool) -> bool:
    if len(marker) == 1:
        return True
    last = before.rstrip(" ")[-1:] or "\n"
    if last in "=≈+-*/÷^(" or (marker[-1] == ")" and before.count("(") > before.count(")")):
        return False
    if last in "\n;。" or (last == ":" and follows):
        return follows or marker[-1] == ")"
    return follows and (in_list or (marker[0] == "(" and not last.isdigit() and last != ")"))
