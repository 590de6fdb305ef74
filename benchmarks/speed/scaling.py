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
from benchmarks.speed.product import Product, timed
from fewmark import Client
from fewmark.local.stack import Stack
from fewmark_shared.store.database import Database
from fewmark_shared.tables import Job, Task
from tests.support import servers
from tests.support.csv_files import Record
from tests.support.deployment import Deployment, family, until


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
    answers = product.file("answers.csv", distinct(shown, 40_000))
    product.run("down")
    with (
        servers.running(product.folder / "servers") as running,
        Deployment(running, product.folder / "deployment") as deployment,
    ):
        deployment.run("migrate")
        deployment.start("scheduler")
        client, times = deployment.client, []
        for count in (1, 2):
            deployment.start("worker", "--threads", 1, HF_HOME=HF_HOME)
            until(partial(_all_warm, client, count, questions, shown[:400]))
            grade = partial(client.grade, questions, answers, product.folder / "marks.csv")
            times.append(median(timed(grade)[1] for _ in range(3)))
            show(f"{count} of one thread", {"seconds": times[-1], "speed": times[0] / times[-1]})


def _cpu_seconds(pid: int) -> float:
    """Of a process and its children, living or not."""
    return sum(sum(process.cpu_times()[:4]) for process in family(pid))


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


def _all_warm(client: Client, count: int, questions: Path, answers: Sequence[Record]) -> bool:
    """Two jobs at once reach both workers."""
    jobs = [client.grade(questions, answers, detach=True) for _ in range(count)]
    for job in jobs:
        client.jobs.wait(job.id)
    return sum(bool(worker.warm) for worker in client.status().workers) == count


def distinct(answers: Sequence[Record], count: int) -> Iterator[Record]:
    """The real answers over and over, each copy made unique by a made-up word at its end."""
    letters = str.maketrans("0123456789", "bcdfghjklp")
    for number, row in enumerate(islice(cycle(answers), count)):
        text = f"{row['answer']} {str(number).translate(letters)}"
        score = row["score"] if number < len(answers) else ""
        yield row | {"answer_id": str(number), "answer": text, "score": score}
