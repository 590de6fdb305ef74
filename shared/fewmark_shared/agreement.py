"""How well the machine or a colleague agrees with people's marks, in exam boards' measures."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, pvariance

from msgspec import Struct

from fewmark_shared.records import Human, Result, Subject


class Agreement(Struct, frozen=True):
    """On `count` rows. `qwk` is the mean over questions, and None for labels."""

    count: int
    accuracy: float
    qwk: float | None

    def __str__(self) -> str:
        kappa = "" if self.qwk is None else f"QWK {self.qwk:.3f}, "
        return f"{kappa}accuracy {self.accuracy:.3f} on {self.count:,} rows"


def measure(judged: Iterable[tuple[Subject, Human, Result | Human]]) -> Agreement | None:
    right = []
    marks: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for subject, human, result in judged:
        right.append(subject.is_right(human, result))
        if subject.max_score is not None:
            marks[subject.id][0].append(float(human.value))
            marks[subject.id][1].append(float(result.value))
    if not right:
        return None
    kappa = fmean(qwk(*both) for both in marks.values()) if marks else None
    return Agreement(len(right), fmean(right), kappa)


def combined(parts: Sequence[Agreement]) -> Agreement | None:
    """What `measure` gives for several subjects, from what it gave for each."""
    if not parts:
        return None
    counts, kappas = [each.count for each in parts], [e.qwk for e in parts if e.qwk is not None]
    accuracy = fmean([each.accuracy for each in parts], counts)
    return Agreement(sum(counts), accuracy, fmean(kappas) if kappas else None)


def qwk(human: Sequence[float], machine: Sequence[float]) -> float:
    """Quadratic weighted kappa, for whole or fractional marks. One constant mark for all is 1."""
    chance = pvariance(human) + pvariance(machine) + (fmean(human) - fmean(machine)) ** 2
    observed = fmean((h - m) ** 2 for h, m in zip(human, machine, strict=True))
    return 1 - observed / chance if chance else 1.0
