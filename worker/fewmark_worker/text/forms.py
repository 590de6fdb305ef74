"""The plain forms of a text that answers are compared in."""

import re
from functools import lru_cache

import rjieba

from fewmark_shared.language import HAN
from fewmark_worker.text.chinese import NARROW

MAX_CHARACTERS = 20_000
"""No more of a text is read."""

_PUNCTUATION = r""".,;:!?'"`()\[\]{}\\。、‘’“”《》「」【】…·•"""
_TOKEN = re.compile(rf"\d+(?:\.\d+)?|[{HAN}]+|[^\W\d_{HAN}]+|[^\w\s{_PUNCTUATION}]")
_HAN_RUN = re.compile(rf"[{HAN}]")
_CONTRACTED = re.compile(r"""n['’"]t\b|\b(can|do|does|did|is|are|was|wo)(?:nt|not)\b""")
# Capitals that cannot be chemistry or units, where `Co` is not `CO` nor `mA` `MA`.
_IDLE_CAPITALS = re.compile(r"\b(?:[A-Z][a-z]{2,}|[A-Z]{4,})\b")
_FULL_STOP = re.compile(r"(?<=[^.。])[.。]$")
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ing|ed|ies|es|e|(?<!s)s|ly|y)$")
_NEGATION = re.compile(r"\b(?:not|no|never|none|neither|without)\b|[不没无非未]")

_GLUE_EN = (
    "a an the of to in on at by for from with as into than that this these those it its they "
    "them their there we you your i my he she his her is are was were be been being am has have "
    "had do does did will would can could should may might must not no so because since if then "
    "when which what who how why but also very more most each both such about s"
)
_GLUE_ZH = (
    "的 地 得 了 着 过 是 在 于 为 把 被 对 从 向 比 而 就 都 也 还 则 只 才 不 没 没有 不是 "
    "有 会 能 要 可 可以 需要 应 应该 因 因为 由于 所以 因此 如果 但 但是 使 让 将 用 通过 "
    "以 其 这 那 它 我 我们 时 中 上 很 更 较 所 之 即 一个 这种 进行"
)
GLUE = frozenset(f"{_GLUE_EN} {_GLUE_ZH}".split())
"""Words that make a sentence of other words."""
JOINERS = frozenset(["and", "or", "和", "与", "及", "或", "以及", "并"])


def fold(text: str) -> str:
    """Lower case and narrow, without punctuation, and with one space between tokens."""
    lower = text[:MAX_CHARACTERS].translate(NARROW).casefold()
    return " ".join(_TOKEN.findall(_CONTRACTED.sub(r"\1 not", lower)))


def squeeze(text: str) -> str:
    """The same for two texts that differ only in case, spacing or punctuation."""
    return fold(text).replace(" ", "")


def words_of(folded: str) -> list[str]:
    if _HAN_RUN.search(folded):
        return [word for run in folded.split() for word in _segment(run)]
    return folded.split()


def is_content(word: str) -> bool:
    """A word that means something by itself: no number, symbol, variable or glue."""
    long_enough = len(word) > (2 if word.isascii() else 0)
    return long_enough and word.isalpha() and word not in GLUE and word not in JOINERS


def is_guessed(word: str) -> bool:
    """Han characters that no dictionary joins, and that may be no word: 成小 in 液化成小水珠."""
    return bool(_HAN_RUN.match(word)) and len(rjieba.cut(word, False)) == len(word) > 1


@lru_cache(maxsize=2**15)
def stem(word: str) -> str:
    """An English word without its commonest endings."""
    return _ENDING.sub("", word)


def negations(folded: str) -> int:
    return len(_NEGATION.findall(folded))


def copy_key(text: str) -> str:
    """The same only for texts that no marker would mark differently."""
    spaced = _FULL_STOP.sub("", " ".join(text.translate(NARROW).split()))
    return _IDLE_CAPITALS.sub(lambda word: word[0].lower(), spaced)


def _segment(run: str) -> list[str]:
    return list(rjieba.cut(run)) if _HAN_RUN.match(run) else [run]
