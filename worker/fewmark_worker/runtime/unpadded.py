"""Run a frozen BERT, RoBERTa or MPNet on an x86 processor, with its texts laid end to end.

Only attention needs to know where a text ends, and it takes the texts of one length together.
So nothing is masked, and a text's states do not depend on its batch.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module
from torch.nn.functional import pad, scaled_dot_product_attention

from fewmark_worker.runtime.device import has_onednn
from fewmark_worker.runtime.linears import Int8Linear, PrepackedLinear
from fewmark_worker.runtime.models import max_tokens

_FAMILY = {
    "transformers.models.bert.modeling_bert",
    "transformers.models.mpnet.modeling_mpnet",
    "transformers.models.roberta.modeling_roberta",
    "transformers.models.xlm_roberta.modeling_xlm_roberta",
}
_CALIBRATION_TEXTS = (
    "The cat sat on the mat, because 3/4 of 12 is 9.",
    "光合作用需要阳光，因为植物把二氧化碳变成氧气。",
    "Markets fell on Monday as oil prices rose (again)",
)
_ROW_MULTIPLE = 32
"""oneDNN compiles and keeps a kernel for each number of rows, so only a few numbers are used."""


def suits(network: Any) -> bool:
    """`network` may have a head. A model with code of its own is left to run that."""
    return (
        has_onednn()
        and type(network).__module__ in _FAMILY
        and network.config.hidden_act == "gelu"
        and not getattr(network.config, "is_decoder", False)
        and not getattr(network, "_hf_peft_config_loaded", False)  # It may not be plain LoRA.
        and not any(weight.requires_grad for weight in network.parameters())
    )


def calibration_ids(tokenizer: Any) -> list[list[int]]:
    """A few fixed sentences, by which to round a network to int8."""
    return list(tokenizer(list(_CALIBRATION_TEXTS)).input_ids)


class Unpadded(Module):
    """It copies the network's linear layers, with any LoRA adapter merged, and shares the rest.

    The copies are in int8 if `calibration` has sentences.
    """

    @torch.inference_mode()
    def __init__(self, network: Any, calibration: Sequence[list[int]] = ()) -> None:
        super().__init__()
        body, config = network.base_model, network.config
        inputs = _inputs_of_layers(body, calibration)
        self._embeddings, self._heads = body.embeddings, config.num_attention_heads
        self._layers = [_Layer(layer, inputs) for layer in body.encoder.layer]
        self._bias: Tensor | None = None
        if config.model_type == "mpnet":
            longest = torch.empty(1, config.max_position_embeddings)
            self._bias = body.encoder.compute_position_bias(longest).float()

    @torch.inference_mode()
    def forward(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """The last states by text and token, zero past a text's end. Best sorted by length."""
        groups = [torch.tensor(list(alike)) for _, alike in groupby(sequences, len)]
        states = torch.cat([self._embeddings(input_ids=ids).flatten(0, 1) for ids in groups])
        tokens = len(states)
        states = pad(states, (0, 0, 0, -tokens % _ROW_MULTIPLE))
        attended = torch.zeros_like(states)

        def attend(projected: Tensor) -> Tensor:
            start, exact = 0, projected.float()  # The fp32 kernel is the faster on short texts.
            for ids in groups:
                own, length = slice(start, start := start + ids.numel()), ids.shape[1]
                split = exact[own].view(*ids.shape, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
                bias = None if self._bias is None else self._bias[..., :length, :length]
                found = scaled_dot_product_attention(split[0], split[1], split[2], bias)
                attended[own].view(*ids.shape, self._heads, -1).copy_(found.transpose(1, 2))
            return attended

        for layer in self._layers:
            states = layer(states, attend)
        lengths = torch.tensor([len(sequence) for sequence in sequences])
        inside = torch.arange(int(lengths.max())) < lengths[:, None]
        return states.new_zeros(*inside.shape, states.shape[1]).index_put_(
            (inside,), states[:tokens]
        )


class _Layer:
    def __init__(self, layer: Any, inputs: Mapping[Module, Tensor]) -> None:
        def linear(*parts: Any, activates: bool = False) -> PrepackedLinear | Int8Linear:
            weight, bias = torch.cat([*map(_weight, parts)]), torch.cat([p.bias for p in parts])
            if inputs:
                return Int8Linear(weight, bias, inputs[parts[0]], activates=activates)
            return PrepackedLinear(weight, bias, activates=activates)

        attention = layer.attention
        if own := getattr(attention, "attn", None):  # MPNet's names for the same parts.
            self._project, self._mix = linear(own.q, own.k, own.v), linear(own.o)
            self._first_norm = attention.LayerNorm
        else:
            self._project = linear(attention.self.query, attention.self.key, attention.self.value)
            self._mix, self._first_norm = linear(attention.output.dense), attention.output.LayerNorm
        self._widen = linear(layer.intermediate.dense, activates=True)
        self._narrow, self._last_norm = linear(layer.output.dense), layer.output.LayerNorm

    def __call__(self, states: Tensor, attend: Callable[[Tensor], Tensor]) -> Tensor:
        mixed = self._first_norm(self._mix(attend(self._project(states))).add_(states))
        output: Tensor = self._last_norm(self._narrow(self._widen(mixed)).add_(mixed))
        return output


def _weight(linear: Any) -> Tensor:
    weight: Tensor = linear.weight
    for adapter in getattr(linear, "active_adapters", ()):
        weight = weight + linear.get_delta_weight(adapter)
    return weight


def _inputs_of_layers(body: Any, sentences: Sequence[list[int]]) -> dict[Module, Tensor]:
    """What each linear layer is given, a row for each token."""
    given: dict[Module, list[Tensor]] = defaultdict(list)

    def note(module: Module, inputs: tuple[Tensor, ...]) -> None:
        given[module].append(inputs[0][0])

    with ExitStack() as hooks:
        for module in body.encoder.modules():
            if hasattr(module, "in_features"):
                hooks.enter_context(module.register_forward_pre_hook(note))
        for ids in sentences:
            body(input_ids=torch.tensor([ids[: max_tokens(body, always_spare=True)]]))
    return {module: torch.cat(rows) for module, rows in given.items()}
