"""What a question or its key says that an incomplete selection earns."""

import re
from typing import NamedTuple

from fewmark_worker.checks.sentences.tokens import fold

_MARKS = r"([0-9]{1,2}(?:\.[0-9])?) ?分"
_INCOMPLETE = r"(?:少选|漏选|不全|部分选对)"
_NOTHING = re.compile(
    rf"{_INCOMPLETE}(?:[、,或和及]|[多错不误]选|的|者|均|都|一律)*"
    r"(?:不[得给计]分|[得给计] ?[0零] ?分)"
    r"|全部?(?:选对|对|正确)才[得给]分|no partial (?:credit|marks?)|all or nothing"
    r"|(?:both|all) (?:are )?(?:needed|required)"
)
_HALF = re.compile(rf"{_INCOMPLETE}[^,.;]{{0,8}}一半")
_SOME = re.compile(rf"{_INCOMPLETE}(?:但正确)?[的者]?,?[得给] ?{_MARKS}")
_FULL = re.compile(rf"(?:全部?选对的?[得给]|每小?题) ?{_MARKS}")
_BY_OPTION = re.compile(r"(?:选对|选错|错选) ?[1一] ?[个项]|mark (?:for )?each|marks? per")


class PartialCredit(NamedTuple):
    incomplete: float | None
    """The share for some of the right options and no wrong one. None if it is not stated."""
    by_option: bool
    """Each option is marked by itself, so a wrong one need not lose everything."""

    @property
    def stated(self) -> bool:
        return self.incomplete is not None or self.by_option


def read_partial_credit(text: str) -> PartialCredit:
    text = fold(text)
    some, full = _SOME.search(text), _FULL.search(text)
    incomplete = None
    if _NOTHING.search(text):
        incomplete = 0.0
    elif _HALF.search(text):
        incomplete = 0.5
    elif some and full and float(some[1]) < float(full[1]):
        incomplete = float(some[1]) / float(full[1])
    return PartialCredit(incomplete, _BY_OPTION.search(text) is not None)
