"""Classification of 20,000 headlines, against a plain masked-LM loop and SetFit."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.datasets import by, shuffled
from benchmarks.labelling import split
from benchmarks.metrics import show
from benchmarks.speed import peers
from benchmarks.speed.product import Product, timed
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS
from tests.support.csv_files import Record, read

_LOOPED = 2000
"""The loop's rate is steady, and all the rows would take it ten minutes."""


def headlines(product: Product, data: Path) -> tuple[Path, list[Record], list[Record]]:
    """The labels file, the texts, and the texts with two examples a label."""
    truth = shuffled(read(data / "classification" / "thucnews" / "texts.csv"), "text", 0)
    examples = {row["id"] for row in split(truth, 2, 0)[0]}
    shown = [row if row["id"] in examples else row | {"label": ""} for row in truth]
    labels = product.file("labels.csv", ({"label": name} for name in sorted(by("label", truth))))
    return labels, truth, shown


def against_peers(product: Product, data: Path) -> None:
    labels, truth, shown = headlines(product, data)
    names = [row["label"] for row in read(labels)]

    def report(title: str, given: Sequence[str], seconds: float) -> None:
        rows = zip(given, truth, shown, strict=False)
        accuracy = fmean(label == true["label"] for label, true, row in rows if not row["label"])
        show(title, {"seconds": seconds, "a second": len(given) / seconds, "accuracy": accuracy})

    def classify(rows: Sequence[dict[str, str]], *flags: str) -> tuple[list[str], float]:
        """Two small jobs at once load the method's models in both workers."""
        product.restart()
        first = product.file("first.csv", [{"text": "先把模型载入内存"}])
        words = "--labels", labels, *flags, "--out"
        for job in [product.start("classify", first, *words, f"{n}.csv") for n in range(2)]:
            job.wait()
        seconds = product.run("classify", product.file("texts.csv", rows), *words, "out.csv")
        return [row["label"] for row in read(product.folder / "out.csv")], seconds

    report("fewmark", *classify(shown))
    report("fewmark --full", *classify(shown, "--full"))
    prompted, seconds = classify([row | {"label": ""} for row in truth], "--method", "ptc")
    report("fewmark --method ptc, no shots", prompted, seconds)

    texts, loop = [row["text"] for row in shown], peers.MaskedLoop("google-bert/bert-base-chinese")
    looped, seconds = timed(lambda: loop.label(texts[:_LOOPED], names))
    report(f"plain loop, {_LOOPED:,} rows", looped, seconds)
    show("ptc and the loop", {"same label": fmean(map(str.__eq__, prompted, looped))})
    known = [row["label"] for row in shown]
    report("SetFit", *timed(lambda: peers.setfit(DEFAULT_ENCODERS["zh"].name, texts, known)))
