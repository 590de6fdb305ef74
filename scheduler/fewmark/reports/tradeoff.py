"""How the error grows as more results are left automatic, the surest first."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct

from fewmark.reports.checks import Check
from fewmark_shared.records import Result

_BANDS = 100
_FEWEST_CHECKS = 5

Line = tuple[tuple[float, float], ...]
"""Points of automatic share and error."""


@dataclass(slots=True)
class Band:
    """Results of about one confidence. `doubt` is how many of them the model expects are wrong."""

    rows: int = 0
    doubt: float = 0
    checked: int = 0
    wrong: int = 0

    def add(self, other: "Band") -> None:
        self.rows += other.rows
        self.doubt += other.doubt
        self.checked += other.checked
        self.wrong += other.wrong


class TradeOff(Struct, frozen=True):
    """`share` of the results are `automatic` as the job stands."""

    expected: Line
    measured: Line
    share: float
    automatic: Band


class Bands:
    def __init__(self) -> None:
        self.by_rank: dict[tuple[bool, int], Band] = defaultdict(Band)

    def count(self, result: Result) -> None:
        band = self._band(result)
        band.rows += 1
        band.doubt += 1 - result.confidence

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
    total = sum(band.rows for band in ranked.values())
    automatic, to_review = Band(), Band()
    expected, measured = {}, {}
    for (review, _), band in sorted(ranked.items()):
        (to_review if review else automatic).add(band)
        if not (kinds := [kind for kind in (automatic, to_review) if kind.rows]):
            continue
        rows = sum(kind.rows for kind in kinds)
        expected[rows / total] = sum(kind.doubt for kind in kinds) / rows
        if kinds[0].checked >= _FEWEST_CHECKS and kinds[-1].checked:
            measured[rows / total] = sum(k.rows * k.wrong / k.checked for k in kinds) / rows
    share = automatic.rows / total if total else 0
    return TradeOff(tuple(expected.items()), tuple(measured.items()), share, automatic)
