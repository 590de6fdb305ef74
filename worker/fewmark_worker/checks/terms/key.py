"""Read a key into its items, the wordings of each, and how many are needed."""

import re
from typing import NamedTuple

from fewmark_worker.checks.sentences.questions import COUNT, COUNTS, asks_for_order, count_asked
from fewmark_worker.checks.sentences.tokens import fold, is_han, stems

Phrase = tuple[str, ...]

# Longer keys are prose: an answer seldom repeats them word for word.
# Without a count, commas more often part the clauses of a sentence than the items of a list.
_LONGEST, _LONGEST_UNCOUNTED, _MOST_ITEMS = 4, 3, 30

_ANY = re.compile(
    rf"\(?\bany ({COUNT})\b(?: (?:from|of))?(?: the following| these)?\)?:?"
    rf"|^({COUNT}) (?:from|of)(?: the following)?:"
    rf"|\(?(?:以下|下列)?(?:任[答写选举意]{{1,2}}|[答写][出对](?:任意)?)出?(?:其中)?({COUNT})"
    r"[点个项种条]?(?:即可|即给分|即得分)?\)?:?"
)
_BETWEEN_ITEMS = re.compile(
    r"[,;、\n•]|(?:^|(?<=\s))(?:[1-9][.)]|[-*]) |(?<=[^\x00-\x7f]) (?![/或])"
)
_AND = re.compile(r" (?:and|&) |(?<=\w\w)(?<![饱中总调缓温共亲柔])(?:和|以及)(?=\w\w)")
_BETWEEN_WORDINGS = re.compile(r" / |(?:^| )or |或者?|(?<=[^\x00-\x7f]) ?/")
_BRACKET = re.compile(r"\(([^()]*)\)")
_FUNCTION = re.compile(r"[a-z]\((?!e?s\))")
_OR_IN_BRACKETS = re.compile(r"\((or |或)([^()]*)\)")
_CLAUSE_WORDS = frozenset(
    stems("is are was were will would it they he she we because that when if allow ignore eg etc")
)
_LEADING = ("a", "an", "the", "by", "at", "in", "it", "is")


class Item(NamedTuple):
    text: str
    wordings: tuple[Phrase, ...]


class TermKey(NamedTuple):
    items: tuple[Item, ...]
    needed: int
    counted: bool
    """The key or the question says how many are needed, so that each has an even share."""
    ordered: bool


def read_key(key: str, question: str) -> TermKey | None:
    if _FUNCTION.search(key):
        return None
    text = _OR_IN_BRACKETS.sub(r" \1\2", fold(key))
    rule = _ANY.search(text)
    stated = COUNTS[rule[rule.lastindex or 0]] if rule else count_asked(question)
    pieces = [piece.strip(" .:\r\t") for piece in _BETWEEN_ITEMS.split(_ANY.sub(",", text))]
    pieces = [piece for piece in pieces if piece]
    if not pieces or len(pieces) > _MOST_ITEMS:
        return None
    if not rule and re.search(r"\bor\b|或", pieces[-1]) and (stated or 1) == 1:
        pieces = [" or ".join(piece.removeprefix("or ") for piece in pieces)]  # a, b or c
    elif stated != 1 or len(pieces) > 1:
        last = pieces.pop().removeprefix("and ")
        # Of `Any two from: a / b / c`, the strokes can only part the items.
        by_strokes = (stated or 1) > 1 and not pieces and not _AND.search(last)
        pieces += re.split(r"/| or |或", last) if by_strokes else _AND.split(last)
    items = tuple(Item(_as_printed(piece.strip(), key), _wordings(piece)) for piece in pieces)
    wordings = [wording for item in items for wording in set(item.wordings)]
    if not all(map(_is_term, wordings)) or len(set(wordings)) < len(wordings):
        return None
    if stated and stated > len(items):
        return None
    if not stated and len(items) > 1 and max(map(_length, wordings)) > _LONGEST_UNCOUNTED:
        return None
    needed = stated or len(items)
    ordered = len(items) == needed > 1 and (
        asks_for_order(question) or not (stated or _is_one_set(text, question))
    )
    return TermKey(items, needed, stated is not None, ordered)


def _is_one_set(key: str, question: str) -> bool:
    """`a and b` answers one demand; `a, b` may answer two, as may any key to `Name x and y`."""
    return bool(re.search(" and |[和、]", key)) and not re.search(
        " and |[和与及、]", fold(question)
    )


def phrase(text: str) -> Phrase:
    """The words that count, without a leading article or preposition."""
    words = [
        word for word in stems(text) if word not in ("-", "the", '"', "'", "“", "”", "《", "》")
    ]
    while len(words) > 1 and words[0] in _LEADING:
        del words[0]
    return tuple(words)


def _as_printed(piece: str, key: str) -> str:
    start = fold(key).find(piece)
    return piece if start < 0 else key[start : start + len(piece)]


def _wordings(item: str) -> tuple[Phrase, ...]:
    """Words in brackets are optional, as in a mark scheme."""
    texts = [
        text
        for alternative in _BETWEEN_WORDINGS.split(item)
        for form in (_BRACKET.sub("", alternative), _BRACKET.sub(r"\1", alternative))
        for text in _expand_slash(form)
    ]
    return tuple(dict.fromkeys(map(phrase, texts)))


def _expand_slash(text: str) -> list[str]:
    """`gains speed/velocity` has `gains velocity` in it, and not `velocity` alone."""
    parts = [part.split() for part in text.split("/")]
    first, last = parts[0], parts[-1]
    if len(first) > 1 and all(len(part) == 1 for part in parts[1:]):
        parts[1:] = [first[:-1] + part for part in parts[1:]]
    elif len(last) > 1 and all(len(part) == 1 for part in parts[:-1]):
        parts[:-1] = [part + last[1:] for part in parts[:-1]]
    return [" ".join(part) for part in parts]


def _is_term(words: Phrase) -> bool:
    return (
        all(word.isalnum() and word not in _CLAUSE_WORDS for word in words)
        and any(is_han(word) or (word.isalpha() and len(word) > 1) for word in words)
        and not words[0][0].isdigit()
        and _length(words) <= _LONGEST
    )


def _length(words: Phrase) -> float:
    """In words, of which three Han characters make one."""
    characters = sum(map(is_han, words))
    return len(words) - characters + characters / 3
