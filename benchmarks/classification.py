"""The default classifier's accuracy: as it comes, on skewed or unlisted labels, with knowledge."""

from collections.abc import Sequence
from itertools import product

from benchmarks.datasets import arguments, by, shuffled
from benchmarks.labelling import classify, knowledge_in, split
from benchmarks.metrics import show, trust
from fewmark_shared.language import language_of
from fewmark_shared.options import Options
from fewmark_worker.runtime.models import Models
from tests.support.csv_files import Record, read

_SKEW = 20


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", default=["thucnews"])
    parser.add_argument("--shots", type=int, nargs="+", default=[2])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    cases = ["plain", "skewed", "knowledge", "full", "unlisted"]
    parser.add_argument("--cases", nargs="+", default=cases[:3], choices=cases)
    args, models = parser.parse_args(), Models(encodings=2**30)
    for name in args.sets:
        rows = read(args.data / "classification" / name / "texts.csv")
        language = language_of(row["text"] for row in rows)
        knowledge = knowledge_in(args.data / "knowledge" / f"{language}.csv")
        for case in args.cases:
            options = Options(
                knowledge=language if case == "knowledge" else None, full=case == "full"
            )
            for shots, seed in product(args.shots, args.seeds):
                used = skewed(rows, seed) if case == "skewed" else rows
                examples, rest = split(used, shots, seed)
                if case == "unlisted":
                    examples, rest = unlisted(examples, rest, seed)
                results = classify(examples, rest, options, models, knowledge)
                right = [r.label == row["label"] for r, row in zip(results, rest, strict=True)]
                show(f"{name}, {case}, {shots} shots", trust(right, [r.review for r in results]))


def unlisted(
    examples: Sequence[Record], rest: Sequence[Record], seed: int
) -> tuple[list[Record], list[Record]]:
    """A quarter of the labels lose their examples, and the right one for their texts is none."""
    order = shuffled(({"label": label} for label in by("label", rest)), "label", seed)
    dropped = {label["label"] for label in order[: round(len(order) / 4)]}
    kept = [row for row in examples if row["label"] not in dropped]
    return kept, [{**row, "label": ""} if row["label"] in dropped else row for row in rest]


def skewed(rows: Sequence[Record], seed: int) -> list[Record]:
    """The labels in random order, each a fixed ratio rarer, down to a twentieth of the first."""
    groups = by("label", rows)
    order = shuffled(({"label": label} for label in groups), "label", seed)
    kept = []
    for place, label in enumerate(order):
        own = groups[label["label"]]
        kept += own[: round(len(own) * _SKEW ** (-place / (len(order) - 1)))]
    return kept


if __name__ == "__main__":
    main()
