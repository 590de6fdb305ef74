"""What a prompt method has learnt, and the classifier that it makes."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from fewmark_worker.classification.core.knowledge import KnowledgeBase
from fewmark_worker.classification.core.masked_lm import MaskedLM
from fewmark_worker.classification.prompting.classifier import PromptClassifier, PromptConfig
from fewmark_worker.method import Context
from fewmark_worker.runtime import adapters

_NETWORK = "network."


@dataclass(frozen=True)
class Weights:
    """The network's trained arrays and the classifier's own. A missing array is left as it starts.

    `lora_rank` is None where the network is the pretrained one, and 0 where all of it was trained.
    """

    lora_rank: int | None
    arrays: Mapping[str, NDArray[Any]]

    @classmethod
    def trained(cls, classifier: PromptClassifier, lora_rank: int | None) -> "Weights":
        network = adapters.weights_of(classifier.network, _NETWORK)
        return cls(lora_rank, network).with_own(classifier)

    def with_own(self, classifier: PromptClassifier) -> "Weights":
        state = classifier.state_dict()
        own = {n: t.cpu().numpy().copy() for n, t in state.items() if not n.startswith(_NETWORK)}
        return Weights(self.lora_rank, {**self.arrays, **own})

    def of_network(self) -> "Weights":
        kept = {name: array for name, array in self.arrays.items() if name.startswith(_NETWORK)}
        return Weights(self.lora_rank, kept)

    def but(self, name: str) -> "Weights":
        return Weights(self.lora_rank, {n: array for n, array in self.arrays.items() if n != name})

    def classifier(self, design: PromptConfig, context: Context) -> PromptClassifier:
        """One for inference, over a warm network."""
        models, rank = context.models, self.lora_rank
        if rank is None:
            return self._over(MaskedLM.warm(models, design.lm), design, context)

        def load() -> MaskedLM:
            base = MaskedLM.warm(models, design.lm)
            network = adapters.tuned(base.network, rank, self.arrays, _NETWORK)
            return MaskedLM(base.tokenizer, network, int8=models.int8)

        own = sum(array.nbytes for array in self.arrays.values())
        key = design.lm, self._digest, models.int8
        lm = models.warm.get(key, load, lambda lm: own + lm.copied_bytes())
        return self._over(lm, design, context)

    def to_train(
        self, design: PromptConfig, context: Context, rank: int | None
    ) -> PromptClassifier:
        """One whose network, unless `rank` is None, has fp32 weights to train."""
        lm = MaskedLM.warm(context.models, design.lm)
        if rank is not None:
            lm = MaskedLM(lm.tokenizer, adapters.trainable(lm.network, rank, context.options.seed))
        if self.lora_rank is not None:
            adapters.put_weights(lm.network, self.arrays, _NETWORK)
        return self._over(lm, design, context)

    def _over(self, lm: MaskedLM, design: PromptConfig, context: Context) -> PromptClassifier:
        classifier = PromptClassifier(design, lm, KnowledgeBase.warm(context, design.knowledge))
        own = {n: torch.tensor(a) for n, a in self.arrays.items() if not n.startswith(_NETWORK)}
        classifier.load_state_dict(own, strict=False)
        return classifier

    @cached_property
    def _digest(self) -> bytes:
        digest = hashlib.sha256()
        for _, array in sorted(self.of_network().arrays.items()):
            digest.update(np.ascontiguousarray(array).data)
        return digest.digest()
