"""Compare the groups of a column: how they fared, and whether the machine treats them alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from fewmark.reports import measures
from fewmark.reports.tally import LevelCounts
from fewmark_shared.records import Question


class Group(Struct, frozen=True):
    """For marks, `typical` is the mean share of full marks; for labels, the commonest label.

    For marks, `gap` is the difference of standardised means; for labels, of accuracy.
    """

    name: str
    counts: LevelCounts
    typical: float | str
    gap: float | None

    @property
    def flagged(self) -> bool:
        return measures.is_wide(self.gap, self.counts.checked.total())


def of_question(named: Mapping[str, LevelCounts], question: Question) -> list[Group]:
    gaps = measures.group_gaps({name: counts.pairs for name, counts in named.items()})
    return _in_order(
        Group(name, counts, share_earned(counts, question), gaps.get(name))
        for name, counts in named.items()
    )


def of_labels(named: Mapping[str, LevelCounts]) -> list[Group]:
    overall = LevelCounts.sum(named.values()).accuracy or 0
    return _in_order(
        Group(
            name, each, _commonest(each), None if each.accuracy is None else each.accuracy - overall
        )
        for name, each in named.items()
    )


def of_exam(questions: Iterable[Sequence[Group]]) -> list[Group]:
    """Each question counts by the group's answers to it, or for the gap, its checked ones."""
    parts: dict[str, list[Group]] = defaultdict(list)
    for groups in questions:
        for group in groups:
            parts[group.name].append(group)
    return _in_order(
        Group(
            name,
            LevelCounts.sum(g.counts for g in own),
            measures.weighted_mean((float(g.typical), g.counts.rows) for g in own) or 0.0,
            measures.weighted_mean(
                (g.gap, g.counts.checked.total()) for g in own if g.gap is not None
            ),
        )
        for name, own in parts.items()
    )


def share_earned(counts: LevelCounts, question: Question) -> float:
    mean = measures.weighted_mean((mark, rows) for (mark, _), rows in counts.standing.items())
    return mean / question.max_score if mean else 0.0


def _commonest(counts: LevelCounts) -> str:
    labels: Counter[str] = Counter()
    for (label, _), rows in counts.standing.items():
        labels[label] += rows
    return labels.most_common(1)[0][0]


def _in_order(groups: Iterable[Group]) -> list[Group]:
    """The flagged first, and class 9 before class 10."""
    return sorted(
        groups, key=lambda g: (not g.flagged, re.sub(r"\d+", lambda n: n[0].zfill(20), g.name))
    )
