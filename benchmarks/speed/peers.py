"""What a user would pick instead, each used as its own documentation shows."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout

import torch
from sklearn.linear_model import LogisticRegression
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from fewmark_worker.runtime.device import device

_TEMPLATE = "{}，这是一条{}新闻。"


def setfit(encoder: str, texts: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Learn from the texts whose label is filled, and label them all."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    known = [
        {"text": text, "label": label} for text, label in zip(texts, labels, strict=True) if label
    ]
    if len(names := {example["label"] for example in known}) == 1:
        return [*names] * len(texts)
    model = SetFitModel.from_pretrained(encoder)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        settings = TrainingArguments(
            output_dir=folder,
            num_iterations=20,
            batch_size=16,
            num_epochs=1,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        Trainer(model=model, args=settings, train_dataset=Dataset.from_list(known)).train()
    return [str(label) for label in model.predict(list(texts), as_numpy=True)]


def frozen(vectors: Sequence[Sequence[float]], labels: Sequence[str]) -> list[str]:
    """Logistic regression on the vectors whose label is filled.

    Under the default penalty, twenty unit vectors would teach it little but the commonest label.
    """
    known = [(vector, label) for vector, label in zip(vectors, labels, strict=True) if label]
    if len(names := {label for _, label in known}) == 1:
        return [*names] * len(labels)
    return [
        str(label)
        for label in LogisticRegression(C=100).fit(*zip(*known, strict=True)).predict(vectors)
    ]


class MaskedLoop:
    """The paper's first template in batches of 64, with the whole vocabulary at every position."""

    def __init__(self, name: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._network = AutoModelForMaskedLM.from_pretrained(name).to(device())

    @torch.inference_mode()
    def label(self, texts: Sequence[str], names: Sequence[str]) -> list[str]:
        """The names must all have the same number of tokens."""
        tokenizer, given = self._tokenizer, []
        words = torch.tensor(tokenizer(list(names), add_special_tokens=False).input_ids)
        width = words.shape[1]
        for start in range(0, len(texts), 64):
            prompts = [
                _TEMPLATE.format(t, tokenizer.mask_token * width) for t in texts[start : start + 64]
            ]
            batch = tokenizer(prompts, padding=True, return_tensors="pt").to(device())
            at_masks = self._network(**batch).logits[batch.input_ids == tokenizer.mask_token_id]
            scores = at_masks.log_softmax(-1).view(len(prompts), width, -1)
            best = scores[:, torch.arange(width), words].sum(-1).argmax(-1)
            given += [names[i] for i in best.tolist()]
        return given


class EncoderLoop:
    """The mean of the last states, in batches of 64 in the order given."""

    def __init__(self, name: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._network = AutoModel.from_pretrained(name).to(device())

    @torch.inference_mode()
    def encode(self, texts: list[str]) -> torch.Tensor:
        sums = []
        for start in range(0, len(texts), 64):
            batch = self._tokenizer(texts[start : start + 64], padding=True, return_tensors="pt")
            states = self._network(**batch.to(device())).last_hidden_state
            sums.append((states * batch.attention_mask[..., None]).sum(1).cpu())
        return torch.nn.functional.normalize(torch.cat(sums))
