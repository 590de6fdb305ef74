"""All that a version of the default method holds."""

from msgspec import Struct

from fewmark_shared.language import Language
from fewmark_shared.records import HumanLabel
from fewmark_worker.arrays import Floats
from fewmark_worker.calibration import LogisticCurve
from fewmark_worker.classification.core.neighbours import NeighbourIndex
from fewmark_worker.classification.core.novelty import Novelty
from fewmark_worker.classification.mixture.features.bag_of_words import TfIdf
from fewmark_worker.classification.mixture.features.names import NameScaler
from fewmark_worker.classification.mixture.features.space import JointSpace
from fewmark_worker.classification.mixture.features.views import View
from fewmark_worker.classification.mixture.groups import UnlistedGroups
from fewmark_worker.classification.mixture.multi.one_vs_rest import OneVsRest
from fewmark_worker.classification.mixture.single.em import Mixture
from fewmark_worker.classification.mixture.single.quick import QuickClassifier
from fewmark_worker.method import Sample

METHOD = "mixture"


class PoolState(Struct, frozen=True, kw_only=True):
    """What every version holds. `examples` are the last texts of the `index`.

    A text that fits none of the `labels` gets the `catch_all`, which is empty unless one is listed.
    `emoji_in` is the language in which emoji are spelt out.
    """

    labels: tuple[str, ...]
    examples: tuple[Sample[HumanLabel], ...]
    views: tuple[View, ...]
    label_vectors: list[Floats]
    names: NameScaler
    tf_idf: TfIdf
    space: JointSpace
    index: NeighbourIndex
    catch_all: str = ""
    emoji_in: Language | None = None
    groups: UnlistedGroups | None = None
    multi_label: bool = False


class MixtureState(PoolState, frozen=True, kw_only=True):
    """For one label a text. A version made by 0.1.0 has no `novelty`."""

    knowledge: str | None
    concepts: tuple[str, ...]
    mixture: Mixture
    novelty: Novelty | None
    quick: QuickClassifier | None
    curve: LogisticCurve
    threshold: float


class MultiLabelState(PoolState, frozen=True, kw_only=True):
    head: OneVsRest
    curve: LogisticCurve
    threshold: float
