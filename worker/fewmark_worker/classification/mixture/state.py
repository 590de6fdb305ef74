"""All that a version of the default method holds."""

from dataclasses import dataclass

import msgspec

from fewmark_shared.records import HumanLabel
from fewmark_worker.arrays import Floats, Integers, holds, restored, stored
from fewmark_worker.artifacts import Artifact
from fewmark_worker.classification.core.novelty import Novelty
from fewmark_worker.classification.core.scores import LogisticCurve
from fewmark_worker.classification.mixture.em import Mixture
from fewmark_worker.classification.mixture.names import Names
from fewmark_worker.classification.mixture.quick import Gate
from fewmark_worker.classification.mixture.space import Space
from fewmark_worker.classification.mixture.views import View
from fewmark_worker.method import Sample


class MixtureConfig(msgspec.Struct, frozen=True, kw_only=True):
    """`examples` are the last texts of the pool. `gate` is None without a quick model."""

    labels: tuple[str, ...]
    views: tuple[View, ...]
    terms: tuple[str, ...]
    knowledge: str | None
    concepts: tuple[str, ...]
    examples: tuple[Sample[HumanLabel], ...]
    curve: LogisticCurve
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
class MixtureState:
    """A version made by 0.1.0 has no `novelty`."""

    config: MixtureConfig
    names: Names
    space: Space
    mixture: Mixture
    memory: Memory
    novelty: Novelty | None

    @classmethod
    def of(cls, artifact: Artifact) -> "MixtureState":
        arrays = artifact.arrays
        return cls(
            msgspec.json.decode(artifact.meta, type=MixtureConfig),
            restored(Names, arrays),
            restored(Space, arrays),
            restored(Mixture, arrays),
            restored(Memory, arrays),
            restored(Novelty, arrays) if holds(Novelty, arrays) else None,
        )

    def artifact(self) -> Artifact:
        parts = self.names, self.space, self.mixture, self.memory, self.novelty
        arrays = {name: array for part in parts if part for name, array in stored(part).items()}
        return Artifact(msgspec.json.encode(self.config), arrays)
