"""Find, group and shuffle the benchmark sets, which `docs/internals/benchmarks.md` lists."""

import argparse
import hashlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tests.support.csv_files import Record


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of benchmark sets")
    return parser


def by(column: str, records: Iterable[Record]) -> dict[str, list[Record]]:
    found = defaultdict(list)
    for record in records:
        found[record[column]].append(record)
    return dict(found)


def shuffled(records: Iterable[Record], id_column: str, seed: int) -> list[Record]:
    """An order that depends on the seed and the ids alone; its first rows are the samples."""
    return sorted(records, key=lambda r: hashlib.sha256(f"{seed}:{r[id_column]}".encode()).digest())
