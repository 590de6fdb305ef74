"""How time and memory grow with the rows, and how time falls with the workers."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from huggingface_hub.constants import HF_HOME
from sqlalchemy import Select, func, select

from benchmarks.metrics import show
from benchmarks.speed.grading import exam
from benchmarks.speed.product import Product, timed, warm_up
from fewmark import Client
from fewmark.local.stack import Stack
from fewmark_shared.store.database import Database
from fewmark_shared.tables import Job, Task
from tests.support import servers
from tests.support.csv_files import Record
from tests.support.deployment import Deployment, family


def rows(product: Product, data: Path) -> None:
    questions, _, shown = exam(data)
    with Client(home=product.home) as client:
        parts = {name: pid for name, pid in client.status().local.items() if pid}
    for count in (100_000, 1_000_000):
        answers = product.file("answers.csv", distinct(shown, count))
        start, peaks = time.perf_counter(), defaultdict[str, float](float)
        spent, size = _cpu_seconds(parts["postgres"]), _bytes_stored(product)
        command = product.start("grade", questions, answers, "--out", "marks.csv")
        while command.poll() is None:
            for name, pid in (parts | {"command": command.pid}).items():
                with suppress(psutil.NoSuchProcess):
                    largest = max(process.memory_info().rss for process in family(pid))
                    peaks[f"{name} GB"] = max(peaks[f"{name} GB"], largest / 1e9)
            time.sleep(0.5)
        if command.returncode:
            raise SystemExit("fewmark grade failed")
        seconds = time.perf_counter() - start
        loading, working = _phases(product)
        phases = {"loading": loading, "tasks": working, "the rest": seconds - loading - working}
        show(f"{count:,} distinct answers", {"seconds": seconds, **phases})
        show("  largest process", peaks)
        stored = (_bytes_stored(product) - size) / count
        cost = {"CPU seconds": _cpu_seconds(parts["postgres"]) - spent, "bytes an answer": stored}
        show("  Postgres", cost)


def workers(product: Product, data: Path) -> None:
    questions, _, shown = exam(data)
    product.run("down")
    with (
        servers.running(product.folder / "servers") as running,
        Deployment(running, product.folder / "deployment") as deployment,
    ):
        deployment.run("migrate")
        deployment.start("scheduler")
        client, times, new = deployment.client, [], iter(range(0, 10**6, 40_000))
        for count in (1, 2):
            deployment.start("worker", "--threads", 1, HF_HOME=HF_HOME)
            warm_up(client, count, questions, product.file("few.csv", shown[:400]))
            grade = partial(client.grade, questions, out=product.folder / "marks.csv")
            turns = (product.file("all.csv", distinct(shown, 40_000, next(new))) for _ in range(3))
            times.append(median(timed(partial(grade, answers))[1] for answers in turns))
            show(f"{count} of one thread", {"seconds": times[-1], "speed": times[0] / times[-1]})


def _cpu_seconds(pid: int) -> float:
    """Of a process and its children, living or not."""
    while True:  # A child that ends during the count passes its time to its parent.
        processes = family(pid)
        with suppress(psutil.NoSuchProcess):
            return sum(sum(process.cpu_times()[:4]) for process in processes)


def _bytes_stored(product: Product) -> int:
    return _ask(product, select(func.pg_database_size(func.current_database())))[0]


def _phases(product: Product) -> tuple[float, float]:
    """The latest job's seconds until its first task was sent, and from then to its end."""
    times = select(Job.created_at, func.min(Task.sent_at), Job.finished_at).join(Task)
    created, sent, finished = _ask(product, times.group_by(Job.id).order_by(Job.id.desc()))
    return (sent - created).total_seconds(), (finished - sent).total_seconds()


def _ask(product: Product, query: Select[Any]) -> Sequence[Any]:
    with closing(Database(Stack(product.home).database_url)) as db, db.transaction() as session:
        return session.execute(query.limit(1)).one()


def made_up_word(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "bcdfghjklp"))


def distinct(answers: Sequence[Record], count: int, first_word: int = 0) -> Iterator[Record]:
    """The real answers over and over, each copy made unique by a made-up word at its end."""
    for number, row in enumerate(islice(cycle(answers), count)):
        text = f"{row['answer']} {made_up_word(first_word + number)}"
        score = row["score"] if number < len(answers) else ""
        yield row | {"answer_id": str(number), "answer": text, "score": score}
