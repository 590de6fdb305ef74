"""How what a fit learnt is stored: JSON with a format number, and arrays, in one safetensors file.

Field names are stored, and class names are not. To rename a stored field, raise `FORMAT` and add
the step to `upgrades.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from fewmark_shared.errors import ModelError
from fewmark_worker.arrays import Arrays
from fewmark_worker.upgrades import FROM_FORMAT_1

FORMAT = 2
_META = "__meta__"
T = TypeVar("T")


@dataclass(frozen=True)
class Artifact:
    meta: bytes
    arrays: Arrays = field(default_factory=dict)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Artifact":
        arrays = safetensors.numpy.load(data)
        return cls(arrays.pop(_META).tobytes(), arrays)

    def to_bytes(self) -> bytes:
        # safetensors writes an array's buffer as it lies, which is wrong for a strided view.
        arrays = {name: np.require(array, requirements="C") for name, array in self.arrays.items()}
        return safetensors.numpy.save(arrays | {_META: np.frombuffer(self.meta, np.uint8)})


class Checkpoints(Protocol):
    """A place that outlives the worker, so that a long fit can resume."""

    def latest(self) -> Artifact | None: ...

    def save(self, checkpoint: Artifact) -> None: ...

    def offer(self, checkpoint: Callable[[], Artifact]) -> None:
        """If another job is waiting for this worker, save and raise. The fit then starts again."""


def pack(method: str, state: object) -> Artifact:
    """`state` is any Struct or dataclass. In the JSON, each array's place holds its name."""
    arrays: dict[str, NDArray[Any]] = {}

    def set_aside(array: NDArray[Any]) -> str:
        name = str(len(arrays))
        arrays[name] = np.require(array, requirements="C")
        return name

    stored = {"format": FORMAT, "method": method, "state": state}
    return Artifact(msgspec.json.encode(stored, enc_hook=set_aside, order="deterministic"), arrays)


def unpack(method: str, artifact: Artifact, kind: type[T]) -> T:
    """The state that `pack` was given, by this release or an earlier one."""
    arrays = dict(artifact.arrays)
    refusal = ModelError(f"this version was not made by the {method} method, or is damaged")
    try:
        stored = msgspec.json.decode(artifact.meta, type=dict[str, Any])
        if "format" not in stored:
            state = FROM_FORMAT_1[method](stored, arrays)
        elif stored["format"] > FORMAT:
            raise ModelError("this version was made by a later release of fewmark")
        elif stored["method"] == method:
            state = stored["state"]
        else:
            raise refusal
        return msgspec.convert(state, kind, dec_hook=lambda _, name: arrays[name])
    except (msgspec.DecodeError, KeyError) as error:
        raise refusal from error
