"""Traditional characters as simplified ones, and full-width ones as ASCII."""

import re
from functools import cache

from opencc import OpenCC

from fewmark_shared.language import HAN

NARROW = {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
"""A table for `str.translate`."""

_HAN = re.compile(f"[{HAN}]")


def simplified(text: str) -> str:
    """Character by character, so that positions in the text stay true."""
    return text if text.isascii() else text.translate(_TABLE)


class _Simplified(dict[int, str]):
    """A table for `str.translate` that asks OpenCC once for each character that it meets."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = _converter().convert(character)[:1] if _HAN.match(character) else character
        return self[code]


_TABLE = _Simplified()


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")
