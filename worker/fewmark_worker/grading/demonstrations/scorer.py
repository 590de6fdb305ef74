"""The inference model: a causal language model, read only at its label tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from fewmark_worker.grading.demonstrations.packing import Tree, pack
from fewmark_worker.grading.demonstrations.template import MarkingTemplate, Tokens
from fewmark_worker.runtime.batching import in_batches, pad

# Architectures known to take order from position ids and context from the mask alone. Others
# (ALiBi, sliding windows, recurrent layers) would misread a tree, and get one prompt a row.
TREE_READERS = frozenset({"gpt2", "gpt_neox", "llama", "mistral", "phi3", "qwen2", "qwen3"})
# A larger tree shares more, but attention costs the square of its size.
_TREE_SIZE = 384


class Scorer(torch.nn.Module):
    """The markup tokens' embeddings lie outside `network`, whose own may be shared and frozen."""

    def __init__(
        self, network: Any, template: MarkingTemplate, markup: NDArray[np.float32] | None = None
    ) -> None:
        super().__init__()
        self.network = network
        brackets = torch.tensor(template.brackets, device=network.device)
        start = network.get_input_embeddings()(brackets) if markup is None else torch.tensor(markup)
        self.markup = torch.nn.Parameter(start.detach().to(network.device, torch.float32))
        self.label_ids = list(template.label_ids)
        config = network.config
        windowed = getattr(config, "sliding_window", None)
        self._reads_trees = config.model_type in TREE_READERS and not windowed
        if self._reads_trees and network.device.type == "cpu":
            network.set_attn_implementation("eager")  # Faster there than the fused kernel.

    def forward(self, prompts: Sequence[Tokens]) -> torch.Tensor:
        """For each prompt, the logits of the label tokens as its next token."""
        typical = int(np.median([len(prompt) for prompt in prompts]))
        trees = pack(prompts, max(_TREE_SIZE, 2 * typical) if self._reads_trees else 0)
        most = max(len(tree.paths) for tree in trees)
        logits = in_batches(
            [len(tree.tokens) for tree in trees],
            lambda rows: self._label_logits([trees[row] for row in rows], most),
        )
        places = {
            number: row * most + slot
            for row, tree in enumerate(trees)
            for slot, number in enumerate(tree.paths)
        }
        return logits.flatten(0, 1)[[places[number] for number in range(len(prompts))]]

    def embed(self, ids: torch.Tensor) -> torch.Tensor:
        embeddings = self.network.get_input_embeddings()
        extra = ids - embeddings.num_embeddings
        ordinary = embeddings(ids.masked_fill(extra >= 0, 0))
        markup = torch.nn.functional.embedding(extra.clamp(min=0), self.markup)
        return torch.where(extra[..., None] >= 0, markup.to(ordinary.dtype), ordinary)

    def _label_logits(self, trees: Sequence[Tree], most: int) -> torch.Tensor:
        """Shaped (tree, prompt, label), with each tree's prompts padded to `most`."""
        ids, mask = pad([tree.tokens for tree in trees], 0)
        layout = {"attention_mask": mask}
        if self._reads_trees:
            visible = torch.from_numpy(np.stack([tree.visible(ids.shape[1]) for tree in trees]))
            penalty = torch.where(visible[:, None].to(ids.device), 0.0, -torch.inf)
            layout["attention_mask"] = penalty.to(self.network.dtype)
            layout["position_ids"], _ = pad([tree.positions for tree in trees], 0)
        states = self.network.base_model(inputs_embeds=self.embed(ids), use_cache=False, **layout)
        ends, _ = pad([[path[-1] for path in tree.paths.values()] for tree in trees], 0)
        ends = torch.nn.functional.pad(ends, (0, most - ends.shape[1]))
        last = states[0].take_along_dim(ends[..., None], dim=1)
        head = self.network.get_output_embeddings()
        # Logits run to tens, where 16 bits would leave few steps between two labels.
        with torch.autocast(ids.device.type, enabled=False):
            bias = None if head.bias is None else head.bias[self.label_ids].float()
            weight = head.weight[self.label_ids].float()
            return torch.nn.functional.linear(last.float(), weight, bias)
