"""What the words around a statement say about it: denied, hedged, a loss, the answer."""

import re
from functools import lru_cache

from msgspec import Struct

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.read.statements import ParsedText, Statement
from fewmark_worker.arithmetic.word_lists import listed, terms

_WINDOW = 120


class Cues(Struct, frozen=True, gc=False):
    before: str
    """The words of its clause that lead up to the statement."""
    after: str
    denied: bool
    unsure: bool
    bounded: bool
    """As in "more than 6"."""
    announced: bool
    """As in "the answer is 6"."""
    linked: bool
    """As in "the cost is 6"."""
    passing: bool
    """As in "for 6 days"."""
    algebraic: bool
    """As in `2x + 1 = 6`, where 6 is no result."""
    direction: int
    """-1 for a loss or a fall, and 1 for a gain or a rise."""
    pointed: bool
    """The word of direction stands right beside the number."""

    @property
    def label(self) -> frozenset[str]:
        """What the number is said to be."""
        return terms(self.before.partition("=")[0]) or terms(self.before) or terms(self.after)


def cues_of(reading: ParsedText, statement: Statement) -> Cues:
    text, start, end = reading.text, statement.start, statement.end
    lead = text[max(statement.lead, start - _WINDOW) : start]
    tail = text[end : min(statement.tail, end + _WINDOW)]
    return _context(lead, tail, statement.tail < len(text), bool(statement.steps))


def has(name: str, text: str) -> bool:
    """Whether the text holds a phrase of that list in `words.toml`."""
    return _pattern(name).search(text) is not None


def opens_a_check(text: str) -> bool:
    """As "Check:" does, and "he pays the check" does not."""
    return _CHECK.search(text) is not None


def direction_of(text: str) -> tuple[int, int]:
    """The last word of direction in the text, and where it ends."""
    direction = end = 0
    for match in _DIRECTION.finditer(text):
        if match.lastgroup != "level":
            direction, end = (-1 if match.lastgroup == "down" else 1), match.end()
    return direction, end


CLAUSE_END = re.compile(r"[,;。!?\n、]|\.(?!\d)")

_LINK = rf"(?:[ :=≈\"'(\[{{$]|{listed('copulas', 'roughly')})"
_CUE = re.compile(
    rf"(?:(?P<denied>{listed('negation')}|≠)"
    rf"(?: ?{listed('denial_filler', 'down', 'up')}){{0,3}}"
    rf"|(?P<bounded>{listed('bound_before')})"
    rf"|(?P<announced>{listed('answer')})(?: ?[:=]? ?[a-z](?= ?=))?"
    rf"|(?P<passing>{listed('prepositions')}) ?$){_LINK}{{0,9}}$"
)
_LINKED = re.compile(rf"(?:[:=≈→]|{listed('copulas', 'equals', 'roughly')})[ \"'(\[{{]*$")
_DOUBT = re.compile(rf"(?P<denied>{listed('disbelief')})|(?P<unsure>{listed('unsure')})")
_AFTER = re.compile(
    rf"[ )\"']*(?:(?P<denied>(?:is |was |would be |是){listed('wrong')}|"
    r"(?:is|was)n'?t (?:right|correct|it|the)"
    rf"|{listed('wrong')}$)"
    rf"|(?P<bounded>{listed('bound_after')}元?(?![{HAN}]))|(?P<unsure>\?)"
    rf"|(?:的|net |净)?(?:(?P<down>{listed('down')})|(?P<up>{listed('up')})))"
)
_DIRECTION = re.compile(
    rf"(?P<level>{listed('level')})|(?P<down>{listed('down')})|(?P<up>{listed('up')})"
)
_ALGEBRA = re.compile(rf"(?:[-+*/÷^)}}]|\d ?[a-zα-ω]\b)[^={HAN}]*= ?$")
_CHECK = re.compile(
    rf"(?:(?:^|[^a-z ]) *|\bto |\bwe |\bi |let's ){listed('check')}(?! (?:is|for|of))"
)
_BESIDE = re.compile(rf"额?{_LINK}*")
_REACHING = re.compile(rf"{listed('reaching')} ?$")


@lru_cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(listed(name))


@lru_cache(maxsize=4096)
def _context(lead: str, tail: str, more: bool, worked: bool) -> Cues:
    before = CLAUSE_END.split(lead.rstrip())[-1].lstrip()
    clauses = CLAUSE_END.split(tail, 1)
    # With no pause before the next number, the words are that number's.
    after = clauses[0].strip() if len(clauses) > 1 or not more else ""
    cues: set[str | None] = set()
    direction = end = 0
    if before:
        if (cue := _CUE.search(before[-40:])) and (cue[0] != "a" or before != "a"):
            cues.add(cue.lastgroup if not cue[0].startswith("a ") or ":" in cue[0] else None)
        cues.update(match.lastgroup for match in _DOUBT.finditer(before))
        direction, end = direction_of(before)
        if direction and _REACHING.search(before[-4:]):
            direction = 0
    pointed = bool(direction and _BESIDE.fullmatch(before, end))
    if found := _AFTER.match(after or tail[:1]):
        cues.add(found.lastgroup)
        if found.lastgroup in ("down", "up") and not pointed:
            direction, pointed = (-1 if found.lastgroup == "down" else 1), True
    unsure = "unsure" in cues or tail[len(clauses[0]) :].startswith("?") or has("unsure", after)
    return Cues(
        before,
        after,
        "denied" in cues,
        unsure,
        "bounded" in cues and not worked,
        "announced" in cues,
        _LINKED.search(before[-16:]) is not None,
        "passing" in cues and not worked,
        _ALGEBRA.search(before[-24:]) is not None,
        direction,
        pointed,
    )
