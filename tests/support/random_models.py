"""Real models with random weights, built in a folder with no download. By default they are tiny."""

import json
import string
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, pre_tokenizers
from tokenizers.models import BPE
from tokenizers.trainers import BpeTrainer
from transformers import (
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    BertConfig,
    BertTokenizer,
    LlamaConfig,
    PreTrainedConfig,
    PreTrainedTokenizerFast,
)

from fewmark_shared.options import Pretrained

_WORDS = "Reference Answer Question Right: yes no partly the is a of and because 是 否 半 答案"
COMMON_HAN = "".join(
    bytes([row, cell]).decode("gb2312", "ignore")
    for row in range(0xB0, 0xD8)
    for cell in range(0xA1, 0xFF)
)
"""The 3,755 characters of the first level of GB 2312."""
TINY = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.1,
}


def causal_lm(
    folder: Path, config: PreTrainedConfig | None = None, vocabulary: int = 0
) -> Pretrained:
    """A Llama, or the architecture of `config`, with a byte-level tokenizer that reads any text."""
    tokenizer = Tokenizer(BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = BpeTrainer(
        vocab_size=384,
        special_tokens=["<|endoftext|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([_WORDS, *_WORDS.split()], trainer)
    wrapped = PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<|endoftext|>")
    config = config or LlamaConfig(**TINY)
    config.update({"vocab_size": vocabulary or len(wrapped), "bos_token_id": 0, "eos_token_id": 0})
    torch.manual_seed(0)
    return _save(folder, AutoModelForCausalLM.from_config(config), wrapped)


def masked_lm(
    folder: Path, config: PreTrainedConfig | None = None, vocabulary: int = 0
) -> Pretrained:
    """A BERT, or the architecture of `config`, that knows ASCII and Chinese. It also encodes."""
    letters = string.ascii_lowercase + string.digits
    tokens = [
        *("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
        *letters,
        *(f"##{letter}" for letter in letters),
        *string.punctuation,
        *"，。、：；！？（）《》【】“”×÷",
        *COMMON_HAN,
    ]
    tokenizer = BertTokenizer(vocab={token: index for index, token in enumerate(tokens)})
    config = config or BertConfig(**TINY)
    config.update({"vocab_size": vocabulary or len(tokens)})
    torch.manual_seed(0)
    return _save(folder, AutoModelForMaskedLM.from_config(config), tokenizer)


def add_modules(folder: Path, pooling: dict[str, Any], *later: str) -> dict[str, torch.Tensor]:
    """Add sentence-transformers' files to a tiny model. Returns the weights of each `Dense`."""
    kinds, width = ["Transformer", "Pooling", *later], TINY["hidden_size"]
    paths = ["", *(f"{number}_{kind}" for number, kind in enumerate(kinds) if number)]
    weights = {"linear.weight": torch.randn(8, int(width)), "linear.bias": torch.randn(8)}
    configs = {"Pooling": pooling, "Dense": {"in_features": width, "out_features": 8}}
    modules = []
    for kind, path in zip(kinds, paths, strict=True):
        modules.append({"path": path, "type": f"sentence_transformers.models.{kind}"})
        if kind in configs:
            (folder / path).mkdir()
            (folder / path / "config.json").write_text(json.dumps(configs[kind]))
        if kind == "Dense":
            save_file(weights, folder / path / "model.safetensors")
    (folder / "modules.json").write_text(json.dumps(modules))
    return weights


def _save(folder: Path, network: Any, tokenizer: Any) -> Pretrained:
    """Returns the name by which a default `Models()` loads the folder."""
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Pretrained(name=str(folder), files=(("config.json", ""),))
