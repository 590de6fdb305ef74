"""Time fewmark's own BERT against transformers and onnxruntime, by CPU time on one thread.

python -m benchmarks.runtimes MODEL TEXTS.csv [TEXTS.csv ...] [--column text] [--rows 200]
"""

import argparse
import csv
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModel

from fewmark_shared.options import Pretrained
from fewmark_worker.runtime import unpadded
from fewmark_worker.runtime.batching import in_batches, pad
from fewmark_worker.runtime.models import Models
from fewmark_worker.runtime.pooling import pool

Sequences = list[list[int]]
Runtime = Callable[[Sequences], torch.Tensor]
"""From token ids to the last states, by text and token."""

ROUNDS = 3
CHECKED_ALONE = 8


class LastStates(torch.nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> Any:
        return self.network(input_ids=ids, attention_mask=mask).last_hidden_state


def runtimes(network: Any, tokenizer: Any, folder: Path) -> Iterator[tuple[str, Runtime]]:
    """The first is the reference. Each is made ready only when it is asked for."""
    plain, padded = LastStates(network).eval(), partial(pad, pad_id=tokenizer.pad_token_id)
    yield "transformers fp32", lambda sequences: plain(*padded(sequences))
    yield "fewmark fp32", unpadded.Unpadded(network)
    yield "fewmark int8", unpadded.Unpadded(network, unpadded.calibration_ids(tokenizer))

    def session(path: Path) -> Runtime:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        run = onnxruntime.InferenceSession(path, options).run

        def states(sequences: Sequences) -> torch.Tensor:
            ids, mask = padded(sequences)
            return torch.from_numpy(run(None, {"ids": ids.numpy(), "mask": mask.numpy()})[0])

        return states

    exact, rounded, config = folder / "fp32.onnx", folder / "int8.onnx", network.config
    axes = {name: {0: "text", 1: "token"} for name in ("ids", "mask")}
    example = padded(unpadded.calibration_ids(tokenizer))
    torch.onnx.export(plain, example, exact, input_names=[*axes], dynamic_axes=axes, dynamo=False)
    fused = optimize_model(
        str(exact), "bert", config.num_attention_heads, config.hidden_size, opt_level=0
    )
    fused.save_model_to_file(str(exact))
    yield "onnxruntime fp32", session(exact)
    yield "onnxruntime fp32, singly", partial(singly, session(exact))
    quantize_dynamic(
        exact, rounded, per_channel=True, reduce_range=True, extra_options={"DefaultTensorType": 1}
    )
    yield "onnxruntime int8", session(rounded)
    yield "onnxruntime int8, singly", partial(singly, session(rounded))


def singly(runtime: Runtime, sequences: Sequences) -> torch.Tensor:
    """One text at a time, so that neither padding nor a batch's extremes count."""
    return torch.nn.utils.rnn.pad_sequence([runtime([ids])[0] for ids in sequences], True)


@torch.inference_mode()
def vectors(runtime: Runtime, sequences: Sequences) -> torch.Tensor:
    def run(rows: list[int]) -> torch.Tensor:
        batch = [sequences[row] for row in rows]
        return pool(runtime(batch), pad(batch, 0)[1].bool(), ["mean"])

    return torch.nn.functional.normalize(in_batches(list(map(len, sequences)), run))


def compare(ready: dict[str, Runtime], sequences: Sequences) -> None:
    seconds, found = dict.fromkeys(ready, float("inf")), {}
    for _ in range(ROUNDS):
        for name, runtime in ready.items():
            start = time.process_time()
            found[name] = vectors(runtime, sequences)
            seconds[name] = min(seconds[name], time.process_time() - start)
    reference = next(iter(found.values()))
    for name, runtime in ready.items():
        alone = torch.cat([vectors(runtime, [ids]) for ids in sequences[:CHECKED_ALONE]])
        print(
            f"  {name:25} {len(sequences) / seconds[name]:7.1f} texts/s, "
            f"moved by its batch {(alone - found[name][:CHECKED_ALONE]).abs().max():.0e}, "
            f"least cosine to fp32 {(found[name] * reference).sum(1).min():.4f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Pretrained)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--column", default="text")
    parser.add_argument("--rows", type=int, default=200)
    arguments, models = parser.parse_args(), Models()
    torch.set_num_threads(1)
    tokenizer = models.tokenizer(arguments.model)
    network = models.network(AutoModel, arguments.model, torch.float32, "pooler.")
    ready, start = {}, time.process_time()
    with TemporaryDirectory() as folder:
        for name, runtime in runtimes(network.requires_grad_(False), tokenizer, Path(folder)):
            print(f"{name} is ready after {time.process_time() - start:.1f} s more")
            ready[name], start = runtime, time.process_time()
    for path in arguments.files:
        with path.open(encoding="utf-8-sig") as file:
            texts = [row[arguments.column] for row in csv.DictReader(file)]
        sample = random.Random(0).sample(texts, arguments.rows)
        sequences = tokenizer(sample, truncation=True).input_ids
        print(f"{path}: {sum(map(len, sequences)) / len(sequences):.0f} tokens a text")
        compare(ready, sequences)


if __name__ == "__main__":
    main()
