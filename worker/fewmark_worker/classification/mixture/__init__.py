"""The default way to classify: prompts, encoders, words, knowledge, examples and the batch."""

from fewmark_worker.classification.mixture.asking import fit, screen
from fewmark_worker.classification.mixture.learning import load

__all__ = ["fit", "load", "screen"]
