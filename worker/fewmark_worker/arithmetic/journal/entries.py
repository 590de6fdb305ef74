"""Mark a journal entry: a line earns its share when side, account and amount all match."""

import math
from difflib import SequenceMatcher
from itertools import pairwise

from msgspec import Struct

from fewmark_shared.evidence import Evidence
from fewmark_shared.evidence import arithmetic as facts
from fewmark_shared.records import Point, Tolerance
from fewmark_worker.arithmetic.amounts.expressions import decimal
from fewmark_worker.arithmetic.journal.lines import JournalLine, is_listed, lines_of, without_sides
from fewmark_worker.arithmetic.judge.claims import Claims
from fewmark_worker.arithmetic.judge.matching import same_amount
from fewmark_worker.arithmetic.read.context import CLAUSE_END, has
from fewmark_worker.arithmetic.read.statements import ParsedText, read
from fewmark_worker.arithmetic.reference.question import ParsedQuestion
from fewmark_worker.arithmetic.reference.targets import MARKS
from fewmark_worker.checks.result import CheckResult


class Entry(Struct, frozen=True):
    """A reference's lines. `reasoned` if it also gives a verdict or reasons in words."""

    lines: tuple[JournalLine, ...]
    shown: tuple[str, ...]
    reasoned: bool
    tolerance: Tolerance | None
    unread: tuple[str, ...]


def entry_of(reference: str, point: Point, whole: bool) -> Entry | None:
    """An entry has both sides, unless it is one of several points and so need not be `whole`."""
    reading = read(MARKS.sub("", reference))
    lines = lines_of(reading)
    opens = bool(lines) and lines[0].start < 12 and lines[0].statement is not None
    if len({line.debit for line in lines}) < 2 and (whole or not opens):
        return None
    if not any(line.statement for line in lines) and lines[0].start > 12:
        return None
    words = reading.text[: lines[0].start] + reading.text[lines[-1].end :]
    shown = tuple(_quote(MARKS.sub("", reference), reading, line) for line in lines)
    reasoned = has("verdict", words) or has("reason", words)
    return Entry(tuple(lines), shown, reasoned, point.tolerance, _unread_in_key(reading, lines))


def _unread_in_key(reading: ParsedText, lines: list[JournalLine]) -> tuple[str, ...]:
    """Other parts, other amounts, and accounts that have an alternative."""
    posted = {line.statement.amount.face for line in lines if line.statement}
    outside = [s for s in reading.statements if not lines[0].start <= s.start < lines[-1].end]
    found = [str(s) for s in outside if s.amount.face not in posted]
    found += [reading.text[at : at + 20].strip("; \n") for at, _ in reading.markers[1:]]
    quoted = (reading.text[line.start : line.end] for line in lines)
    return (*found, *(line for line in quoted if has("alternative", line)))


def mark_entry(claims: Claims, entry: Entry, others: tuple[Entry, ...]) -> CheckResult:
    """Lines that other points' entries account for are not extra."""
    original, reading, asked = claims.original, claims.reading, claims.asked
    lines = lines_of(reading)
    spare = list(lines)
    taken = _take(spare, entry, asked)
    for other in others:
        _take(spare, other, asked)
    matched = [line for line in taken if line]
    spans = tuple(sorted(reading.cleaned.span(line.start, line.end) for line in matched))
    evidence: list[Evidence] = [facts.JournalMatched(len(matched), len(taken), spans=spans)]
    doubt, absent = _is_unread(reading, lines, entry), []
    for wanted, shown, found in zip(entry.lines, entry.shown, taken, strict=True):
        if found:
            continue
        likeness = {
            index: _likeness(line, wanted, entry, asked) for index, line in enumerate(spare)
        }
        if max(likeness.values(), default=0) < _ALIKE:
            absent.append(shown)
            continue
        nearest = spare.pop(max(likeness, key=likeness.__getitem__))
        doubt |= _may_be(nearest, wanted, entry, asked)
        span = reading.cleaned.span(nearest.start, nearest.end)
        quoted = _quote(original, reading, nearest)
        evidence.append(facts.JournalLineDiffers(quoted, shown, spans=(span,)))
    if absent and lines:
        evidence.append(facts.JournalLinesMissing(tuple(absent)))
    doubts = _doubts(reading, lines, matched, entry) if matched else []
    if matched and spare and len(lines) > sum(len(each.lines) for each in (entry, *others)):
        extra = tuple(_quote(original, reading, line) for line in spare[:5])
        doubts.append(facts.JournalLinesExtra(extra))
    share, doubt = len(matched) / len(taken), doubt or bool(doubts)
    confidence = 0.6 if doubt else 0.97 if share in (0, 1) else 0.85
    if unread := () if doubt else _unread_around(claims, lines):
        doubts.append(facts.Unread(unread[:5]) if lines else facts.ResultMayBeUnread())
    return CheckResult(share, confidence, doubt, (*evidence, *doubts), unread)


