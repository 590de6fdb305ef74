"""Read the public benchmark sets, which `docs/internals/benchmarks.md` lists."""

import argparse
import csv
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

Record = dict[str, str]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of benchmark sets")
    return parser


def read(path: Path) -> list[Record]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, records: Iterable[Mapping[str, object]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    rest = iter(records)
    first = next(rest)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerows(chain([first], rest))
    return path


def by(column: str, records: Iterable[Record]) -> dict[str, list[Record]]:
    found = defaultdict(list)
    for record in records:
        found[record[column]].append(record)
    return dict(found)


def shuffled(records: Iterable[Record], id_column: str, seed: int) -> list[Record]:
    """An order that depends on the seed and the ids alone; its first rows are the samples."""
    return sorted(records, key=lambda r: hashlib.sha256(f"{seed}:{r[id_column]}".encode()).digest())
