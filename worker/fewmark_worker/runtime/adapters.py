"""Train a pretrained network in full or by LoRA, and put the trained weights back on it.

Nothing here alters the base network. An adapted network is a new tree of modules over the
base's own tensors, so any number of LoRA adapters share the memory of one warm base.
"""

import copy
from typing import Any

import torch
from numpy.typing import NDArray
from peft import LoraConfig, inject_adapter_in_model
from transformers.pytorch_utils import Conv1D

from fewmark_shared.errors import ModelError
from fewmark_shared.options import Pretrained
from fewmark_worker.arrays import Arrays
from fewmark_worker.runtime.models import Models, bytes_of


def warm_network(models: Models, kind: Any, pretrained: Pretrained) -> Any:
    """The one frozen copy of a network of a transformers class such as `AutoModelForCausalLM`."""
    pinned = models.pin(pretrained)
    return models.warm.get(
        (pinned, kind), lambda: models.network(kind, pinned).requires_grad_(False), bytes_of
    )


def trainable(base: Any, lora_rank: int, seed: int = 0) -> Any:
    """A network like `base` with fp32 weights to train: all of them at rank 0, else LoRA's."""
    if lora_rank == 0:
        return copy.deepcopy(base).float().requires_grad_(True)
    shared = {id(w): torch.nn.Parameter(w.data, requires_grad=False) for w in base.parameters()}
    network = copy.deepcopy(base, shared)
    config = LoraConfig(
        r=lora_rank,
        lora_alpha=2 * lora_rank,
        target_modules="all-linear",
        fan_in_fan_out=any(isinstance(module, Conv1D) for module in base.modules()),
    )
    torch.manual_seed(seed)
    try:
        inject_adapter_in_model(config, network)
    except ValueError as error:
        raise ModelError(
            f"LoRA does not fit a {base.config.model_type} model: use a LoRA rank of 0"
        ) from error
    for weight in _trained(network).values():
        weight.data = weight.data.float()
    return network.eval()


def weights_of(network: torch.nn.Module, prefix: str = "") -> dict[str, NDArray[Any]]:
    """Copies of the weights that training changes, each named with `prefix` in front."""
    return {
        prefix + name: weight.detach().to("cpu", torch.float32, copy=True).numpy()
        for name, weight in _trained(network).items()
    }


def put_weights(network: torch.nn.Module, arrays: Arrays, prefix: str = "") -> None:
    """The reverse of `weights_of`. Arrays of other names are left alone."""
    for name, weight in _trained(network).items():
        array = arrays.get(prefix + name)
        if array is None or array.shape != weight.shape:
            raise ModelError(f"the trained weights do not fit this network, at {name}")
        weight.data.copy_(torch.tensor(array))


def tuned(base: Any, lora_rank: int, arrays: Arrays, prefix: str = "") -> Any:
    """A network for inference, at the precision of `base`, from the arrays of `weights_of`."""
    network = trainable(base, lora_rank)
    put_weights(network, arrays, prefix)
    for weight in _trained(network).values():
        weight.data = weight.data.to(base.dtype)
    return network.requires_grad_(False)


def _trained(network: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
