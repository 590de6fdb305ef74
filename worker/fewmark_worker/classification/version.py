"""All that a version of the default method holds."""

from dataclasses import dataclass

import msgspec

from fewmark_shared.records import HumanLabel
from fewmark_worker.arrays import Floats, Integers, holds, restored, stored
from fewmark_worker.artifacts import Artifact
from fewmark_worker.classification.mixture import Mixture
from fewmark_worker.classification.names import Names
from fewmark_worker.classification.quick import Gate
from fewmark_worker.classification.space import Space
from fewmark_worker.classification.views import View
from fewmark_worker.method import Sample
from fewmark_worker.prompting.confidence import Curve
from fewmark_worker.prompting.novelty import Novelty


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """`examples` are the last texts of the pool. `gate` is None without a quick model."""

    labels: tuple[str, ...]
    views: tuple[View, ...]
    terms: tuple[str, ...]
    knowledge: str | None
    concepts: tuple[str, ...]
    examples: tuple[Sample[HumanLabel], ...]
    curve: Curve
    gate: Gate | None
    threshold: float


@dataclass(frozen=True)
class Memory:
    """The pool's points and fingerprints, each term's rarity, and the quick model's weights."""

    points: Floats
    prints: Integers
    rarity: Floats
    quick: Floats


@dataclass(frozen=True)
class Version:
    """A version made by 0.1.0 has no `novelty`."""

    settings: Settings
    names: Names
    space: Space
    mixture: Mixture
    memory: Memory
    novelty: Novelty | None

    @classmethod
    def of(cls, artifact: Artifact) -> "Version":
        arrays = artifact.arrays
        return cls(
            msgspec.json.decode(artifact.meta, type=Settings),
            restored(Names, arrays),
            restored(Space, arrays),
            restored(Mixture, arrays),
            restored(Memory, arrays),
            restored(Novelty, arrays) if holds(Novelty, arrays) else None,
        )

    def artifact(self) -> Artifact:
        parts = self.names, self.space, self.mixture, self.memory, self.novelty
        arrays = {name: array for part in parts if part for name, array in stored(part).items()}
        return Artifact(msgspec.json.encode(self.settings), arrays)
