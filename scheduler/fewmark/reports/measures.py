"""Agreement with people, and the thresholds at which exam boards flag it (ETS's RSMTool)."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from statistics import correlation, fmean, stdev
from typing import Literal

from msgspec import Struct

from fewmark_shared.agreement import qwk

LEAST_AGREEMENT = 0.70
"""For QWK and Pearson's r and, as boards have no rule for labels, for Cohen's kappa too."""
MOST_SMD = 0.15
MOST_GROUP_GAP = 0.10
FEWEST_CHECKS = 20
"""On fewer, a measure says more about chance than about the model."""

Rating = Literal["flagged", "meets", "few"]
MarkPairs = Counter[tuple[float, float]]
"""How often a person gave the first mark, and the machine the second."""


class MarkAgreement(Struct, frozen=True):
    """A measure is None where the marks do not vary enough to define it."""

    count: int
    exact: float
    qwk: float | None
    r: float | None
    smd: float | None
    """The machine's mean less the people's, in standard deviations of the people's marks."""

    @property
    def flags(self) -> list[str]:
        beyond = {
            "qwk": self.qwk is not None and _exceeds(LEAST_AGREEMENT, self.qwk),
            "r": self.r is not None and _exceeds(LEAST_AGREEMENT, self.r),
            "smd": self.smd is not None and _exceeds(abs(self.smd), MOST_SMD),
        }
        return [name for name, flagged in beyond.items() if flagged and self.count >= FEWEST_CHECKS]

    @property
    def verdict(self) -> Rating:
        return _verdict(bool(self.flags), self.count, self.qwk)


class LabelScore(Struct, frozen=True):
    """`count` texts had the label from people."""

    count: int
    precision: float | None
    recall: float | None
    f1: float


class LabelAgreement(Struct, frozen=True):
    count: int
    kappa: float | None
    by_label: Mapping[str, LabelScore]

    @property
    def macro_f1(self) -> float:
        return fmean(score.f1 for score in self.by_label.values())

    @property
    def verdict(self) -> Rating:
        low = self.kappa is not None and _exceeds(LEAST_AGREEMENT, self.kappa)
        return _verdict(low, self.count, self.kappa)


def of_marks(pairs: MarkPairs) -> MarkAgreement | None:
    if not pairs:
        return None
    human, machine = _unzipped(pairs)
    exact = sum(count for (h, m), count in pairs.items() if abs(h - m) < 1e-9) / len(human)
    human_varies, machine_varies = len(set(human)) > 1, len(set(machine)) > 1
    return MarkAgreement(
        len(human),
        exact,
        qwk(human, machine) if human_varies or exact < 1 else None,
        correlation(human, machine) if human_varies and machine_varies else None,
        (fmean(machine) - fmean(human)) / stdev(human) if human_varies else None,
    )


def _whole(label: str) -> list[str]:
    return [label]


def of_labels(
    pairs: Counter[tuple[str, str]], names_in: Callable[[str], Iterable[str]] = _whole
) -> LabelAgreement | None:
    """Kappa is on each text's whole label. The scores are for each of the names in one."""
    if not (count := pairs.total()):
        return None
    human, machine, both = _label_counts(pairs, names_in)
    by_label = {
        label: LabelScore(
            human[label],
            both[label] / machine[label] if machine[label] else None,
            both[label] / human[label] if human[label] else None,
            2 * both[label] / (human[label] + machine[label]),
        )
        for label in human | machine
    }
    human, machine, both = _label_counts(pairs, _whole)
    observed = both.total() / count
    chance = sum(human[label] * machine[label] for label in human) / count**2
    return LabelAgreement(
        count, (observed - chance) / (1 - chance) if chance < 1 else None, by_label
    )


def _label_counts(
    pairs: Counter[tuple[str, str]], names_in: Callable[[str], Iterable[str]]
) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """How often people gave each name, the machine did, and both did."""
    human, machine, both = Counter[str](), Counter[str](), Counter[str]()
    for (theirs, ours), times in pairs.items():
        given, guessed = (Counter(dict.fromkeys(names_in(each), times)) for each in (theirs, ours))
        human.update(given)
        machine.update(guessed)
        both.update(given & guessed)
    return human, machine, both


def group_gaps(groups: Mapping[str, MarkPairs]) -> dict[str, float]:
    """The difference of standardised means: how far the machine lifts a group among the others.

    Each side's marks are standardised over all the groups, so being lenient to all is no gap.
    """
    checked = {name: _unzipped(pairs) for name, pairs in groups.items() if pairs}
    sides = [[mark for both in checked.values() for mark in both[side]] for side in (0, 1)]
    if len(checked) < 2 or any(len(set(side)) < 2 for side in sides):
        return {}
    (human_mean, human_sd), (machine_mean, machine_sd) = ((fmean(s), stdev(s)) for s in sides)
    return {
        name: (fmean(machine) - machine_mean) / machine_sd - (fmean(human) - human_mean) / human_sd
        for name, (human, machine) in checked.items()
    }


def is_wide(gap: float | None, count: int) -> bool:
    return gap is not None and count >= FEWEST_CHECKS and _exceeds(abs(gap), MOST_GROUP_GAP)


def weighted_mean(values: Iterable[tuple[float, int]]) -> float | None:
    both = list(zip(*values, strict=True))
    return fmean(both[0], both[1]) if both else None


def _verdict(flagged: bool, count: int, kappa: float | None) -> Rating:
    if count < FEWEST_CHECKS or kappa is None:
        return "few"
    return "flagged" if flagged else "meets"


def _exceeds(value: float, limit: float) -> bool:
    return value > limit + 1e-9


def _unzipped(pairs: MarkPairs) -> tuple[list[float], list[float]]:
    return [human for human, _ in pairs.elements()], [machine for _, machine in pairs.elements()]
