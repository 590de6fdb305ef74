"""The default way to classify: prompts, encoders, words, knowledge, examples and the batch."""

from fewmark_worker.artifacts import Artifact
from fewmark_worker.classification.learning import fit
from fewmark_worker.classification.model import Classifier
from fewmark_worker.classification.version import Version
from fewmark_worker.method import Context

__all__ = ["fit", "load"]


def load(artifact: Artifact, context: Context) -> Classifier:
    return Classifier(Version.of(artifact), context)
