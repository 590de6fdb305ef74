"""All that a version of the default method holds."""

from msgspec import Struct

from fewmark_shared.records import HumanLabel
from fewmark_worker.arrays import Floats
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.core.neighbours import NeighbourIndex
from fewmark_worker.classification.core.novelty import Novelty
from fewmark_worker.classification.mixture.bag_of_words import TfIdf
from fewmark_worker.classification.mixture.em import Mixture
from fewmark_worker.classification.mixture.names import NameScaler
from fewmark_worker.classification.mixture.quick import QuickClassifier
from fewmark_worker.classification.mixture.space import JointSpace
from fewmark_worker.classification.mixture.views import View
from fewmark_worker.method import Sample

METHOD = "mixture"


class MixtureState(Struct, frozen=True, kw_only=True):
    """`examples` are the last texts of the `index`. A version made by 0.1.0 has no `novelty`."""

    labels: tuple[str, ...]
    examples: tuple[Sample[HumanLabel], ...]
    views: tuple[View, ...]
    label_vectors: list[Floats]
    names: NameScaler
    tf_idf: TfIdf
    space: JointSpace
    index: NeighbourIndex
    knowledge: str | None
    concepts: tuple[str, ...]
    mixture: Mixture
    novelty: Novelty | None
    quick: QuickClassifier | None
    curve: LogisticCurve
    threshold: float
