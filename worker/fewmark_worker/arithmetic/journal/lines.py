"""Read journal entries: each line is a side, an account with its sub-accounts, and an amount."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.read.cleaning import Cleaned
from fewmark_worker.arithmetic.read.statements import ParsedText, Statement, read_cleaned
from fewmark_worker.arithmetic.word_lists import any_of, table


class JournalLine(Struct, frozen=True):
    """`account` runs from the main account down. `start` and `end` leave out the side."""

    debit: bool
    account: tuple[str, ...]
    statement: Statement | None
    start: int
    end: int


def lines_of(reading: ParsedText) -> list[JournalLine]:
    text = reading.text
    if not _ANY_SIDE.search(text):
        return []
    sides = list(_SIDE.finditer(text))
    if sides and _AFTER_ACCOUNT.search(text) and _follows_account(text, sides[0]):
        return list(_side_after_account(text))
    bounds = pairwise([*(side.start() for side in sides), len(text)])
    return [
        line
        for side, (_, end) in zip(sides, bounds, strict=True)
        for line in _lines(text, side.end(), end, side.lastgroup == "debit")
    ]


def without_sides(text: str) -> str:
    return re.sub(r"/|a/c|科目", " ", _SIDE.sub(" ", text))


def is_listed(name: str) -> bool:
    """Whether it is a standard account, and so surely not another one's other name."""
    return name in _STANDARD_NAMES


_DEBIT = (
    r"(?<![a-z])(?:dr|debit(?:ed)?)(?![a-z]| (?:card|note|balance))\.?"
    r"|借(?<![拆租出]借)(?:方|记)?(?![款入出贷用给了方记])"
)
_CREDIT = (
    r"(?<![a-z])(?<!on )(?<!for )(?<!tax )(?<!of )(?<!a )(?<!expected )(?:cr|credit(?:ed)?)"
    r"(?![a-z]| (?:loss|card|note|balance))\.?|贷(?<![借信房]贷)(?:方|记)?(?![款方记])"
)
_ANY_SIDE = re.compile(r"[借贷]|[dc]r\b|[dc]r[\d.]|debit|credit")
_SIDE = re.compile(rf"(?P<debit>{_DEBIT})|(?P<credit>{_CREDIT})")
_AFTER_ACCOUNT = re.compile(
    r"(?:dr|debit(?:ed)?|借方?)\b[ .:|)]*(?:(?:by|with|for) )?(?:[$£€¥₹\d\n;,]|rs|$)"
)
_ROW = re.compile(r"(?:[^\n;,。]|(?<=\d),(?=\d))+")
_TO = re.compile(r" *to ")
# A dash beside a word divides an account from its sub-account or amount; it subtracts nothing.
_DASH = re.compile(
    rf"[-/*](?<![a-z].)(?= ?[a-z{HAN}(-])(?<![\d)]\*)(?!(?<=\d.)\(\d)"
    rf"|-(?<=[{HAN}-].)(?![\d])|(?<=[a-z{HAN}] )-(?= )|/ *$"
)
# Account numbers, rates and names such as A1 are no amounts.
_NOT_AMOUNT = re.compile(
    rf"\(\d+(?:\.\d+)?%\)|(?:^|(?<=[\n:;、])) {{0,20}}\d{{4,8}}(?= ?[a-z{HAN}]+[^\n\d]{{0,30}}\d)"
    r"|[一二三四五六七八九十](?=[年个月期号])"
)
_LEVEL = re.compile(r"[-~_:()\[\]/·*]+(?<![a-z]-(?=[a-z]))")
_LAST_CLAUSE = re.compile(r"[\n;。、]|,(?! ?[a-z]+ and)|\.(?= [a-z])")
_ACCOUNTS = table("accounts")
_FILLER = re.compile(rf"{any_of(_ACCOUNTS['filler'])}|s\b|[\W_]")


def _spelling(name: str) -> str:
    return _FILLER.sub("", name)


_STANDARD = {_spelling(name): _spelling(row[0]) for row in _ACCOUNTS["synonyms"] for name in row}
_STANDARD_NAMES = frozenset(_STANDARD.values())


def _follows_account(text: str, side: re.Match[str]) -> bool:
    """As in "Cash Dr 500", and not "Dr Cash 500"."""
    row = re.split(r"[\n;:。]", text[max(0, side.start() - 80) : side.start()])[-1]
    return bool(_spelling(row) and _AFTER_ACCOUNT.match(text, side.start()))


def _side_after_account(text: str) -> Iterator[JournalLine]:
    """A row a line: "Cash A/c Dr 500", then "To Sales A/c 500" or "Sales 500 Cr"."""
    blanked = _SIDE.sub(lambda side: " " * len(side[0]), text)
    for row in _ROW.finditer(text):
        side = _SIDE.search(text, *row.span())
        if side or _TO.match(row[0]):
            yield from _lines(blanked, *row.span(), bool(side and side.lastgroup == "debit"))


def _lines(text: str, start: int, end: int, debit: bool) -> Iterator[JournalLine]:
    """The lines on one side. Accounts may be written with no amounts, or after them."""
    stretch = _DASH.sub(lambda dash: "~" * len(dash[0]), text[start:end])
    stretch = _NOT_AMOUNT.sub(lambda match: " " * len(match[0]), stretch)
    statements = read_cleaned(Cleaned(stretch)).statements
    if not statements:
        for row in re.finditer(r"[^\n;。、,]+", stretch):
            if account := _account(row[0]):
                yield JournalLine(debit, account, None, start + row.start(), start + row.end())
        return
    amount_first = not _spelling(stretch[: statements[0].start])
    for statement in statements:
        gap = stretch[statement.lead : statement.start].rstrip(" \n,")
        if statement.lead and ("。" in gap or "=" in gap):
            return
        if amount_first:
            words = _LAST_CLAUSE.split(stretch[statement.end : statement.tail])[0].rstrip()
            at = start + statement.end
        else:
            words = _LAST_CLAUSE.split(gap)[-1].lstrip(" :")
            at = start + statement.lead + len(gap) - len(words)
        if account := _account(text[at : at + len(words)]):
            first, last = (
                min(at, start + statement.start),
                max(at + len(words), start + statement.end),
            )
            yield JournalLine(debit, account, statement, first, last)


@lru_cache(maxsize=4096)
def _account(words: str) -> tuple[str, ...]:
    words = re.sub(r"\([\d.%*/+ -]+\)|^\s*\d{4,8}|a/c", "", words)
    if (whole := _spelling(words)) in _STANDARD:
        return (_STANDARD[whole],)
    levels = _LEVEL.split(words if words.isascii() else words.replace(" ", "-"))
    return tuple(_STANDARD.get(name, name) for name in map(_spelling, levels) if name)
