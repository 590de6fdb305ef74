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
from benchmarks.speed.scaling import distinct, made_up_word
from fewmark import Client
from tests.support.csv_files import Record, read
from tests.support.deployment import until

_PROSE = "history/semeval_scientsbank"
_SMALL_LM = "HuggingFaceTB/SmolLM2-135M-Instruct"


def jobs(product: Product, data: Path) -> None:
    questions, truth, shown = exam(data)
    unmarked = (row | {"score": ""} for row in truth)
    marked = product.file("marked.csv", shown[:4000] + [r for r in shown[4000:] if r["score"]])
    out, book = product.folder / "marks.csv", product.folder / "marks.xlsx"

    def both(title: str, verb: str, *files: Path, **options: object) -> None:
        """Each run learns its own version, so the second finds no result of the first's."""
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        command = product.run(verb, *files, *flags)
        product.restart()
        with Client(home=product.home) as client:
            _, called = timed(partial(getattr(client, verb), *files, **options))
        show(title, {"command": command, "client": called})
        product.restart()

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

    with Client(home=product.home) as client:
        commands, calls = [], []
        for _ in range(5):
            commands.append(_hundred(product, questions, unmarked))
            few = [*islice(unmarked, 100)]
            calls.append(timed(partial(client.grade, questions, few, out, model="m"))[1])
        show("100 answers, stored version", {"command": median(commands), "client": median(calls)})
    product.run("down")
    show("the demo, from cold", {"command": product.run("demo", "again")})


def many_questions(product: Product, data: Path) -> None:
    for name, reworded in (("working/gsm8k", False), (_PROSE, False), (_PROSE, True)):
        files = _many_questions(product, data / name, reworded=reworded)
        seconds = product.run("grade", *files, "--out", "marks.csv")
        show(f"1,000 × 4 of {name}{', reworded' * reworded}", {"seconds": seconds})
        product.restart()


def behind_a_fine_tune(product: Product, data: Path) -> None:
    """Seconds from typing the command until a worker has begun its job, and until it ends."""
    questions, truth, shown = exam(data)
    unmarked = (row | {"score": ""} for row in truth)
    marked = product.file("marked.csv", (row for row in shown if row["score"]))
    settings = {"method": "demonstrations", "lm": _SMALL_LM, "name": "slow", "detach": True}
    with Client(home=product.home) as client:
        tuning = client.train(questions, marked, **settings).id
        until(lambda: client.jobs.show(tuning).share)

        def has_begun(earlier: int) -> bool:
            (latest,) = client.jobs.list(1)
            return latest.id > earlier and latest.state != "queued"

        begun, ended = [], []
        for _ in range(5):
            two, earlier = product.file("two.csv", islice(unmarked, 2)), client.jobs.list(1)[0].id
            start = time.perf_counter()
            command = product.start("grade", questions, two, "--out", "marks.csv")
            until(partial(has_begun, earlier))
            begun.append(time.perf_counter() - start)
            if command.wait() or not client.jobs.show(tuning).active:
                raise SystemExit("fewmark grade failed, or the fine-tune ended before it")
            ended.append(time.perf_counter() - start)
        client.jobs.cancel(tuning)
    for title, times in (("begun", begun), ("ended", ended)):
        show(f"2 rows behind a fine-tune: {title}", {"median": median(times), "worst": max(times)})


def behind_a_huge_job(product: Product, data: Path) -> None:
    """At several moments of the huge job's first half minute."""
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


def _many_questions(product: Product, folder: Path, *, reworded: bool) -> Sequence[Path]:
    """A set's questions over and over under new ids, each with four unmarked answers.

    If `reworded`, each copy's text and reference end in a made-up word, so that none is met twice.
    """
    own = by("question_id", read(folder / "answers.csv"))
    again = ((turn, row) for turn in count() for row in read(folder / "questions.csv"))
    questions, answers = [], []
    for turn, question in islice(again, 1000):
        rows, renamed = own[question["question_id"]], {"question_id": str(len(questions))}
        word = f" {made_up_word(len(questions) + 1000)}" * reworded
        texts = {column: question[column] + word for column in ("question", "reference")}
        questions.append(question | renamed | texts)
        answers += [
            renamed | {"answer": rows[(4 * turn + n) % len(rows)]["answer"]} for n in range(4)
        ]
    return product.file("many-questions.csv", questions), product.file("many-answers.csv", answers)
