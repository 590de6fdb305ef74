"""The figures that the page shows for one question, or for a set of labels."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fewmark.reports import groups, measures
from fewmark.reports.groups import Group
from fewmark.reports.measures import LabelAgreement, MarkAgreement, Rating
from fewmark.reports.tally import LevelCounts, SubjectTally
from fewmark.reports.tradeoff import TradeOff, trade_off
from fewmark.reports.wrong_answers import Comparison, Kind, Omission
from fewmark.results import Status
from fewmark_shared.explanations import plain
from fewmark_shared.records import Question

_MOST_LEVELS = 13
_BANDS = 10


@dataclass(frozen=True)
class Level:
    """A label, a mark, or a band of marks."""

    name: str
    by_status: Counter[Status]

    @property
    def rows(self) -> int:
        return self.by_status.total()


@dataclass(frozen=True)
class Section:
    """`confusion` is by the names of a person's level and the machine's."""

    tally: SubjectTally
    counts: LevelCounts
    spread: Sequence[Level]
    confusion: Counter[tuple[str, str]]
    agreement: MarkAgreement | LabelAgreement | None
    trade_off: TradeOff
    groups: Sequence[Group]
    mean: float | None
    kinds: Sequence[Kind] = ()
    omissions: Sequence[Omission] = ()

    @property
    def verdict(self) -> Rating:
        return self.agreement.verdict if self.agreement else "few"


def section(tally: SubjectTally, *, grouped: bool) -> Section:
    counts, subject = LevelCounts.sum(tally.by_group.values()), tally.subject
    named = {name: each for name, each in tally.by_group.items() if grouped and name is not None}
    agreement: MarkAgreement | LabelAgreement | None
    level: Callable[[Any], str]
    if isinstance(subject, Question):
        levels, level = _scale(subject, counts)
        agreement, compared = measures.of_marks(counts.pairs), groups.of_question(named, subject)
        mean = groups.share_earned(counts, subject) * subject.max_score
    else:
        levels, level = [label.name for label in subject.labels], str
        agreement, compared, mean = measures.of_labels(counts.pairs), groups.of_labels(named), None
    spread = {name: Level(name, Counter()) for name in levels}
    for (value, status), rows in counts.standing.items():
        spread[level(value)].by_status[status] += rows
    confusion: Counter[tuple[str, str]] = Counter()
    for (human, machine), rows in counts.pairs.items():
        confusion[level(human), level(machine)] += rows
    curves = trade_off([tally.bands])
    found = Section(tally, counts, [*spread.values()], confusion, agreement, curves, compared, mean)
    if not (isinstance(subject, Question) and tally.mistakes.wrong.items):
        return found
    comparison = Comparison(subject, tally.mistakes.wrong.items, tally.mistakes.right.items)
    return replace(found, kinds=comparison.kinds(), omissions=comparison.omissions())


def _scale(question: Question, counts: LevelCounts) -> tuple[list[str], Callable[[float], str]]:
    """Every mark where they are few, and else tenths of the maximum, each named by its start."""
    top = question.max_score
    marks = {0.0, top, *(mark for mark, _ in counts.standing)}
    marks.update(mark for pair in counts.pairs for mark in pair)
    if top < _MOST_LEVELS and all(float(mark).is_integer() for mark in marks):
        marks.update(range(int(top)))
    if len(marks) <= _MOST_LEVELS:
        return list(dict.fromkeys(map(plain, sorted(marks)))), plain
    bands = [f"{top * band / _BANDS:.3g}+" for band in range(_BANDS)] + [plain(top)]
    return bands, lambda mark: bands[int(mark / top * _BANDS + 1e-9)]