def _unread_around(claims: Claims, lines: list[JournalLine]) -> tuple[str, ...]:
    """Words between the lines, and after the last."""
    if not lines:
        return (claims.original,)
    text = claims.reading.text
    gaps = [text[one.end : other.start] for one, other in pairwise(lines)]
    rest = text[lines[-1].end :]
    gaps.append(CLAUSE_END.split(rest)[0] if claims.shared else rest)
    return tuple(claims.vocabulary.unknown(without_sides(" ".join(gaps))))


_ALIKE = 2
"""The `_likeness` of a line that has the account, or else both the side and the amount."""


def _doubts(
    reading: ParsedText, lines: list[JournalLine], matched: list[JournalLine], entry: Entry
) -> list[Evidence]:
    """Reasons to review lines that do match."""
    steps = [step for line in matched if line.statement for step in line.statement.steps]
    doubts: list[Evidence] = [
        facts.FalseStep(str(step), decimal(step.left.face, 6)) for step in steps if not step.true
    ]
    if entry.reasoned:
        doubts.append(facts.ReasonsUnchecked())
    if _is_hedged(reading, lines):
        doubts.append(facts.HedgedResult(entry.shown[0]))
    return doubts


def _take(
    spare: list[JournalLine], entry: Entry, asked: ParsedQuestion
) -> list[JournalLine | None]:
    """For each of the entry's lines, remove from `spare` one that matches it."""
    taken: list[JournalLine | None] = []
    for wanted in entry.lines:
        found = (
            i
            for i, line in enumerate(spare)
            if line.debit == wanted.debit
            and _same_account(line, wanted)
            and _same_amount(line, wanted, entry, asked)
        )
        index = next(found, None)
        taken.append(None if index is None else spare.pop(index))
    return taken


def _same_account(line: JournalLine, wanted: JournalLine) -> bool:
    """A sub-account that the reference does not ask for does no harm."""
    name = "".join(wanted.account)
    return any("".join(line.account[: depth + 1]) == name for depth in range(len(line.account)))


def _same_amount(
    line: JournalLine, wanted: JournalLine, entry: Entry, asked: ParsedQuestion
) -> bool:
    if wanted.statement is None or line.statement is None:
        return wanted.statement is None
    return same_amount(line.statement.amount, wanted.statement.amount, entry.tolerance, asked)


def _likeness(line: JournalLine, wanted: JournalLine, entry: Entry, asked: ParsedQuestion) -> float:
    same_account, same_amount = (
        _same_account(line, wanted),
        _same_amount(line, wanted, entry, asked),
    )
    return 2.5 * same_account + 1.5 * same_amount + (line.debit == wanted.debit)


def _may_be(line: JournalLine, wanted: JournalLine, entry: Entry, asked: ParsedQuestion) -> bool:
    """Whether a marker might accept it: another name for the account, or another scale."""
    if line.debit != wanted.debit or not line.statement or not wanted.statement:
        return line.debit == wanted.debit and wanted.statement is not None
    if _same_account(line, wanted):
        given, due = (abs(float(x.amount.face)) for x in (line.statement, wanted.statement))
        return any(
            math.isclose(given, due * 10**power, rel_tol=0.001) for power in (0, 3, 4, -3, -4)
        )
    main, other = line.account[0], wanted.account[0]
    if main != other and is_listed(main) and is_listed(other):
        return False
    return (
        main.isascii()
        or SequenceMatcher(None, "".join(line.account)[:60], "".join(wanted.account)).ratio() >= 0.4
    )


def _is_unread(reading: ParsedText, lines: list[JournalLine], entry: Entry) -> bool:
    """The answer has the entry's amounts in a layout that was not read as lines."""
    wanted = {line.statement.amount.face for line in entry.lines if line.statement}
    written = sum(amount.face in wanted for amount in reading.amounts)
    return written > 0 and len(lines) < min(written, len(entry.lines))


def _is_hedged(reading: ParsedText, lines: list[JournalLine]) -> bool:
    around = reading.text[: lines[0].start] + reading.text[lines[-1].end :]
    opening = CLAUSE_END.split(reading.text[: lines[0].start])[-1]
    return has("negation", opening) or any(
        has(name, around) for name in ("unsure", "retraction", "disbelief")
    )


def _quote(original: str, reading: ParsedText, line: JournalLine) -> str:
    start, end = reading.cleaned.span(line.start, line.end)
    words = " ".join(original[start:end].split())[:80]
    sides = ("Cr ", "Dr ") if "".join(line.account).isascii() else ("贷：", "借：")
    return sides[line.debit] + words
