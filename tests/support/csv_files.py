"""Read and write plain CSV files, without the product's own readers."""

import csv
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

Record = dict[str, str]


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
