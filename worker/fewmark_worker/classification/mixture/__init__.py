"""The default way to classify: prompts, encoders, words, knowledge, examples and the batch."""

from fewmark_worker.artifacts import Artifact, unpack
from fewmark_worker.classification.mixture.learning import fit
from fewmark_worker.classification.mixture.model import MixtureModel
from fewmark_worker.classification.mixture.state import METHOD, MixtureState
from fewmark_worker.method import Context

__all__ = ["fit", "load"]


def load(artifact: Artifact, context: Context) -> MixtureModel:
    return MixtureModel(unpack(METHOD, artifact, MixtureState), context)
