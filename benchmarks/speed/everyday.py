"""Smaller jobs of many shapes, by the command and by the client, and behind a huge job."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median

from benchmarks.datasets import by
from benchmarks.grading import drawn
from benchmarks.metrics import show
from benchmarks.speed.classifying import headlines
from benchmarks.speed.grading import exam
from benchmarks.speed.product import Product, timed
from benchmarks.speed.scaling import distinct
from fewmark import Client
from tests.support.csv_files import Record, read


def jobs(product: Product, data: Path) -> None:
    questions, truth, shown = exam(data)
    unmarked = (row | {"score": ""} for row in truth)
    marked = product.file("marked.csv", shown[:4000] + [r for r in shown[4000:] if r["score"]])
    out, book = product.folder / "marks.csv", product.folder / "marks.xlsx"
    with Client(home=product.home) as client:

        def both(title: str, verb: str, *files: Path, **options: object) -> None:
            """Each run learns its own version, so the second finds no result of the first's."""
            flags = [word for name, value in options.items() for word in (f"--{name}", value)]
            command = product.run(verb, *files, *flags)
            _, called = timed(partial(getattr(client, verb), *files, **options))
            show(title, {"command": command, "client": called})

        both("train, 4,000 answers", "train", questions, marked, name="m")
        both("suggest", "suggest", questions, marked, count=20, out=out)
        both("grade", "grade", questions, marked, out=out)
        both("grade to xlsx", "grade", questions, marked, out=book)
        both("grade from that workbook", "grade", questions, book, out=out)
        for name, samples in (("working/mathedu", 0), ("grading/asap_sas", 20)):
            folder = (data / name).resolve()
            rows = drawn(read(folder / "answers.csv"), samples, 0)
            files = folder / "questions.csv", product.file("set.csv", rows)
            both(f"{name}, {len(rows):,} answers", "grade", *files, out=out)
        for name in ("working/gsm8k", "history/semeval_scientsbank"):
            both(f"1,000 × 4 of {name}", "grade", *_many_questions(product, data / name), out=out)

        commands, calls = [], []
        for _ in range(5):
            commands.append(_hundred(product, questions, unmarked))
            few = [*islice(unmarked, 100)]
            calls.append(timed(partial(client.grade, questions, few, out, model="m"))[1])
        show("100 answers, stored version", {"command": median(commands), "client": median(calls)})
    product.run("down")
    show("the demo, from cold", {"command": product.run("demo", "again")})


def behind_a_huge_job(product: Product, data: Path) -> None:
    """On the local stack's one worker, at several moments of the huge job's first half minute."""
    questions, truth, shown = exam(data)
    unmarked = (row | {"score": ""} for row in truth)
    product.run("train", questions, product.file("marked.csv", shown), "--name", "m")
    labels, _, texts = headlines(product, data)
    with Client(home=product.home) as client:
        for title, submit in {
            "200,000 answers": partial(client.grade, questions, distinct(shown, 200_000)),
            "20,000 texts": partial(client.classify, texts, labels),
        }.items():
            huge, times = submit(detach=True), []
            for pause in range(1, 6):
                time.sleep(pause)
                times.append(_hundred(product, questions, unmarked))
            client.jobs.cancel(huge.id)
            show(f"100 answers behind {title}", {"median": median(times), "worst": max(times)})


def _hundred(product: Product, questions: Path, answers: Iterator[Record]) -> float:
    few = product.file("few.csv", islice(answers, 100))
    return product.run("grade", questions, few, "--model", "m", "--out", "marks.csv")


def _many_questions(product: Product, folder: Path) -> Sequence[Path]:
    """A set's questions over and over under new ids, each with four unmarked answers."""
    own = by("question_id", read(folder / "answers.csv"))
    again = ((turn, row) for turn in count() for row in read(folder / "questions.csv"))
    questions, answers = [], []
    for turn, question in islice(again, 1000):
        rows, renamed = own[question["question_id"]], {"question_id": str(len(questions))}
        questions.append(question | renamed)
        answers += [
            renamed | {"answer": rows[(4 * turn + n) % len(rows)]["answer"]} for n in range(4)
        ]
    return product.file("many-questions.csv", questions), product.file("many-answers.csv", answers)
