"""Tables 2 and 3 of the paper, on THUCNews headlines of 7 labels with exactly one entity."""

import argparse
from collections.abc import Sequence
from statistics import fmean, pstdev

from benchmarks.datasets import arguments
from benchmarks.labelling import classify, knowledge_in, split
from benchmarks.metrics import macro_f1
from benchmarks.prompting import baselines
from fewmark_shared.options import Options
from fewmark_shared.records import Text
from fewmark_worker.classification.core.knowledge import KnowledgeBase
from fewmark_worker.method import Knowledge
from fewmark_worker.runtime.models import Models
from tests.support.csv_files import Record, read

LABELS = ["体育", "娱乐", "房产", "教育", "游戏", "科技", "财经"]
"""The paper does not name its seven."""

PAPER = {
    "ptc": {2: (54.8, 53.5), 0: (11.4, 9.2)},
    "ptckt": {2: (77.9, 75.5), 0: (18.5, 16.1)},
    "dpmt": {2: (60.9, 56.2), 0: (12.8, 10.9)},
    "ipmt": {2: (50.6, 43.3), 0: (11.4, 9.2)},
    "kpt": {2: (73.5, 72.9), 0: (19.5, 17.3)},
    "warp": {2: (69.5, 66.8), 0: (7.5, 5.4)},
    "bert": {2: (58.4, 51.7), 0: (15.1, 3.7)},
    "bert-cnn": {2: (73.8, 72.7), 0: (11.2, 3.4)},
    "bert-rnn": {2: (75.2, 73.0), 0: (7.1, 2.9)},
    "bert-rcnn": {2: (70.8, 67.5), 0: (8.4, 4.4)},
}
"""Its accuracy and F1 on THUCNews, by number of shots."""


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--shots", type=int, nargs="+", default=[2, 0], help="such as 1 2 4 8")
    parser.add_argument("--templates", nargs="+", default=["1"], choices=["1", "2", "3", "4"])
    parser.add_argument("--methods", nargs="+", default=list(PAPER), choices=[*PAPER, "default"])
    parser.add_argument("--labels", nargs="+", default=LABELS)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--test", type=int, default=200, help="headlines a seed, drawn afresh")
    parser.add_argument("--lora-rank", type=int, help="0 trains every weight, as the paper does")
    args = parser.parse_args()

    knowledge = knowledge_in(args.data / "knowledge" / "zh.csv")
    base, models = KnowledgeBase(knowledge()), Models()
    rows = [
        row
        for row in read(args.data / "classification" / "thucnews" / "texts.csv")
        if row["label"] in args.labels and len(base.mentions(Text(row["text"]))) == 1
    ]
    print(f"{len(rows)} headlines. Per cent, as mean/deviation over {args.seeds} seeds.")
    for shots in args.shots:
        for template in args.templates:
            print(f"\nK = {shots}, templates {template}\n{'':<10} accuracy   F1         paper")
            for method in args.methods:
                runs = [
                    _run(method, template, shots, seed, rows, args, models, knowledge)
                    for seed in range(args.seeds)
                ]
                cells = [f"{fmean(xs):4.1f}/{pstdev(xs):<5.1f}" for xs in zip(*runs, strict=True)]
                print(f"{method:<10}", *cells, *PAPER.get(method, {}).get(shots, ()), flush=True)


def _run(
    method: str,
    template: str,
    shots: int,
    seed: int,
    rows: Sequence[Record],
    args: argparse.Namespace,
    models: Models,
    knowledge: Knowledge,
) -> tuple[float, float]:
    examples, rest = split(rows, shots, seed)
    test = rest[: args.test]
    if method in baselines.HEADS:
        options = Options(seed=seed, lora_rank=args.lora_rank)
        given = baselines.predict(method, examples, test, options, models)
    else:
        options = Options(
            method=method,  # type: ignore[arg-type]
            template=None if method == "default" else template,
            seed=seed,
            lora_rank=args.lora_rank,
            knowledge="zh",
        )
        given = [result.label for result in classify(examples, test, options, models, knowledge)]
    truth = [row["label"] for row in test]
    accuracy = fmean(a == b for a, b in zip(truth, given, strict=True))
    return 100 * accuracy, 100 * macro_f1(truth, given)


if __name__ == "__main__":
    main()
