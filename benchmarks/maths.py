"""The checks beside Math-Verify, on the cases of maths: what each credits, and its speed."""

import time
from collections.abc import Callable
from pathlib import Path

import math_verify

from benchmarks import datasets, metrics
from fewmark_shared.records import Point, Question
from fewmark_worker.keys import AnswerKey
from tests.support.csv_files import Record, read


def main() -> None:
    data: Path = datasets.arguments(__doc__).parse_args().data
    cases = read(data / "cases" / "maths.csv")
    for name, judge_for in {"fewmark": _fewmark, "math-verify": _math_verify}.items():
        judges = [judge_for(case) for case in cases]
        credited, seconds = [], []
        for judge, case in zip(judges, cases, strict=True):
            start = time.process_time()
            if judge(case["answer"]):
                credited.append(case["expect"] == "full")
            seconds.append(time.process_time() - start)
        figures = {
            "right_answers": sum(case["expect"] == "full" for case in cases),
            "credited": sum(credited),
            "wrongly_credited": credited.count(False),
            "a_second": len(cases) / sum(seconds),
            "slowest": max(seconds),
        }
        metrics.show(name, figures)


def _fewmark(case: Record) -> Callable[[str], bool]:
    point = Point("", (case["reference"],), float(case["max_score"]))
    key = AnswerKey(Question("", case["question"], (point,)))
    return lambda answer: all(r.share == 1 and not r.needs_review for r in key.judge(answer))


def _math_verify(case: Record) -> Callable[[str], bool]:
    gold = math_verify.parse(_as_latex(case["reference"]))
    return lambda answer: bool(math_verify.verify(gold, math_verify.parse(_as_latex(answer))))


def _as_latex(text: str) -> str:
    """Math-Verify looks for algebra only between dollar signs."""
    return text if "$" in text else f"${text}$"


if __name__ == "__main__":
    main()
