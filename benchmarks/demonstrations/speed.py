"""Time `apply` of --method demonstrations against plain transformers loops on the same prompts.

The loops are given finished prompts, and weights with no adapter to run, as after a merge.
fewmark's time includes retrieval, markup, tokenising, the adapter and the guards. Weights do not
change the time, so the version has its demonstrations chosen but is not trained.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import torch
from transformers import AutoModelForCausalLM

from benchmarks.datasets import arguments
from benchmarks.demonstrations.exam import PAST_SAMPLES, history_and_targets
from benchmarks.metrics import show
from fewmark_shared.options import Options
from fewmark_shared.records import Question, Text
from fewmark_worker.grading import demonstrations
from fewmark_worker.grading.demonstrations.grader import DemonstrationGrader
from fewmark_worker.grading.demonstrations.labels import scales_for
from fewmark_worker.grading.demonstrations.scorer import Scorer
from fewmark_worker.grading.demonstrations.template import Tokens
from fewmark_worker.grading.demonstrations.tuning import DEFAULT_LM
from fewmark_worker.method import Context
from fewmark_worker.runtime.adapters import warm_network
from fewmark_worker.runtime.batching import pad
from fewmark_worker.runtime.models import Models

T = TypeVar("T")

_BATCH_SIZE = 16


@torch.inference_mode()
def plain_loop(network: Any, scorer: Scorer, prompts: Sequence[Tokens]) -> torch.Tensor:
    """Batches in the order given, with the whole vocabulary's logits at every position."""
    found = []
    for start in range(0, len(prompts), _BATCH_SIZE):
        ids, mask = pad(prompts[start : start + _BATCH_SIZE], 0)
        output = network(inputs_embeds=scorer.embed(ids), attention_mask=mask, use_cache=False)
        found.append(output.logits[range(len(ids)), mask.sum(1) - 1][:, scorer.label_ids])
    return torch.cat(found).float().cpu()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--answers", type=int, default=200)
    args = parser.parse_args()
    history, (target, *_) = history_and_targets(args.data, seed=0)
    context = Context(Options(epochs=0), Models())
    past = demonstrations.fit([marked.training_set(PAST_SAMPLES) for marked in history], context)
    fitted = demonstrations.fit(
        [target.training_set(0)], replace(context, base={"": past[0].artifact})
    )
    grader, question = demonstrations.load(fitted[0].artifact, context), target.question
    texts = [*dict.fromkeys(sample.text for sample in target.answers)][: args.answers]
    compare(grader, warm_network(context.models, AutoModelForCausalLM, DEFAULT_LM), question, texts)


def compare(
    grader: DemonstrationGrader, network: Any, question: Question, texts: Sequence[Text]
) -> None:
    """`network` is the grader's base."""
    grader.apply(question, texts[:_BATCH_SIZE])
    _, ours = _timed(lambda: grader.apply(question, texts))
    show("fewmark", {"answers_a_second": len(texts) / ours})
    rows = grader.predictor.prompts(question, scales_for(question, ()), [t.text for t in texts])
    prompts, scorer = [row[0].tokens for row in rows], grader.predictor.scorer
    with torch.inference_mode():
        expected = dict(zip(prompts, scorer(prompts).softmax(1), strict=True))
    for name, order in ("plain loop", prompts), ("sorted by length", sorted(prompts, key=len)):
        logits, seconds = _timed(partial(plain_loop, network, scorer, order))
        gaps = (logits.softmax(1) - torch.stack([expected[prompt] for prompt in order])).abs()
        figures = {"answers_a_second": len(texts) / seconds, "fewmark_speed_up": seconds / ours}
        show(name, figures | {"largest_probability_gap": float(gaps.max())})


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    """By the clock on a GPU, else in CPU seconds for each thread."""
    clock, threads = time.process_time, torch.get_num_threads()
    if torch.cuda.is_available():
        clock, threads = time.perf_counter, 1
    start = clock()
    return work(), (clock() - start) / threads


if __name__ == "__main__":
    main()
