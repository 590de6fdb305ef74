"""Read a point's notes to the marker: `accept`, `do not accept`, `ignore`, `oe`, `或`, ranges."""

import re
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from fewmark_shared.records import Tolerance
from fewmark_worker.arithmetic import result_of
from fewmark_worker.text.chinese import simplified


class Notes(NamedTuple):
    accepted: tuple[str, ...]
    """The key's own answer first."""
    refused: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    tolerance: Tolerance | None = None


def read_notes(text: str) -> Notes:
    notes: dict[str, list[str]] = {"accepted": [], "refused": [], "ignored": []}
    rest, done = [], 0
    for match in _NOTE.finditer(simplified(text)):
        name = match.lastgroup or ""
        rest.append(text[done : match.start()])
        notes[name.rstrip("_")] += _alternatives(text[slice(*match.span(name))], name)
        done = match.end()
    main = _EMPTIED.sub(" ", _IDLE.sub(" ", " ".join([*rest, text[done:]]))).strip(_EDGES)
    accepted = [main, *notes["accepted"]] if main else notes["accepted"] or [text]
    tolerance = None
    for place, wording in enumerate(accepted):
        if (found := _range(wording, bare=place > 0 or not main)) and (
            not (place and main) or _lies_in(main, *found)
        ):
            # The key's own value lies in the range, and another would be given its tolerance too.
            accepted, tolerance = [found[0]], found[1]
            break
    wordings = [each for wording in accepted for each in _variants(wording)]
    refused, ignored = tuple(notes["refused"]), tuple(notes["ignored"])
    return Notes(tuple(dict.fromkeys(wordings)), refused, ignored, tolerance)


_EDGES = " \t\r\n\u3000,;，；。/"
_VERB = r"(?:accept|allow|condone|award|(?:(?<=not )|(?<=n't )|(?<=also )|(?<=\())credit)"
_BODY = (
    r"(?!(?:H[0₀1]|the|it|this|null)\b)"  # `reject H0` is an answer.
    r"(?:(?!\s*[,.]? *\b(?:do not|don't|but not|reject|ignore|accept|allow)\b)"
    r"(?:[^()（）\[\];；\n]|\([^()\n]*\)))+"
)
_HAN_BODY = r"[^()（）;；，。\n]+?"
_OPENS = r"(?:(?<=[(\[;\n,.])|(?<=\s\s)|(?<=\d)|^) *+"
_NOTE = re.compile(
    rf"(?:\b(?:but )?(?:do not|don't) {_VERB}|{_OPENS}(?:reject|(?-i:NOT))|(?<=\()not)\b:? *+"
    rf"(?P<refused>{_BODY})"
    rf"|{_OPENS}ignore\b:? *+(?P<ignored>{_BODY})"
    rf"|{_OPENS}(?:also )?{_VERB}\b:? *+(?P<accepted>{_BODY})"
    rf"|(?<=[(（;；，。\n])(?P<refused_>{_HAN_BODY})均?不[得给]分"
    rf"|(?<=[(（;；，。\n])(?P<accepted_>{_HAN_BODY})[也亦均都](?:可以?[得给]分|[得给]分|可以?|正确|对)"
    r"(?=[)）;；，。\n]|$)"
    r"|\n *(?:或者?|(?-i:OR))[:： ](?P<accepted__>[^\n]+)",
    re.IGNORECASE,
)
_IDLE = re.compile(
    r"\b(?:o\.?e|or equivalent|cao|isw|cso|owtte|ora|follow[- ]through)\b\.?"
    r"|(?<!\d )\b(?:ft|ecf)\b|(?<=[(（])顺推(?=[)）])"
)
_EMPTIED = re.compile(r"[(（\[][\s;；,，.。]*[)）\]]")
_BETWEEN = re.compile(r" or |, | / |或者?|、")
_HAN_LEAD = re.compile(r"^(?:.*(?:计算|结果|写|答|算)[为成得作是]|[答写填])")
_IN_BRACKETS = re.compile(r"([^\s(（：:，,;；]+) ?[(（](?:或者?|or )([^()（）]+)[)）]")
_AFTER_BRACKETS = re.compile(r"(.*[\])）}]) ?[(（](?:或者?|or )(.+)[)）]")
_ANY_OF = re.compile("(?i)answer|value|range|inclusive|可")
_MOST_VARIANTS = 3
_NUMBER = r"-?\d+(?:\.\d+)?"
_UNIT = r"(?P<unit> ?[^\d\s][^\s\d]{0,7})?"
_RANGE = re.compile(
    r"(?P<cue>(?:any )?(?:answers?|values?)? ?"
    r"(?:in (?:the )?range(?: of)?|between|from|range:?) ?|在)?"
    rf"\[?(?P<low>{_NUMBER}) ?(?:to|and|[-–~～至到]|(?<=\d),(?= ?\d+(?:\.\d+)?\])) ?"
    rf"(?P<high>{_NUMBER})\]?"
    rf"{_UNIT}?(?P<closing> ?\(?inclusive\)?|(?:之间|范围内)(?:均可|即可)?|均可)?",
    re.IGNORECASE,
)
_MARGIN = re.compile(
    rf"(?P<value>{_NUMBER}){_UNIT} ?[(（] ?(?:±|\+/-) ?(?P<margin>{_NUMBER})[^\d%]*"
)
_ROUNDS_TO = re.compile(rf"(?:awrt|answers? (?:which|that) rounds? to) (?P<value>{_NUMBER}){_UNIT}")


def _alternatives(body: str, name: str) -> list[str]:
    if name == "accepted__":
        return [body]
    body = _HAN_LEAD.sub("", body) if name.endswith("_") else body
    return [piece for each in _BETWEEN.split(body) if (piece := each.strip(_EDGES + ".“”\"'"))]


def _variants(text: str) -> list[str]:
    """`银行存款（或其他货币资金）` is either."""
    if whole := _AFTER_BRACKETS.fullmatch(text):
        return list(whole.groups())
    found = list(_IN_BRACKETS.finditer(text))
    if not found or len(found) > _MOST_VARIANTS:
        return [text]
    between = _IN_BRACKETS.split(text)[::3]
    choices = product(*((match[1], _in_place_of(match[1], match[2])) for match in found))
    return ["".join(a + b for a, b in zip(between, (*each, ""), strict=True)) for each in choices]


def _in_place_of(word: str, other: str) -> str:
    """Of `x=2(or 2.0)`, only the 2 is replaced."""
    return word[: word.rfind("=") + 1] + other


def _lies_in(text: str, middle: str, tolerance: Tolerance) -> bool:
    own, centre = result_of(text), result_of(middle)
    if own is None or centre is None:
        return True
    return abs(float(own) - float(centre)) <= tolerance.amount + 1e-9


def _range(text: str, *, bare: bool) -> tuple[str, Tolerance] | None:
    """As its middle and a tolerance. `between 7 and 9` may be the very answer, unless accepted."""
    if (span := _RANGE.fullmatch(text)) and (bare or _ANY_OF.search(text)):
        low, high = Decimal(span["low"]), Decimal(span["high"])
        middle = f"{(low + high) / 2}{span['unit'] or ''}"
        return (middle, Tolerance(float((high - low) / 2))) if low < high else None
    if margin := _MARGIN.fullmatch(text):
        return margin["value"] + (margin["unit"] or ""), Tolerance(float(margin["margin"]))
    if rounded := _ROUNDS_TO.fullmatch(text):
        places = len(rounded["value"].partition(".")[2])
        return rounded["value"] + (rounded["unit"] or ""), Tolerance(float(f"0.4999999e-{places}"))
    return None
