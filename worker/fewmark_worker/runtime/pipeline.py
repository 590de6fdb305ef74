"""What an encoder's files say to do before and after its network.

The files are those that sentence-transformers writes. What fewmark cannot do, it refuses.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load
from torch import Tensor, nn

from fewmark_shared.errors import ModelError
from fewmark_shared.options import Pretrained
from fewmark_worker.runtime.device import device
from fewmark_worker.runtime.pooling import MODES

_MODE_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
"""How files before sentence-transformers 5.4 name the modes, in the order of their vectors."""
_E5 = re.compile(r"(?<![a-z\d])e5[-_](small|base|large)(?!.*instruct)", re.IGNORECASE)
"""These models were trained with a prefix, which only their model cards give."""
E5_PREFIX = "query: "

Layer = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Pipeline:
    """`prompt` goes before each text, and `layers` after the pooling."""

    modes: tuple[str, ...]
    layers: tuple[Layer, ...] = ()
    prompt: str = ""
    pools_prompt: bool = True
    lower_case: bool = False
    max_tokens: int | None = None

    @classmethod
    def of(cls, pretrained: Pretrained, folder: Path, config: Any, tokenizer: Any) -> "Pipeline":
        """`config` is the network's."""
        try:
            if pretrained.whole_pipeline:
                return _described(pretrained.name, folder, config, tokenizer)
            first = _optional(folder / "1_Pooling" / "config.json").get("pooling_mode_cls_token")
            return cls(("cls" if first else "mean",))
        except FileNotFoundError as error:
            missing = Path(error.filename).relative_to(folder)
            raise ModelError(f"the encoder {pretrained.name} lacks its file {missing}") from error
        except (ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
            cause = f"its files lack {error}" if isinstance(error, KeyError) else error
            raise ModelError(f"cannot use the encoder {pretrained.name}: {cause}") from error


def _described(name: str, folder: Path, config: Any, tokenizer: Any) -> Pipeline:
    model = _optional(folder / "config_sentence_transformers.json")
    network = _optional(folder / "sentence_bert_config.json")
    if network.get("processing_kwargs") or "message" in network.get("modality_config", ()):
        raise ValueError("it needs a chat template or processor settings, which fewmark lacks")
    pooling, layers = _modules(folder, config)
    if width := model.get("truncate_dim"):
        layers.append(lambda vectors: vectors[:, :width])
    if default := model.get("default_prompt_name"):
        prompt = model["prompts"][default]
    else:
        prompt = E5_PREFIX if _E5.search(name) else ""
    return Pipeline(
        _modes(pooling),
        tuple(layers),
        prompt,
        pooling.get("include_prompt", True),
        network.get("do_lower_case", False),
        network.get("max_seq_length") or tokenizer.model_max_length,
    )


def _modules(folder: Path, config: Any) -> tuple[dict[str, Any], list[Layer]]:
    """The pooling's settings, and the layers after it."""
    if not (folder / "modules.json").exists():
        architecture = (config.architectures or [""])[0]
        causal = architecture.endswith("ForCausalLM") and getattr(config, "is_causal", True)
        usual = {"pooling_mode": "lasttoken" if causal else "mean"}
        return _optional(folder / "1_Pooling" / "config.json") or usual, []
    modules = json.loads((folder / "modules.json").read_bytes())
    kinds = [re.sub(r"^sentence_transformers\..*\.", "", module["type"]) for module in modules]
    paths = [folder / module["path"] for module in modules]
    if kinds[:2] != ["Transformer", "Pooling"] or not set(kinds[2:]) <= _LAYERS.keys():
        raise ValueError(
            f"its modules are {', '.join(kinds)}, and fewmark runs Transformer, Pooling, "
            f"then any of {', '.join(_LAYERS)}"
        )
    if paths[0] != folder or any(Path(module["path"]).parts[1:] for module in modules):
        raise ValueError("its network must lie in its top folder, and its modules just below")
    layers = [_LAYERS[kind](path) for kind, path in zip(kinds[2:], paths[2:], strict=True)]
    return json.loads((paths[1] / "config.json").read_bytes()), layers


def _modes(pooling: dict[str, Any]) -> tuple[str, ...]:
    flagged = [mode for flag, mode in _MODE_FLAGS.items() if pooling.get(flag)]
    named = pooling.get("pooling_mode") or flagged or "mean"
    modes = (named,) if isinstance(named, str) else tuple(named)
    if unknown := set(modes) - MODES.keys():
        raise ValueError(f"its pooling mode {min(unknown)} is none of {', '.join(MODES)}")
    return modes


class _Dense(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_bytes())
        for side in ("module_input_name", "module_output_name"):
            if config.get(side) not in (None, "sentence_embedding"):
                raise ValueError(f"{folder.name} works on {config[side]}, not on a text's vector")
        widths = config["in_features"], config["out_features"]
        self.linear = nn.Linear(*widths, bias=config.get("bias", True))
        self.activation = _activation(config.get("activation_function", "torch.nn.Tanh"))
        self.residual: nn.Module | None = None
        if config.get("use_residual"):
            same = widths[0] == widths[1]
            self.residual = nn.Identity() if same else nn.Linear(*widths, bias=False)
        self.load_state_dict(load((folder / "model.safetensors").read_bytes()))
        self.to(device(), torch.float64).eval()

    def forward(self, vectors: Tensor) -> Tensor:
        """In 64 bits, a text's vector owes nothing to its batch."""
        output: Tensor = self.activation(self.linear(vectors.double()))
        return output + self.residual(vectors.double()) if self.residual else output


def _activation(path: str) -> nn.Module:
    """Only torch's own are taken, since importing any other would run the model's code."""
    name = path.rpartition(".")[2]
    if not path.startswith("torch.") or name not in ("Identity", *nn.modules.activation.__all__):
        raise ValueError(f"its activation {path} is not one of torch's")
    activation: nn.Module = getattr(nn, name)()
    return activation


_LAYERS: dict[str, Callable[[Path], Layer]] = {
    "Dense": _Dense,
    "Normalize": lambda _: nn.functional.normalize,
    "Dropout": lambda _: nn.Identity(),
}


def _optional(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
