"""A sentence encoder over any Hugging Face model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel

from fewmark_shared.language import Language
from fewmark_shared.options import Pretrained
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.runtime import unpadded
from fewmark_worker.runtime.batching import Tokenised, pad, read_texts
from fewmark_worker.runtime.models import Models, bytes_of, max_tokens
from fewmark_worker.runtime.pipeline import Pipeline
from fewmark_worker.runtime.pooling import pool
from fewmark_worker.runtime.unpadded import Unpadded

DEFAULT_ENCODERS: dict[Language, Pretrained] = {
    "en": Pretrained("sentence-transformers/all-MiniLM-L6-v2"),
    "zh": Pretrained("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
}


@dataclass(frozen=True)
class Encoded:
    """A unit vector for each text, and whether the text was too long to be read whole."""

    vectors: NDArray[np.float32]
    cut: Flags


class Encoder:
    def __init__(self, models: Models, pretrained: Pretrained) -> None:
        self._kept, self._identity = models.encodings, repr((pretrained, models.int8))
        self._tokenizer = models.tokenizer(pretrained)
        self._pad_id = self._tokenizer.pad_token_id or 0
        network = models.network(AutoModel, pretrained, optional="pooler.").requires_grad_(False)
        self._bytes, folder = bytes_of(network), models.folder(pretrained)
        self._pipeline = pipeline = Pipeline.of(pretrained, folder, network.config, self._tokenizer)
        self._max_tokens = min(max_tokens(network), pipeline.max_tokens or max_tokens(network))
        if unpadded.suits(network):
            network = Unpadded(
                network, unpadded.calibration_ids(self._tokenizer) if models.int8 else ()
            )
        self._network = network
        self._unpooled = (
            self._prompt_length() if pipeline.prompt and not pipeline.pools_prompt else 0
        )

    @classmethod
    def warm(cls, models: Models, pretrained: Pretrained) -> "Encoder":
        pinned = models.pin(pretrained)
        key = pinned, cls.__name__, models.int8
        return models.warm.get(key, lambda: cls(models, pinned), lambda encoder: encoder._bytes)

    def encode(self, texts: Sequence[str]) -> Encoded:
        if not texts:
            return Encoded(self.encode([""]).vectors[:0], np.zeros(0, np.bool_))
        return Encoded(*self._kept.get(self._identity, texts, self._read))

    def _read(self, texts: Sequence[str]) -> tuple[Floats, Flags]:
        return read_texts(texts, self._tokenise, self._pool)

    def _tokenise(self, texts: list[str]) -> list[Tokenised]:
        texts = [self._pipeline.prompt + text for text in texts]
        texts = [text.lower() for text in texts] if self._pipeline.lower_case else texts
        found = self._tokenizer(texts, truncation=True, max_length=self._max_tokens).encodings
        return [Tokenised(each.ids or [0], bool(each.overflowing)) for each in found]

    def _prompt_length(self) -> int:
        """In tokens, with those that open every text and without the one that closes it."""
        ids = self._tokenise([""])[0].ids
        return len(ids) - (ids[-1] in self._tokenizer.all_special_ids)

    @torch.inference_mode()
    def _pool(self, texts: list[Tokenised]) -> torch.Tensor:
        sequences = [text.ids for text in texts]
        ids, mask = pad(sequences, self._pad_id)
        if isinstance(self._network, Unpadded):
            states = self._network(sequences)
        else:
            states = self._network(input_ids=ids, attention_mask=mask).last_hidden_state
        # A text of no tokens keeps its prompt's last, so that there is something to pool.
        first = (mask.sum(1, keepdim=True) - 1).clamp(max=self._unpooled)
        vectors = pool(states, mask.bool() & (mask.cumsum(1) > first), self._pipeline.modes)
        for layer in self._pipeline.layers:
            vectors = layer(vectors)
        return torch.nn.functional.normalize(vectors.float(), dim=-1)
