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
from fewmark_shared.records import NO_LABEL, LabelSet, Question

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
    """`confusion` is by the names of a person's level and the machine's. It is empty where a
    text may have several labels."""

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
    levels_of: Callable[[Any], list[str]]
    if isinstance(subject, Question):
        levels, levels_of = _scale(subject, counts)
        agreement, compared = measures.of_marks(counts.pairs), groups.of_question(named, subject)
        mean = groups.share_earned(counts, subject) * subject.max_score
    else:
        levels, levels_of = _names(subject, counts)
        agreement, compared = measures.of_labels(counts.pairs, levels_of), groups.of_labels(named)
        mean = None
    spread = {name: Level(name, Counter()) for name in levels}
    for (value, status), rows in counts.standing.items():
        for level in levels_of(value):
            spread[level].by_status[status] += rows
    confusion: Counter[tuple[str, str]] = Counter()
    if not (isinstance(subject, LabelSet) and subject.multi_label):
        for (human, machine), rows in counts.pairs.items():
            confusion[levels_of(human)[0], levels_of(machine)[0]] += rows
    curves = trade_off([tally.bands])
    found = Section(tally, counts, [*spread.values()], confusion, agreement, curves, compared, mean)
    if not (isinstance(subject, Question) and tally.mistakes.wrong.items):
        return found
    comparison = Comparison(subject, tally.mistakes.wrong.items, tally.mistakes.right.items)
    return replace(found, kinds=comparison.kinds(), omissions=comparison.omissions())


def _names(labels: LabelSet, counts: LevelCounts) -> tuple[list[str], Callable[[str], list[str]]]:
    """A text counts under each of its labels. To have none is a level too, where any text has."""

    def names_in(label: str) -> list[str]:
        return labels.split(label) or [NO_LABEL]

    given = {label for label, _ in counts.standing}.union(*counts.pairs)
    listed = [label.name for label in labels.labels]
    others = {name for label in given for name in names_in(label)} - labels.names
    return [*listed, *sorted(others)], names_in


def _scale(
    question: Question, counts: LevelCounts
) -> tuple[list[str], Callable[[float], list[str]]]:
    """Every mark where they are few, and else tenths of the maximum, each named by its start."""
    top = question.max_score
    marks = {0.0, top, *(mark for mark, _ in counts.standing)}
    marks.update(mark for pair in counts.pairs for mark in pair)
    if top < _MOST_LEVELS and all(float(mark).is_integer() for mark in marks):
        marks.update(range(int(top)))
    if len(marks) <= _MOST_LEVELS:
        return list(dict.fromkeys(map(plain, sorted(marks)))), lambda mark: [plain(mark)]
    bands = [f"{top * band / _BANDS:.3g}+" for band in range(_BANDS)] + [plain(top)]
    return bands, lambda mark: [bands[int(mark / top * _BANDS + 1e-9)]]
