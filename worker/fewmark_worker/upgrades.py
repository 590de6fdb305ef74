"""Bring the artifacts of earlier releases up to today's format, as they are read.

Format 1 is that of release 0.1.0, which stored no number. A step takes a method's JSON and its
arrays, to which it may add, and returns the state as `artifacts.pack` would now write it.
"""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Json = dict[str, Any]
NamedArrays = dict[str, NDArray[Any]]

FROM_FORMAT_1: dict[str, Callable[[Json, NamedArrays], Json]] = {}
