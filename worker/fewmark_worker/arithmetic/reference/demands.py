"""What a question demands of an answer, beyond the right number."""

import re

from msgspec import Struct

from fewmark_shared.language import HAN
from fewmark_worker.arithmetic.amounts.precision import DEMAND, Precision, precision_in
from fewmark_worker.arithmetic.read.context import has
from fewmark_worker.arithmetic.word_lists import listed, terms


class Demands(Struct, frozen=True):
    quoted: str
    """The end of the sentences that ask, and of those after them."""
    working: bool
    reasons: bool
    precision: bool
    rounding: Precision | None
    """The precision, if it was understood."""
    form: bool
    """Such as a fraction, or standard form."""
    manner: bool
    """It says in any other way how the result is to be written."""
    unit: bool
    naming: bool
    """Something is to be named too, such as a direction or an account."""
    unchecked: str
    """A demand that the rules know nothing of."""


def demands_of(text: str, asking: list[str], request: str, later: list[str]) -> Demands:
    """Of a cleaned question: its sentences that ask, their clauses that do, and those after."""
    sentences, rounding = [*asking, *later], precision_in(text)
    quoted = ". ".join(sentences).strip()
    rest = _UNDERSTOOD.sub("", _ROUND.sub("", quoted) if rounding else quoted)
    return Demands(
        quoted=quoted[-_QUOTED:],
        working=_demanded("asks_working", re.split("[,;。.]", text)),
        reasons=_demanded("asks_reasons", sentences),
        precision=has("asks_precision", text),
        rounding=rounding,
        form=has("asks_form", text),
        manner=bool(_MANNER.search(rest)),
        unit=has("asks_for_unit", text),
        naming=has("asks_naming", request),
        unchecked=_unchecked(request, later),
    )


_QUOTED = 120
_ROUND = re.compile(r"\bround(?:ed|ing)?\b")
_MANNER = re.compile(
    rf"(?:(?:^|[,.?(]|and|then) *{listed('asks_form_verbs')}|your answers?)"
    rf".{{0,80}}\b(?:as|in|into|to|with|using)\b(?! *(?:$|[.?)]|and))"
    rf"|{listed('asks_manner', 'asks_precision', 'asks_form')}"
)
_UNDERSTOOD = re.compile(
    rf"(?:四舍五入|保留|round(?:ed)?\b|correct\b|\bto (?:the )?|[, ]){{0,6}}(?:{DEMAND.pattern})"
    rf"|{listed('asks_for_unit', 'any_form')}|单位[为用][^,)。]{{1,4}}表示"
)
_MORE = re.compile(rf"(?:^ *|, *|and |then |并|及){listed('asks_more')}.*")
_CHECKED = re.compile(listed("asks_working", "waives_working", "asks_reasons"))
_DATA = re.compile(rf"[\s()]*+(?:{listed('gives_data')}|[^a-z{HAN}]|[a-z]{{1,3}} ?:|.*=)")


def _demanded(name: str, pieces: list[str]) -> bool:
    return any(has(name, piece) and not has("waives_working", piece) for piece in pieces)


def _unchecked(request: str, later: list[str]) -> str:
    """A sentence after the one that asks is a demand, unless it is known to be something else."""
    if more := _MORE.search(request):
        return more[0].strip(" ,?")
    for sentence in later:
        known = any(pattern.search(sentence) for pattern in (_MANNER, _UNDERSTOOD, _CHECKED))
        if not (known or _DATA.match(sentence)) and len(terms(sentence)) > 1:
            return sentence.strip(" ()")
    return ""
