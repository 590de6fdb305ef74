"""The algebra check alone, on the cases whose keys it takes: its verdicts, and its speed."""

import time
from pathlib import Path

from benchmarks import datasets, metrics
from fewmark_worker.checks.algebra import read


def main() -> None:
    data: Path = datasets.arguments(__doc__).parse_args().data
    for name in ("maths", "school", "notations"):
        cases = datasets.read(data / "cases" / f"{name}.csv")
        taken = [(check, c) for c in cases if (check := read(c["reference"], c["question"]))]
        start = time.process_time()
        results = [(check.judge(case["answer"]), case) for check, case in taken]
        speed = len(taken) / (time.process_time() - start)
        sure = [(r.share == 1) == (c["expect"] == "full") for r, c in results if not r.doubt]
        figures = {"answers": len(taken), "settled": sum(sure), "wrong": sure.count(False)}
        metrics.show(name, {**figures, "a_second": speed})


if __name__ == "__main__":
    main()
