"""A judge on this worker: an instruction model, kept warm like any other.

Where a prompt has a list of choices, the model can write only one of those. That takes a few
tokens, and even a small model cannot ramble, but it gives no reason.
"""

from collections.abc import Generator, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM

from fewmark_shared.errors import ModelError
from fewmark_shared.judging import Prompt
from fewmark_shared.options import Pretrained
from fewmark_worker.judges.errors import JudgeError
from fewmark_worker.judges.messages import messages_of, without_thinking
from fewmark_worker.runtime.adapters import warm_network
from fewmark_worker.runtime.batching import in_batches, pad
from fewmark_worker.runtime.models import Models

_PROMPTS_A_YIELD = 64
_MOST_NEW_TOKENS = 300
_SLOT = "\ue000"
"""Stands for each message in the chat template, which alone may hold special tokens."""


class OwnModel:
    def __init__(self, models: Models, pretrained: Pretrained) -> None:
        try:
            pretrained = models.pin(pretrained)
            self._network = warm_network(models, AutoModelForCausalLM, pretrained)
            self._tokenizer = tokenizer = models.tokenizer(pretrained)
            frame = tokenizer.apply_chat_template(
                messages_of(_SLOT, _SLOT),
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
            )
        except ModelError as error:
            raise JudgeError(str(error)) from None
        except (ValueError, TemplateError):
            raise JudgeError("its model has no chat template that takes a system message") from None
        self._frame = [self._ids(piece, split_special_tokens=False) for piece in frame.split(_SLOT)]
        self._end: int = tokenizer.eos_token_id

    def ask(self, prompts: Iterable[Prompt]) -> Generator[Mapping[Prompt, str | None], None, None]:
        rest = iter(prompts)
        while some := [*islice(rest, _PROMPTS_A_YIELD)]:
            yield dict(zip(some, self._replies(some), strict=True))

    def _replies(self, prompts: Sequence[Prompt]) -> list[str]:
        before, between, after = self._frame
        asked = [
            [*before, *self._ids(p.instructions), *between, *self._ids(p.text), *after]
            for p in prompts
        ]
        choices = [[[*self._ids(choice), self._end] for choice in p.choices] for p in prompts]
        written = in_batches(
            [*map(len, asked)],
            lambda rows: self._generate([asked[r] for r in rows], [choices[r] for r in rows]),
        )
        said = self._tokenizer.batch_decode(written, skip_special_tokens=True)
        ended = (written == self._end).any(1).tolist()
        return [without_thinking(s) if whole else "" for s, whole in zip(said, ended, strict=True)]

    def _generate(
        self, asked: Sequence[list[int]], choices: Sequence[Sequence[list[int]]]
    ) -> torch.Tensor:
        """The new tokens, padded to `_MOST_NEW_TOKENS`."""
        # Generation needs its padding on the left.
        ids, mask = (each.flip(1) for each in pad([tokens[::-1] for tokens in asked], self._end))
        start, anything = ids.shape[1], list(range(len(self._tokenizer)))

        def allowed(row: int, tokens: torch.Tensor) -> list[int]:
            so_far = tokens[start:].tolist()
            begun = (c for c in choices[row] if c[: len(so_far)] == so_far and c != so_far)
            return ([c[len(so_far)] for c in begun] or [self._end]) if choices[row] else anything

        new: torch.Tensor = self._network.generate(
            ids,
            attention_mask=mask,
            do_sample=False,
            max_new_tokens=_MOST_NEW_TOKENS,
            prefix_allowed_tokens_fn=allowed if any(choices) else None,
            eos_token_id=self._end,
            pad_token_id=self._end,
        )[:, start:]
        return torch.nn.functional.pad(new, (0, _MOST_NEW_TOKENS - new.shape[1]), value=self._end)

    def _ids(self, text: str, **settings: Any) -> list[int]:
        ids: list[int] = self._tokenizer(text, add_special_tokens=False, **settings)["input_ids"]
        return ids
