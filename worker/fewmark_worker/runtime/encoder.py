"""A sentence encoder over any Hugging Face model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel

from fewmark_shared.language import Language
from fewmark_shared.options import Pretrained
from fewmark_worker.runtime import unpadded
from fewmark_worker.runtime.batching import pad, read_texts
from fewmark_worker.runtime.models import Models, bytes_of
from fewmark_worker.runtime.unpadded import Unpadded

DEFAULT_ENCODERS: dict[Language, Pretrained] = {
    "en": Pretrained("sentence-transformers/all-MiniLM-L6-v2"),
    "zh": Pretrained("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
}
_MAX_TOKENS = 512


@dataclass(frozen=True)
class Encoded:
    """A unit vector for each text, and whether the text was too long to be read whole."""

    vectors: NDArray[np.float32]
    cut: NDArray[np.bool_]


class _Tokens(NamedTuple):
    ids: list[int]
    cut: bool


class Encoder:
    def __init__(self, models: Models, pretrained: Pretrained) -> None:
        self._tokenizer = models.tokenizer(pretrained)
        self._pad_id = self._tokenizer.pad_token_id or 0
        network = models.network(AutoModel, pretrained).requires_grad_(False)
        self._bytes, self._width = bytes_of(network), network.config.hidden_size
        positions = getattr(network.config, "max_position_embeddings", _MAX_TOKENS)
        # RoBERTa and its kin spend two of their positions on padding.
        spent = 2 * hasattr(getattr(network, "embeddings", None), "padding_idx")
        self._max_tokens = min(positions - spent, _MAX_TOKENS)
        if unpadded.suits(network):
            network = Unpadded(
                network, unpadded.typical(self._tokenizer) if models.rounding else ()
            )
        self._network = network
        pooling = models.folder(pretrained) / "1_Pooling" / "config.json"
        settings = json.loads(pooling.read_text()) if pooling.exists() else {}
        self._first_token_only = bool(settings.get("pooling_mode_cls_token"))

    @classmethod
    def warm(cls, models: Models, pretrained: Pretrained) -> "Encoder":
        pinned = models.pin(pretrained)
        key = pinned, cls.__name__, models.rounding
        return models.warm.get(key, lambda: cls(models, pinned), lambda encoder: encoder._bytes)

    def encode(self, texts: Sequence[str]) -> Encoded:
        if not texts:
            return Encoded(np.zeros((0, self._width), np.float32), np.zeros(0, np.bool_))
        return Encoded(*read_texts(texts, self._tokenise, self._pool))

    def _tokenise(self, texts: list[str]) -> list[_Tokens]:
        found = self._tokenizer(texts, truncation=True, max_length=self._max_tokens).encodings
        return [_Tokens(each.ids or [0], bool(each.overflowing)) for each in found]

    @torch.inference_mode()
    def _pool(self, texts: list[_Tokens]) -> torch.Tensor:
        sequences = [text.ids for text in texts]
        if isinstance(self._network, Unpadded):
            states = self._network(sequences)
        else:
            ids, mask = pad(sequences, self._pad_id)
            states = self._network(input_ids=ids, attention_mask=mask).last_hidden_state
            states = states * mask[..., None]
        # In 64 bits, the sum is the same however much padding it takes in.
        pooled = states[:, 0] if self._first_token_only else states.sum(1, dtype=torch.float64)
        return torch.nn.functional.normalize(pooled.float(), dim=-1)
