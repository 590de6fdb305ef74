"""The paper's trained baselines: one BERT for all target questions, with every weight tuned."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from transformers import AutoModelForMaskedLM, AutoModelForSequenceClassification

from benchmarks.demonstrations.exam import Marked, Trial
from fewmark_shared.options import Pretrained
from fewmark_worker.runtime.batching import in_batches, pad
from fewmark_worker.runtime.device import fast_dtype
from fewmark_worker.runtime.training import Recipe, train

_BERT = Pretrained("google-bert/bert-base-uncased")
_LONGEST_ANSWER = 128
_LEARNING_RATE, _BATCH_SIZE = 3e-5, 8
# BERT is unstable on few samples unless it is trained until it fits them.
_STEPS, _MOST_EPOCHS = 150, 11

Tokens = list[int]


def supervised(trial: Trial) -> list[list[float]]:
    """A classifier on the [CLS] state of the pair (reference, answer)."""
    torch.manual_seed(trial.context.options.seed)
    models = trial.context.models
    network = models.network(
        AutoModelForSequenceClassification, _BERT, torch.float32, optional="classifier."
    )
    tokenizer = models.tokenizer(_BERT)

    def tokens(marked: Marked, answer: Tokens) -> Tokens:
        return [*tokenizer(marked.reference).input_ids, *answer, tokenizer.sep_token_id]

    def logits(ids: torch.Tensor, mask: torch.Tensor) -> Any:
        separators = (ids == tokenizer.sep_token_id).long()
        segments = (separators.cumsum(1) - separators).clamp(max=1)
        return network(input_ids=ids, attention_mask=mask, token_type_ids=segments).logits

    return _train_and_mark(trial, network, tokens, logits)


def nli_prompt(trial: Trial) -> list[list[float]]:
    """Entailment as a cloze, "answer? [MASK], the answer is reference". It stands in for NLIPT."""
    models = trial.context.models
    network = models.network(AutoModelForMaskedLM, _BERT, torch.float32)
    tokenizer = models.tokenizer(_BERT)
    words = tokenizer.convert_tokens_to_ids(["no", "yes"])
    cloze = tokenizer.convert_tokens_to_ids(["?", tokenizer.mask_token, ","])

    def tokens(marked: Marked, answer: Tokens) -> Tokens:
        first, *hypothesis = tokenizer(f"the answer is {marked.reference}").input_ids
        return [first, *answer, *cloze, *hypothesis]

    def logits(ids: torch.Tensor, mask: torch.Tensor) -> Any:
        states = network.bert(input_ids=ids, attention_mask=mask).last_hidden_state
        return network.cls(states[ids == tokenizer.mask_token_id])[:, words]

    return _train_and_mark(trial, network, tokens, logits)


def _train_and_mark(
    trial: Trial,
    network: Any,
    tokens: Callable[[Marked, Tokens], Tokens],
    logits: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
) -> list[list[float]]:
    tokenizer = trial.context.models.tokenizer(_BERT)

    def encode(marked: Marked, answer: str) -> Tokens:
        ids = tokenizer(answer, add_special_tokens=False).input_ids
        return tokens(marked, ids[:_LONGEST_ANSWER])

    def run(rows: Sequence[Tokens]) -> torch.Tensor:
        return logits(*pad(rows, tokenizer.pad_token_id)).float()

    def loss(batch: Sequence[tuple[Tokens, int]]) -> torch.Tensor:
        rows, labels = zip(*batch, strict=True)
        return torch.nn.functional.cross_entropy(run(rows).cpu(), torch.tensor(labels))

    @torch.inference_mode()
    def marks(marked: Marked) -> list[float]:
        rows = [encode(marked, text.text) for text in marked.test_texts]
        output = in_batches([*map(len, rows)], lambda batch: run([rows[n] for n in batch]))
        return [float(label) for label in output.argmax(dim=1)]

    examples = [
        (encode(marked, sample.text.text), int(sample.human.score))
        for marked in trial.targets
        for sample in marked.answers[: trial.samples]
    ]
    if examples:
        epochs = min(_MOST_EPOCHS, math.ceil(_STEPS * _BATCH_SIZE / len(examples)))
        recipe = Recipe(epochs, _LEARNING_RATE, _BATCH_SIZE, trial.context.options.seed)
        train(network, examples, loss, recipe, trial.context)
    network.to(fast_dtype())
    return [marks(marked) for marked in trial.targets]
