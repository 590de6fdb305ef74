"""Classification of Chinese and English news, against SetFit and a plain masked-LM loop."""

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


def headlines(
    product: Product, data: Path, name: str = "thucnews"
) -> tuple[Path, list[Record], list[Record]]:
    """The labels file, the texts, and the texts with two examples a label."""
    truth = shuffled(read(data / "classification" / name / "texts.csv"), "text", 0)
    examples = {row["id"] for row in split(truth, 2, 0)[0]}
    shown = [row if row["id"] in examples else row | {"label": ""} for row in truth]
    labels = product.file("labels.csv", ({"label": name} for name in sorted(by("label", truth))))
    return labels, truth, shown


class _Race:
    """One set with two examples a label, and a line for each who labels it."""

    def __init__(self, product: Product, data: Path, name: str) -> None:
        self._product = product
        self.labels, self.truth, self.shown = headlines(product, data, name)

    def classify(self, rows: Sequence[Record], *flags: str) -> tuple[list[str], float]:
        texts = self._product.file("texts.csv", rows)
        words = "classify", texts, "--labels", self.labels, "--out", "out.csv", *flags
        seconds = self._product.run(*words)
        return [row["label"] for row in read(self._product.folder / "out.csv")], seconds

    def report(self, title: str, given: Sequence[str], seconds: float) -> None:
        rows = zip(given, self.truth, self.shown, strict=False)
        accuracy = fmean(label == true["label"] for label, true, row in rows if not row["label"])
        show(title, {"seconds": seconds, "a second": len(given) / seconds, "accuracy": accuracy})

    def setfit(self, encoder: str) -> None:
        texts, known = ([row[column] for row in self.shown] for column in ("text", "label"))
        title = f"SetFit, {encoder.rpartition('/')[2]}"
        self.report(title, *timed(lambda: peers.setfit(encoder, texts, known)))


def in_english(product: Product, data: Path) -> None:
    """SetFit's time depends on its encoder, so it runs with one of 6 layers and one of 12."""
    race = _Race(product, data, "agnews")
    race.classify([{"text": "Load the models first"}])
    race.report("fewmark", *race.classify(race.shown))
    for encoder in DEFAULT_ENCODERS.values():
        race.setfit(encoder.name)


def in_chinese(product: Product, data: Path) -> None:
    race = _Race(product, data, "thucnews")
    shown, names = race.shown, [row["label"] for row in read(race.labels)]
    for flags in ((), ("--full",), ("--method", "ptc")):
        race.classify([{"text": "先把模型载入内存"}], *flags)
    race.report("fewmark", *race.classify(shown))
    race.report("fewmark --full", *race.classify(shown, "--full"))
    prompted, seconds = race.classify([row | {"label": ""} for row in shown], "--method", "ptc")
    race.report("fewmark --method ptc, no shots", prompted, seconds)

    texts, loop = [row["text"] for row in shown], peers.MaskedLoop("google-bert/bert-base-chinese")
    looped, seconds = timed(lambda: loop.label(texts[:_LOOPED], names))
    race.report(f"plain loop, {_LOOPED:,} rows", looped, seconds)
    show("ptc and the loop", {"same label": fmean(map(str.__eq__, prompted, looped))})
    race.setfit(DEFAULT_ENCODERS["zh"].name)
