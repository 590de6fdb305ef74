"""The arithmetic engine alone, with no samples: its accuracy, and its speed on one core."""

import math
import time
from collections.abc import Iterable
from pathlib import Path

from benchmarks import datasets, metrics
from fewmark_shared.records import Point, Question, agrees
from fewmark_worker.arithmetic import Rules
from tests.support.csv_files import Record, read


def main() -> None:
    data: Path = datasets.arguments(__doc__).parse_args().data
    for path in sorted((data / "cases").glob("*.csv")):
        _cases(path)
    for folder in [*sorted((data / "working").iterdir()), data / "grading" / "eedi_map"]:
        _answers(folder)


def _cases(path: Path) -> None:
    cases = read(path)
    marks, speed = _mark([(_rules(case), case) for case in cases], cases)
    passed = credited = 0
    for case, (score, review) in zip(cases, marks, strict=True):
        top = float(case["max_score"])
        full = score == top and not review
        outcomes = {"full": full, "withheld": review or score <= top / 2}
        right = outcomes.get(case["expect"], f"{score:g}" == case["expect"])
        passed += right
        credited += full and not right
    figures = {"passed": passed / len(cases), "wrongly_credited": credited, "a_second": speed}
    metrics.show(path.stem, figures)


def _answers(folder: Path) -> None:
    questions = {q["question_id"]: q for q in read(folder / "questions.csv")}
    rules = {name: _rules(question) for name, question in questions.items()}
    answers = read(folder / "answers.csv")
    asked = [questions[answer["question_id"]] for answer in answers]
    marks, speed = _mark([(rules[answer["question_id"]], answer) for answer in answers], asked)
    figures = {"a_second": speed}
    # Markers of the other sets judge an explanation, and not its result.
    if folder.parent.name == "working":
        right = [
            agrees(score, float(answer["score"]), float(question["max_score"]))
            for (score, _), answer, question in zip(marks, answers, asked, strict=True)
        ]
        figures = metrics.trust(right, [review for _, review in marks]) | figures
    metrics.show(folder.name, figures)


def _rules(question: Record) -> Rules:
    point = Point("", (question["reference"],), float(question["max_score"]))
    return Rules(Question("", question["question"], (point,)))


def _mark(
    answers: list[tuple[Rules, Record]], questions: Iterable[Record]
) -> tuple[list[tuple[float, bool]], float]:
    """Each answer's mark and whether it goes to review, and the answers a second of CPU time."""
    start = time.process_time()
    judgements = [rules.judge(answer["answer"])[0] for rules, answer in answers]
    speed = len(answers) / (time.process_time() - start)
    return [
        (
            math.floor((j.share) * float(q["max_score"]) + 1e-9),
            j.needs_review or j.prose,
        )
        for j, q in zip(judgements, questions, strict=True)
    ], speed


if __name__ == "__main__":
    main()
