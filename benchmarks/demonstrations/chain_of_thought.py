"""The paper's untrained baseline: the same language model reasons, then gives its verdict."""

from itertools import chain, zip_longest
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from benchmarks.demonstrations.exam import Marked, Trial
from fewmark_worker.grading.demonstrations.tuning import DEFAULT_LM
from fewmark_worker.runtime.adapters import warm_network

_THOUGHT_TOKENS = 40
_BATCH_SIZE = 30
_WORDS = {0.0: "no", 1.0: "yes"}
_ANSWER = "\0"
_VERDICT = "\nSo is the student's answer correct, yes or no? The answer is"


def chain_of_thought(trial: Trial) -> list[list[float]]:
    """Kojima and others' two prompts. `trial.samples` is the number of demonstrations."""
    network = warm_network(trial.context.models, AutoModelForCausalLM, DEFAULT_LM)
    tokenizer = trial.context.models.tokenizer(DEFAULT_LM)
    tokenizer.split_special_tokens, tokenizer.padding_side = False, "left"
    marks = []
    for marked in trial.targets:
        chat = [{"role": "user", "content": _request(marked, trial.samples)}]
        prompt = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        start, end = f"{prompt}Let's think step by step.".split(_ANSWER)
        answers = sorted({text.text for text in marked.test_texts}, key=lambda a: (len(a), a))
        verdicts: dict[str, float] = {}
        for first in range(0, len(answers), _BATCH_SIZE):
            batch = answers[first : first + _BATCH_SIZE]
            endings = [f" {answer}{end}" for answer in batch]
            verdicts.update(zip(batch, _verdicts(network, tokenizer, start, endings), strict=True))
        marks.append([verdicts[text.text] for text in marked.test_texts])
    return marks


def _request(marked: Marked, count: int) -> str:
    """The demonstrations are the question's own samples, right and wrong in turn."""
    groups = ([s for s in marked.answers if s.human.score == mark] for mark in (1, 0))
    shown = "".join(
        f"Student's answer: {sample.text.text}\nCorrect: {_WORDS[sample.human.score]}\n\n"
        for sample in [*filter(None, chain(*zip_longest(*groups)))][:count]
    )
    return (
        f"Question: {marked.question.text}\nReference answer: {marked.reference}\n\n"
        f"{shown}Student's answer:{_ANSWER}\nIs this student's answer correct?"
    )


@torch.inference_mode()
def _verdicts(network: Any, tokenizer: Any, start: str, endings: list[str]) -> list[float]:
    """Greedy decoding. A row that ends its thought early is padded until the verdict's prompt."""

    def encode(texts: list[str]) -> Any:
        return tokenizer(texts, padding=True, return_tensors="pt").to(network.device)

    shared, own, verdict = encode([start]), encode(endings), encode([_VERDICT] * len(endings))
    cache = network(input_ids=shared.input_ids, use_cache=True, logits_to_keep=1).cache
    cache.batch_repeat_interleave(len(endings))
    mask = shared.attention_mask.expand(len(endings), -1)

    def feed(ids: torch.Tensor, real: torch.Tensor) -> Any:
        nonlocal mask
        mask = torch.cat([mask, real.long()], dim=1)
        positions = (mask.cumsum(1) - 1)[:, -ids.shape[1] :]
        settings = {"attention_mask": mask, "position_ids": positions, "logits_to_keep": 1}
        return network(input_ids=ids, cache=cache, **settings).logits[:, -1]

    logits = feed(own.input_ids, own.attention_mask)
    thinking = torch.ones_like(mask[:, :1], dtype=torch.bool)
    for _ in range(_THOUGHT_TOKENS):
        tokens = logits.argmax(dim=1, keepdim=True)
        thinking &= tokens != tokenizer.eos_token_id
        logits = feed(tokens, thinking)
    no, yes = tokenizer(" no yes").input_ids
    logits = feed(verdict.input_ids, verdict.attention_mask)
    return [float(right) for right in logits[:, yes] > logits[:, no]]
