"""What a prompt method has learnt, and the classifier that it makes."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch

from fewmark_worker.arrays import Arrays
from fewmark_worker.classification.core.knowledge import KnowledgeBase
from fewmark_worker.classification.core.masked_lm import MaskedLM
from fewmark_worker.classification.prompting.classifier import PromptClassifier, PromptConfig
from fewmark_worker.method import Context
from fewmark_worker.runtime import adapters


@dataclass(frozen=True)
class Weights:
    """The trained arrays of the `network` and of the classifier's `head`, where they have any.

    `lora_rank` is None where the network is the pretrained one, and 0 where all of it was trained.
    """

    lora_rank: int | None = None
    network: Arrays = field(default_factory=dict)
    head: Arrays = field(default_factory=dict)

    def with_head(self, classifier: PromptClassifier) -> "Weights":
        state = classifier.state_dict().items()
        head = {n: t.cpu().numpy().copy() for n, t in state if not n.startswith("network.")}
        return replace(self, head=head)

    def classifier(self, config: PromptConfig, context: Context) -> PromptClassifier:
        """One for inference, over a warm network."""
        models, rank = context.models, self.lora_rank
        if rank is None:
            return self._over(MaskedLM.warm(models, config.lm), config, context)

        def load() -> MaskedLM:
            base = MaskedLM.warm(models, config.lm)
            network = adapters.tuned(base.network, rank, self.network)
            return MaskedLM(base.tokenizer, network, int8=models.int8)

        own = sum(array.nbytes for array in self.network.values())
        key = config.lm, self._digest, models.int8
        lm = models.warm.get(key, load, lambda lm: own + lm.copied_bytes())
        return self._over(lm, config, context)

    def to_train(
        self, config: PromptConfig, context: Context, rank: int | None
    ) -> PromptClassifier:
        """One whose network, unless `rank` is None, has fp32 weights to train."""
        lm = MaskedLM.warm(context.models, config.lm)
        if rank is not None:
            lm = MaskedLM(lm.tokenizer, adapters.trainable(lm.network, rank, context.options.seed))
        if self.lora_rank is not None:
            adapters.put_weights(lm.network, self.network)
        return self._over(lm, config, context)

    def _over(self, lm: MaskedLM, config: PromptConfig, context: Context) -> PromptClassifier:
        classifier = PromptClassifier(config, lm, KnowledgeBase.warm(context, config.knowledge))
        classifier.load_state_dict({n: torch.tensor(a) for n, a in self.head.items()}, strict=False)
        return classifier

    @cached_property
    def _digest(self) -> bytes:
        digest = hashlib.sha256()
        for _, array in sorted(self.network.items()):
            digest.update(np.ascontiguousarray(array).data)
        return digest.digest()
