"""The default grader's accuracy through the stack, the true marks standing in for the marker.

Samples are drawn at random or, with --rounds, chosen by `suggest` so many a question at a time.
"""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.datasets import arguments, by, shuffled
from benchmarks.metrics import show, trust
from fewmark import Client
from fewmark_shared.agreement import qwk
from fewmark_shared.records import agrees
from tests.support.csv_files import Record, read


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", default="grading/*", help="a pattern of folders within --data")
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--rounds", type=int, nargs="+")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Client(home=Path(scratch, "home")) as client:
        for folder in sorted(given.data.glob(given.sets)):
            questions, answers = folder / "questions.csv", read(folder / "answers.csv")
            if given.rounds:
                draws = _chosen(client, questions, answers, given.rounds)
            else:
                draws = (drawn(answers, given.samples, seed) for seed in range(given.seeds))
            for shown in draws:
                client.grade(questions, shown, marks := Path(scratch, "marks.csv"))
                count = sum(bool(row["score"]) for row in shown)
                show(f"{folder.name}, {count:,} marked", figures(answers, read(marks)))


def drawn(answers: Sequence[Record], samples: int, seed: int) -> list[Record]:
    """The answers, with the marks of only so many a question."""
    own = by("question_id", answers).values()
    picked = (row for rows in own for row in shuffled(rows, "answer_id", seed)[:samples])
    return _revealed(answers, {row["answer_id"] for row in picked})


def _chosen(
    client: Client, questions: Path, answers: Sequence[Record], rounds: Sequence[int]
) -> Iterator[list[Record]]:
    marked: set[str] = set()
    for count in rounds:
        job = client.suggest(questions, _revealed(answers, marked), count)
        marked |= {row.id for row in client.jobs.suggestions(job.id)}
        yield _revealed(answers, marked)


def _revealed(answers: Sequence[Record], marked: set[str]) -> list[Record]:
    return [a if a["answer_id"] in marked else a | {"score": ""} for a in answers]


def figures(answers: Sequence[Record], marks: Sequence[Record]) -> dict[str, float]:
    """Over the answers that no person has marked."""
    rest = [
        mark | {"truth": answer["score"]}
        for answer, mark in zip(answers, marks, strict=True)
        if mark["status"] != "human"
    ]
    kappas = [
        qwk([float(row["truth"]) for row in rows], [float(row["score"]) for row in rows])
        for rows in by("question_id", rest).values()
    ]
    right = [agrees(float(r["score"]), float(r["truth"]), float(r["max_score"])) for r in rest]
    return {"qwk": fmean(kappas)} | trust(right, [row["status"] == "review" for row in rest])


if __name__ == "__main__":
    main()
