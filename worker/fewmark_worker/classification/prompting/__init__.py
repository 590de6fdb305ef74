"""Knowledge-guided prompt learning: one template-and-verbalizer core, and the methods on it."""

from fewmark_worker.artifacts import Artifact
from fewmark_worker.classification.prompting.learning import fit
from fewmark_worker.classification.prompting.model import PromptModel
from fewmark_worker.method import Context

__all__ = ["fit", "load"]


def load(artifact: Artifact, context: Context) -> PromptModel:
    return PromptModel(artifact, context)
