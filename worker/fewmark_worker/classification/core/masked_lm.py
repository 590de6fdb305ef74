"""Ask any Hugging Face masked language model, without ever scoring its whole vocabulary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForMaskedLM

from fewmark_shared.errors import InputError, ModelError
from fewmark_shared.language import Language
from fewmark_shared.options import Pretrained
from fewmark_worker.arrays import Flags, Floats
from fewmark_worker.classification.core.templates import Piece, Prompt, PromptTemplate
from fewmark_worker.runtime import unpadded
from fewmark_worker.runtime.batching import Tokenised, in_batches, pad, read_texts
from fewmark_worker.runtime.device import device
from fewmark_worker.runtime.models import Models, bytes_of, max_tokens
from fewmark_worker.runtime.unpadded import Unpadded

DEFAULT_LMS: dict[Language, Pretrained] = {
    "en": Pretrained("FacebookAI/roberta-base"),
    "zh": Pretrained("google-bert/bert-base-chinese"),
}
_SOFT = -1


@dataclass(frozen=True)
class Cloze(Tokenised):
    """A prompt as tokens, with the places of its text, its answer and each concept asked for."""

    text: range
    answer: range
    concepts: list[range]


@dataclass(frozen=True)
class HiddenStates:
    """By prompt and token: the network's `last` states, and what its `head` makes of them.

    A token's logit is the product of a head state and that token's output embedding.
    """

    last: Tensor
    head: Tensor


class MaskedLM:
    """A masked language model with its tokenizer."""

    def __init__(self, tokenizer: Any, network: Any, *, int8: bool = False) -> None:
        self.tokenizer, self.network = tokenizer, network
        self._calibration = unpadded.calibration_ids(tokenizer) if int8 else []
        self.decoder = network.get_output_embeddings()
        if tokenizer.mask_token_id is None or len(tokenizer) > len(self.decoder.weight):
            raise ModelError("this method needs a masked language model with a linear output layer")
        self._max_tokens = max_tokens(network, always_spare=True)  # Versions stand on BERT's 510.
        self._pad_id = tokenizer.pad_token_id or 0
        frame = tokenizer("a", return_special_tokens_mask=True)
        special = frame.special_tokens_mask
        self._opening = frame.input_ids[: special.index(0)]
        self._closing = frame.input_ids[len(special) - special[::-1].index(0) :]

    @classmethod
    def warm(cls, models: Models, pretrained: Pretrained) -> "MaskedLM":
        pinned = models.pin(pretrained)

        def load() -> MaskedLM:
            network = models.network(AutoModelForMaskedLM, pinned).requires_grad_(False)
            return cls(models.tokenizer(pinned), network, int8=models.int8)

        key = pinned, cls.__name__, models.int8
        return models.warm.get(key, load, lambda lm: bytes_of(lm.network) + lm.copied_bytes())

    def copied_bytes(self) -> int:
        """What it takes besides its network, once it has been read."""
        layers = bytes_of(self.network.base_model.encoder) if unpadded.suits(self.network) else 0
        return layers // (4 if self._calibration else 1)

    def legible(self, texts: Sequence[str]) -> list[str]:
        """bert-base-chinese knows no capital letters, yet its tokenizer leaves them in."""
        knows_capitals = self.tokenizer.unk_token_id not in self._tokens(["A"])[0]
        return [text if knows_capitals else text.lower() for text in texts]

    def spell(self, words: Sequence[str]) -> list[tuple[int, ...]]:
        """The tokens of each word as it stands inside a sentence."""
        spelt = self._tokens([f" {word}" for word in self.legible(words)])
        spaces = {t for t in set().union(*spelt) if not self.tokenizer.decode([t]).strip()}
        nothing = (self.tokenizer.mask_token_id,)
        return [tuple(t for t in tokens if t not in spaces) or nothing for tokens in spelt]

    def clozes(self, prompts: Sequence[Prompt], width: int, concept_width: int = 0) -> list[Cloze]:
        """Give each answer `width` masks. What is too long is cut from the user's own pieces."""
        spaced = [list(_spaces_moved_right(prompt)) for prompt in prompts]
        distinct = list({piece.text for prompt in spaced for piece in prompt})
        tokens = dict(zip(distinct, self._tokens(distinct), strict=True))
        mask = self.tokenizer.mask_token_id
        slots = {"mask": [mask] * width, "mask_c": [mask] * concept_width, "soft": [_SOFT]}
        return [
            self._assemble(prompt, [slots.get(kind, tokens[text]) for kind, text in prompt])
            for prompt in spaced
        ]

    def read(self, clozes: Sequence[Cloze], soft: Tensor | None = None) -> HiddenStates:
        """Run one batch. `soft` holds a vector for each `[soft]` of the template."""
        sequences, heads = [cloze.ids for cloze in clozes], []

        def intercept(_decoder: torch.nn.Module, given: tuple[Tensor]) -> Tensor:
            heads.append(given[0])
            return given[0][:, :0]

        with self.decoder.register_forward_pre_hook(intercept):
            if soft is None and not torch.is_grad_enabled() and self._unpadded:
                last = self._unpadded(sequences)
                (head,) = set(self.network.children()) - {self.network.base_model}
                head(last)
            else:
                last = self._padded(sequences, soft)
        if not heads:
            raise ModelError("this masked language model does not use its own output layer")
        return HiddenStates(last, heads[0])

    def encode(
        self, texts: Sequence[str], template: PromptTemplate, masks: int
    ) -> tuple[Floats, Floats, Flags]:
        """By text: the head states at the masks, its mean last state, and if it was cut."""

        def clozes(some: list[str]) -> list[Cloze]:
            return self.clozes([template.fill(text) for text in self.legible(some)], masks)

        @torch.inference_mode()
        def run(batch: list[Cloze]) -> Tensor:
            states, places = self.read(batch), np.array([cloze.answer for cloze in batch])
            at_masks = states.head[np.arange(len(batch))[:, None], places].flatten(1)
            inside = torch.zeros(states.last.shape[:2], dtype=torch.float64)  # Or padding shows.
            for row, cloze in zip(inside, batch, strict=True):
                row[cloze.text.start : cloze.text.stop] = 1 / max(1, len(cloze.text))
            pooled = torch.einsum("bt,btd->bd", inside.to(states.last.device), states.last.double())
            return torch.cat([at_masks.float(), pooled.float()], 1)

        rows, cut = read_texts(texts, clozes, run)
        at_masks, pooled = np.hsplit(rows, [masks * self.decoder.weight.shape[1]])
        return at_masks, pooled, cut

    def states(
        self, clozes: Sequence[Cloze], soft: Tensor | None = None, *, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        """Head states laid end to end: a row for each answer, and a row for each concept."""
        masks = [[place for run in (c.answer, *c.concepts) for place in run] for c in clozes]
        widest, width = max(map(len, masks)), len(clozes[0].answer)

        def run(rows: list[int]) -> Tensor:
            places = np.array([masks[row] + [0] * (widest - len(masks[row])) for row in rows])
            head = self.read([clozes[row] for row in rows], soft).head
            return head[np.arange(len(rows))[:, None], places].float()

        with torch.set_grad_enabled(training):
            found = in_batches([len(cloze.ids) for cloze in clozes], run).to(device())
        concepts = [
            states.flatten()
            for cloze, own, row in zip(clozes, masks, found, strict=True)
            if cloze.concepts
            for states in row[width : len(own)].chunk(len(cloze.concepts))
        ]
        return found[:, :width].flatten(1), torch.stack(concepts) if concepts else found[:0, 0]

    @cached_property
    def _unpadded(self) -> Unpadded | None:
        if not unpadded.suits(self.network):
            return None
        return Unpadded(self.network, self._calibration)

    def _padded(self, sequences: Sequence[list[int]], soft: Tensor | None) -> Tensor:
        ids, attention = pad(sequences, self._pad_id)
        if soft is None:
            inputs = {"input_ids": ids}
        else:
            embedded = self.network.get_input_embeddings()(ids.clamp(min=0))
            vectors = soft.to(embedded).expand(len(ids), -1, -1)
            inputs = {"inputs_embeds": embedded.masked_scatter((ids == _SOFT)[..., None], vectors)}
        output = self.network(**inputs, attention_mask=attention, output_hidden_states=True)
        last: Tensor = output.hidden_states[-1]
        return last

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        if not texts:
            return []
        limit = self._max_tokens + 1
        found = self.tokenizer(texts, add_special_tokens=False, truncation=True, max_length=limit)
        return list(found.input_ids)

    def _assemble(self, prompt: Sequence[Piece], parts: list[list[int]]) -> Cloze:
        room = self._max_tokens - len(self._opening) - len(self._closing)
        cut = (excess := sum(map(len, parts)) - room) > 0
        users = [i for i, piece in enumerate(prompt) if piece.kind in ("x", "e", "c")]
        for i in sorted(users, key=lambda i: -len(parts[i])) if cut else ():
            kept = max(0, len(parts[i]) - excess)
            excess -= len(parts[i]) - kept
            parts[i] = parts[i][:kept]
        if excess > 0:
            raise InputError("the template is longer than the model reads")
        ids = list(self._opening)
        places: dict[str, list[range]] = {"mask_c": []}
        for piece, part in zip(prompt, parts, strict=True):
            places.setdefault(piece.kind, []).append(range(len(ids), len(ids) + len(part)))
            ids += part
        return Cloze(ids + self._closing, cut, places["x"][0], places["mask"][0], places["mask_c"])


def _spaces_moved_right(prompt: Prompt) -> Iterator[Piece]:
    """Byte-pair vocabularies join a space to the word after it, so a mask swallows it."""
    space = ""
    for kind, text in prompt:
        yield Piece(kind, space + text.rstrip())
        space = " " if text.endswith(" ") else ""
