"""The key's checks alone, with no samples: their accuracy, and their speed on one core."""

import math
import time
from pathlib import Path

from benchmarks import datasets, metrics
from fewmark_shared.records import Point, Question, agrees
from fewmark_worker.checks.result import CheckResult
from fewmark_worker.keys import AnswerKey, divide
from tests.support.csv_files import Record, read


def main() -> None:
    data: Path = datasets.arguments(__doc__).parse_args().data
    for path in sorted((data / "cases").glob("*.csv")):
        _cases(path)
    for folder in [*sorted((data / "working").iterdir()), data / "grading" / "eedi_map"]:
        _answers(folder)


def _cases(path: Path) -> None:
    cases = read(path)
    marks, speed = _mark([(_key(case), case) for case in cases])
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
    keys = {name: _key(question) for name, question in questions.items()}
    answers = read(folder / "answers.csv")
    asked = [questions[answer["question_id"]] for answer in answers]
    marks, speed = _mark([(keys[answer["question_id"]], answer) for answer in answers])
    figures = {"a_second": speed}
    # Markers of the other sets judge an explanation, and not its result.
    if folder.parent.name == "working":
        right = [
            agrees(score, float(answer["score"]), float(question["max_score"]))
            for (score, _), answer, question in zip(marks, answers, asked, strict=True)
        ]
        figures = metrics.trust(right, [review for _, review in marks]) | figures
    metrics.show(folder.name, figures)


def _key(question: Record) -> AnswerKey:
    point = Point("", (question["reference"],), float(question["max_score"]))
    return AnswerKey(divide(Question("", question["question"], (point,))).question)


def _mark(answers: list[tuple[AnswerKey, Record]]) -> tuple[list[tuple[float, bool]], float]:
    """Each answer's mark and whether it goes to review, and the answers a second of CPU time."""
    start = time.process_time()
    judged = [(key.question, key.judge(answer["answer"])) for key, answer in answers]
    speed = len(answers) / (time.process_time() - start)
    return [_total(question, results) for question, results in judged], speed


def _total(question: Question, results: tuple[CheckResult, ...]) -> tuple[float, bool]:
    """Each point earns whole marks, or all that it has. One in doubt sends the answer to review."""
    score = sum(
        point.max_score if result.share == 1 else math.floor(result.share * point.max_score + 1e-9)
        for point, result in zip(question.points, results, strict=True)
    )
    return score, any(result.needs_review or result.prose for result in results)


if __name__ == "__main__":
    main()
