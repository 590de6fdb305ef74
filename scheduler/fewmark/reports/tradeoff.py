"""How the error grows as more results are left automatic, the surest first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from msgspec import Struct

from fewmark.reports.checks import Check
from fewmark_shared.records import Result

_BANDS = 100
_FEWEST_CHECKS = 5
LIMITS = (0.01, 0.02, 0.05, 0.10)

Line = tuple[tuple[float, float], ...]
"""Points of automatic share and error."""


@dataclass(slots=True)
class Band:
    """Results of about one confidence. `doubt` is how many of them the model expects are wrong."""

    rows: int = 0
    doubt: float = 0
    unmarked: int = 0
    """The rows that no person has settled."""
    unmarked_doubt: float = 0
    checked: int = 0
    wrong: int = 0

    def add(self, other: "Band") -> None:
        self.rows += other.rows
        self.doubt += other.doubt
        self.unmarked += other.unmarked
        self.unmarked_doubt += other.unmarked_doubt
        self.checked += other.checked
        self.wrong += other.wrong


class Cost(Struct, frozen=True):
    """How many rows to review, the least sure first, for the others' error to be within `limit`.

    `measured` is None on fewer checks than could show so small an error.
    """

    limit: float
    expected: int
    measured: int | None


class TradeOff(Struct, frozen=True):
    """`share` of the results are `automatic` as the job stands."""

    expected: Line
    measured: Line
    share: float
    automatic: Band
    costs: tuple[Cost, ...]


class Bands:
    def __init__(self) -> None:
        self.by_rank: dict[tuple[bool, int], Band] = defaultdict(Band)

    def count(self, result: Result, unmarked: bool) -> None:
        band = self._band(result)
        band.rows += 1
        band.doubt += 1 - result.confidence
        if unmarked:
            band.unmarked += 1
            band.unmarked_doubt += 1 - result.confidence

    def check(self, check: Check, right: bool) -> None:
        # An automatic result is corrected for being wrong, which says nothing of how many are.
        if check.result.review or check.source != "reviewed":
            band = self._band(check.result)
            band.checked += 1
            band.wrong += not right

    def _band(self, result: Result) -> Band:
        return self.by_rank[result.review, -round(result.confidence * _BANDS)]


def trade_off(of: Iterable[Bands]) -> TradeOff:
    """Results to review come last, whatever their confidence.

    People check those far more often than automatic ones, so the error of each kind is measured
    apart, and weighed by its share of the job.
    """
    ranked: dict[tuple[bool, int], Band] = defaultdict(Band)
    for bands in of:
        for rank, band in bands.by_rank.items():
            ranked[rank].add(band)
    automatic, to_review = Band(), Band()
    cuts: list[list[Band]] = []
    for (review, _), band in sorted(ranked.items()):
        (to_review if review else automatic).add(band)
        if kinds := [replace(kind) for kind in (automatic, to_review) if kind.rows]:
            cuts.append(kinds)
    total = automatic.rows + to_review.rows
    expected, measured = {}, {}
    for kinds in cuts:
        rows = sum(kind.rows for kind in kinds)
        expected[rows / total] = sum(kind.doubt for kind in kinds) / rows
        if _checked(kinds):
            measured[rows / total] = sum(k.rows * k.wrong / k.checked for k in kinds) / rows
    share = automatic.rows / total if total else 0
    costs = tuple(_cost(limit, cuts, automatic.unmarked + to_review.unmarked) for limit in LIMITS)
    return TradeOff(tuple(expected.items()), tuple(measured.items()), share, automatic, costs)


def _cost(limit: float, cuts: Sequence[Sequence[Band]], unmarked: int) -> Cost:
    """A cut holds the results that are left to the machine: the automatic, then those to review."""
    expected, enough = 0, round(1 / limit)
    within: list[tuple[int, int]] = []
    for kinds in cuts:
        left = sum(kind.unmarked for kind in kinds)
        allowed = limit * left + 1e-9
        if sum(kind.unmarked_doubt for kind in kinds) <= allowed:
            expected = left
        if _checked(kinds) and sum(k.unmarked * k.wrong / k.checked for k in kinds) <= allowed:
            within.append((left, sum(kind.checked for kind in kinds)))
    all_checks = sum(kind.checked for kind in cuts[-1]) if _checked(cuts[-1]) else 0
    left, checks = within[-1] if within else (0, all_checks)
    return Cost(limit, unmarked - expected, unmarked - left if checks >= enough else None)


def _checked(kinds: Sequence[Band]) -> bool:
    return kinds[0].checked >= _FEWEST_CHECKS and kinds[-1].checked > 0
