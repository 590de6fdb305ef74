"""The paper's baselines without prompts: BERT under four kinds of head."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from benchmarks.datasets import by
from fewmark_shared.options import Options
from fewmark_worker.classification.core.masked_lm import DEFAULT_LMS, MaskedLM
from fewmark_worker.method import Context
from fewmark_worker.runtime.adapters import trainable
from fewmark_worker.runtime.batching import in_batches, pad
from fewmark_worker.runtime.device import device
from fewmark_worker.runtime.models import Models
from fewmark_worker.runtime.training import LORA_RANK, Recipe, train, usual_rate
from tests.support.csv_files import Record

HEADS = {
    "bert": (False, False),
    "bert-cnn": (False, True),
    "bert-rnn": (True, False),
    "bert-rcnn": (True, True),
}
"""Whether each has a recurrent layer, and whether it has a convolution after that."""

_WIDTH = 256


class Baseline(nn.Module):
    def __init__(self, encoder: nn.Module, width: int, head: str, labels: int) -> None:
        super().__init__()
        recurrent, convolution = HEADS[head]
        self.encoder, self.recurrent, self.convolution = encoder, None, None
        if recurrent:
            self.recurrent = nn.LSTM(width, _WIDTH, batch_first=True, bidirectional=True)
            width = 2 * _WIDTH
        if convolution:
            self.convolution = nn.Conv1d(width, _WIDTH, kernel_size=3, padding=1)
            width = _WIDTH
        self.output = nn.Linear(width, labels)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        pooled = states[:, 0]
        with torch.autocast(device().type, enabled=False):
            if self.recurrent:
                packed = nn.utils.rnn.pack_padded_sequence(states, mask.sum(1).cpu(), True, False)
                outputs, (ends, _) = self.recurrent(packed)
                states, _ = nn.utils.rnn.pad_packed_sequence(outputs, batch_first=True)
                pooled = torch.cat(list(ends), 1)
            if self.convolution:
                features = self.convolution((states * mask[..., None]).transpose(1, 2)).relu()
                pooled = (features * mask[:, None]).amax(2)
            scores: Tensor = self.output(pooled)
        return scores


def predict(
    head: str, examples: Sequence[Record], rows: Sequence[Record], options: Options, models: Models
) -> list[str]:
    """Fine-tune as the prompt methods do, by LoRA unless the rank is 0, and label `rows`."""
    names = sorted(by("label", [*examples, *rows]))
    lm = MaskedLM.warm(models, options.lm or DEFAULT_LMS["zh"])
    rank = LORA_RANK if options.lora_rank is None else options.lora_rank
    encoder = trainable(lm.network, rank, options.seed).base_model
    network = Baseline(encoder, encoder.config.hidden_size, head, len(names)).to(device())

    def scores(batch: Sequence[Record]) -> Tensor:
        ids = lm.tokenizer([row["text"] for row in batch], truncation=True).input_ids
        found: Tensor = network(*pad(ids, lm.tokenizer.pad_token_id))
        return found

    def loss(batch: Sequence[Record]) -> Tensor:
        truth = torch.tensor([names.index(row["label"]) for row in batch], device=device())
        return nn.functional.cross_entropy(scores(batch), truth)

    rate = options.learning_rate or usual_rate(rank)
    recipe = Recipe(options.epochs or 10, rate, batch_size=8, seed=options.seed)
    train(network, examples, loss, recipe, Context(options, models))
    with torch.no_grad():
        lengths = [len(row["text"]) for row in rows]
        found = in_batches(lengths, lambda numbers: scores([rows[n] for n in numbers]))
    return [names[best] for best in found.argmax(1)]
