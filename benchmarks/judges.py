"""What a judge saves, with recorded marks replayed in its place; or how fast a slow one is asked.

A set's judges.csv has the marks that a strong and a weak model once gave. Replaying them measures
what the grader makes of a judge's marks, and says nothing of fewmark's own prompt.
"""

import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks import finish, grading
from benchmarks.datasets import arguments
from benchmarks.metrics import show
from benchmarks.speed.product import timed
from fewmark import Client
from tests.support.csv_files import Record, read
from tests.support.judges import MockJudge, Request

_ANSWERS_TIMED = 1000


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["finish", "samples", "speed"], required=True)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Client(home=Path(scratch, "home")) as client:
        if given.only == "speed":
            return _speed(client)
        for recorded in sorted(given.data.glob("classes/*/judges.csv")):
            for judge in ("", "strong", "weak", "random"):
                _replayed(client, recorded.parent, judge, given.only, Path(scratch, "marks.csv"))
    return None


def _replayed(client: Client, folder: Path, judge: str, measure: str, out: Path) -> None:
    key, answers = folder / "questions.csv", read(folder / "answers.csv")
    name, marks = f"{folder.name}-{judge or 'none'}", _marks(folder, answers, judge)
    tops = {row["question_id"]: float(row["max_score"]) for row in read(key)}
    with MockJudge(_replaying(read(key), answers, marks)) as server:
        used = client.judges.add(name, name, server.url).name if judge else None
        if measure == "finish":
            truth = finish.with_slips(answers, tops, 0)
            automatic = finish.by_fewmark(client, key, answers, truth, used)
            requests = {"requests an answer": len(server.requests) / len(answers)}
            return show(name, finish.figures(answers, tops, automatic) | requests)
        for samples in (0, 5, 20):
            client.grade(key, shown := grading.drawn(answers, samples, 0), out, judge=used)
            rest = (row for row, seen in zip(answers, shown, strict=True) if not seen["score"])
            alone = fmean(marks[row["answer_id"]] == float(row["score"]) for row in rest)
            figures = grading.figures(answers, read(out))
            show(f"{name}, {samples} marks", figures | ({"judge alone": alone} if judge else {}))
    return None


def _marks(folder: Path, answers: Sequence[Record], judge: str) -> dict[str, float]:
    """By answer id. A judge with no column tosses a coin."""
    tossed = {row["answer_id"]: zlib.crc32(row["answer"].encode()) % 2 for row in answers}
    return {
        row["answer_id"]: float(row.get(judge, tossed[row["answer_id"]]) or 0)
        for row in read(folder / "judges.csv")
    }


def _replaying(
    questions: Sequence[Record], answers: Sequence[Record], marks: dict[str, float]
) -> Callable[[Request], str]:
    """It gives nothing for any other question, as an honest judge would."""
    said = {(row["question_id"], row["answer"].strip()): marks[row["answer_id"]] for row in answers}

    def reply(request: Request) -> str:
        asked = (
            q["question_id"] for q in questions if q["question"].strip() in request.instructions
        )
        return f"{said.get((next(asked, ''), request.text.strip()), 0):g}"

    return reply


def _speed(client: Client) -> None:
    """Half of the answers get a mark, and so a second request."""

    def reply(request: Request) -> str:
        time.sleep(1)
        return str(int("tilt" in request.text and "tilt" in request.instructions))

    question = {"question_id": "q", "question": "Why seasons?", "reference": "The axis is tilted"}
    causes = "The tilt of the axis", "The distance from the sun"
    answers = [
        {"question_id": "q", "answer": f"{causes[n % 2]}, as on page {n}"}
        for n in range(_ANSWERS_TIMED + 2)
    ]
    with MockJudge(reply) as server:
        client.judges.add("slow", "slow", server.url)
        questions = [question | {"max_score": "1"}]
        client.grade(questions, answers[:2], judge="slow")  # Warms the workers.
        server.requests.clear()
        _, seconds = timed(lambda: client.grade(questions, answers[2:], judge="slow"))
    show(f"{_ANSWERS_TIMED:,} answers", {"seconds": seconds, "requests": len(server.requests)})


if __name__ == "__main__":
    main()
