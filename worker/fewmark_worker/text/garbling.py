"""Tell text that may have been read in the wrong encoding, by the characters that it holds.

Such text falls on characters at random, and people write with few: common Chinese, punctuation and
the signs of school mathematics.
"""

import re
from functools import cache

_SIGNS = re.compile(
    "[\0-\x7f£¥§°±²³µ·¹¼½¾×÷α-ωΔΣΩ\u2000-\u2015‘’“”•…‰′″\u2028-\u202f⁄\u2060-₎€℃℉ℓ⅓-⅞Ⅰ-Ⅻ←-⇿−√∞∠∥∩∪∈∴∵∶≈≠≤≥⊥"
    "①-⒇△★☆✓-✘\u3000-〕㎎-㎥\ufe0f！-～￥\U0001f300-\U0001faff]"
)
_COMMON_CHINESE = {"gb2312": range(0xB0A1, 0xD7FA), "big5": range(0xA440, 0xC67F)}
"""The characters that each of the two standards lists as the most used."""


def odd_characters(text: str, known: str = "") -> list[str]:
    """Those that are rare, and not among the `known`."""
    if text.isascii():
        return []
    return [character for character in text if _is_rare(character) and character not in known]


def is_mostly_odd(text: str) -> bool:
    """Of its characters beyond ASCII. One rare word in a Chinese text does not make it so."""
    return 3 * len(odd_characters(text)) > sum(not character.isascii() for character in text)


@cache
def _is_rare(character: str) -> bool:
    return not _SIGNS.match(character) and not any(
        int.from_bytes(character.encode(standard, "ignore")) in codes
        for standard, codes in _COMMON_CHINESE.items()
    )
