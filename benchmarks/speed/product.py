"""The `fewmark` command on a private stack that starts empty, so that nothing is remembered."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from fewmark import Client, demo
from tests.support.csv_files import Record, write
from tests.support.deployment import until

T = TypeVar("T")

_WORKERS = 2


@dataclass(frozen=True)
class Product:
    folder: Path

    @property
    def home(self) -> Path:
        return self.folder / "home"

    def file(self, name: str, records: Iterable[Record]) -> Path:
        return write(self.folder / name, records)

    def start(self, *words: object) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-m", "fewmark", *map(str, words)],
            env={k: v for k, v in os.environ.items() if not k.startswith("FEWMARK_")}
            | {"FEWMARK_HOME": str(self.home)},
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
        )

    def run(self, *words: object) -> float:
        """The seconds that the whole command took."""
        status, seconds = timed(lambda: self.start(*words).wait())
        if status:
            raise SystemExit(f"fewmark {words[0]} failed")
        return seconds

    def restart(self) -> None:
        """With every worker warm, and keeping no vector of an earlier run's texts.

        The demo loads both default encoders, and shares no text with any benchmark.
        """
        self.run("down")
        self.run("up")
        with Client(home=self.home) as client:
            until(lambda: len(client.status().workers) == _WORKERS)
            warm_up(client, _WORKERS, *demo.copy_to(self.folder / "demo"))


@contextmanager
def warm_product() -> Iterator[Product]:
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder))
        try:
            product.restart()
            yield product
        finally:
            product.run("down")


def warm_up(client: Client, workers: int, questions: Path, answers: Path) -> None:
    """Jobs that are submitted together reach different workers."""
    while sum(bool(worker.warm) for worker in client.status().workers) < workers:
        for job in [client.grade(questions, answers, detach=True) for _ in range(workers)]:
            client.jobs.wait(job.id)


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start
