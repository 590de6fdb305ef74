"""Whole commands on large workbooks, and on files that are too large."""

import subprocess
import time
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.metrics import show
from benchmarks.speed.grading import exam
from benchmarks.speed.product import Product, timed
from benchmarks.speed.scaling import distinct
from fewmark import Client
from fewmark.files import limits

WITH_ATTEMPTS = 40_000
WRITTEN = (20_000, 200_000)


def workbooks(product: Product, data: Path) -> None:
    """The set's answers repeat, which makes the job short and the workbook's share large."""
    questions, _, shown = exam(data)
    rows = (
        {name: row[name] for name in ("question_id", "answer")}
        | {"score": row["score"] * (number < len(shown)), "attempt": "1"}
        for number, row in enumerate(islice(cycle(shown), WITH_ATTEMPTS))
    )
    answers, seconds = product.file("attempts.csv", rows), {}
    for suffix in ("csv", "xlsx"):
        _restart(product)
        seconds[suffix] = product.run("grade", questions, answers, "--out", f"marks.{suffix}")
    show(
        f"{WITH_ATTEMPTS:,} rows with `attempt`",
        seconds | {"ratio": seconds["xlsx"] / seconds["csv"]},
    )

    for count in WRITTEN:
        students = (
            row | {"student_id": str(number // 15)}
            for number, row in enumerate(distinct(shown, count))
        )
        with Client(home=product.home) as client:
            job = client.grade(questions, product.file("students.csv", students)).id
        for out in ("marks.csv", "marks.xlsx"):
            command = product.start("jobs", "results", job, "--out", out)
            peak, took = timed(partial(_peak_megabytes, command))
            show(f"{count:,} rows to {out}", {"seconds": took, "MB": peak})


def refusals(product: Product, data: Path) -> None:
    questions, _, shown = exam(data)
    answers = product.folder / "huge.csv"
    for count, out in ((limits.ROWS + 1, "marks.csv"), (limits.XLSX_ROWS + 1, "marks.xlsx")):
        with answers.open("w", encoding="utf-8") as file:
            file.write("question_id,answer\n")
            file.writelines(islice(cycle([f'{shown[0]["question_id"]},"6, or so"\n']), count))
        before = _megabytes_in(product.folder)
        status, seconds = timed(product.start("grade", questions, answers, "--out", out).wait)
        if not status:
            raise SystemExit("fewmark grade took a file that is over the limit")
        left = _megabytes_in(product.folder) - before
        show(f"refusing {count:,} rows to {out}", {"seconds": seconds, "MB left behind": left})


def _restart(product: Product) -> None:
    """A worker keeps the vectors of the texts that it has seen."""
    for command in ("down", "up", "demo --force"):
        product.run(*command.split())


def _peak_megabytes(command: subprocess.Popen[bytes]) -> float:
    process, peak = psutil.Process(command.pid), 0
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if command.returncode:
        raise SystemExit("fewmark jobs results failed")
    return peak / 2**20


def _megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20
