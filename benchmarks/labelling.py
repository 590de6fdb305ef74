"""Run a classification method in this process, as a job would, on rows of a benchmark set."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from benchmarks.datasets import by, shuffled
from fewmark_shared.options import Options
from fewmark_shared.records import HumanLabel, Label, Labelling, LabelSet, Text
from fewmark_worker.classification import mixture, prompting
from fewmark_worker.method import Context, Knowledge, Sample, TrainingSet
from fewmark_worker.runtime.models import Models
from fewmark_worker.stages.training_sets import BATCH
from tests.support.csv_files import Record, read


def split(rows: Sequence[Record], shots: int, seed: int) -> tuple[list[Record], list[Record]]:
    """`shots` examples of each label, and the other rows in random order."""
    examples = [r for own in by("label", rows).values() for r in shuffled(own, "id", seed)[:shots]]
    shown = {row["id"] for row in examples}
    return examples, shuffled((row for row in rows if row["id"] not in shown), "text", seed)


def knowledge_in(path: Path) -> Knowledge:
    def pairs() -> Iterator[tuple[str, str]]:
        return ((row["entity"], row["concept"]) for row in read(path))

    return pairs


def classify(
    examples: Sequence[Record],
    rows: Sequence[Record],
    options: Options,
    models: Models,
    knowledge: Knowledge | None = None,
) -> list[Labelling]:
    names = sorted(by("label", [*examples, *rows]).keys() - {""})
    labels = LabelSet(tuple(Label(name) for name in names))
    samples = [Sample(r["id"], Text(r["text"]), HumanLabel(r["label"])) for r in examples]
    counts = Counter(Text(row["text"]) for row in rows)
    training_set = TrainingSet(
        labels, samples, dict(islice(counts.items(), BATCH["classification"])), len(counts)
    )
    context = Context(options, models, knowledge=knowledge)
    method = mixture if options.method == "default" else prompting
    (fitted,) = method.fit([training_set], context)
    rest = [text for text in counts if text not in fitted.results]
    applied = method.load(fitted.artifact, context).apply(labels, rest)
    results = {**fitted.results, **dict(zip(rest, applied, strict=True))}
    return [results[Text(row["text"])] for row in rows]
