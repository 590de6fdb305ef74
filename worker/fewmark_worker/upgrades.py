"""Bring the artifacts of earlier releases up to today's format, as they are read.

Format 1 is that of release 0.1.0, which stored no number. A step takes a method's JSON and its
arrays, to which it may add, and returns the state as `artifacts.pack` would now write it.
"""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Json = dict[str, Any]
NamedArrays = dict[str, NDArray[Any]]


def _gaussian(state: Json, arrays: NamedArrays) -> Json:
    processes = state["processes"] = state.pop("study")
    if processes:
        _rename(processes, meaning="semantic", cohorts="distributions", taught="weight_evidence")
        _rename(processes["profile"], census="frequencies")
        for point in processes["profile"]["points"]:
            _rename(point, telling="discrimination")
        for posterior in (*processes["cheap"], *processes["full"]):
            _rename(posterior, blur="smoothing")
    return state


def _demonstrations(state: Json, arrays: NamedArrays) -> Json:
    return state | {"arrays": {name: name for name in arrays}}


def _rename(record: Json, **names: str) -> None:
    for old, new in names.items():
        record[new] = record.pop(old)


FROM_FORMAT_1: dict[str, Callable[[Json, NamedArrays], Json]] = {
    "gaussian": _gaussian,
    "demonstrations": _demonstrations,
}
