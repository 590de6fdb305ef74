"""Names for kinds of array, and how records of arrays go in and out of an artifact."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Arrays = Mapping[str, NDArray[Any]]
T = TypeVar("T")


def stored(record: Any) -> dict[str, NDArray[Any]]:
    """The fields of a dataclass of arrays, each named after its class."""
    prefix = type(record).__name__
    return {
        f"{prefix}.{field.name}": np.ascontiguousarray(getattr(record, field.name))
        for field in fields(record)
    }


def restored(kind: type[T], arrays: Arrays) -> T:
    prefix = f"{kind.__name__}."
    return kind(**{n.removeprefix(prefix): a for n, a in arrays.items() if n.startswith(prefix)})


def holds(kind: type, arrays: Arrays) -> bool:
    return any(name.startswith(f"{kind.__name__}.") for name in arrays)
