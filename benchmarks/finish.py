"""The share of an exam that a person marks before nothing is left, and the error among the rest.

The true marks stand in for the marker, but for the share --wrong of them. The peer is a frozen
encoder under logistic regression, which asks for its least sure answers until it expects the same
error among the others.
"""

import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import arguments, by, shuffled
from benchmarks.metrics import show
from fewmark import Client
from fewmark_shared.language import language_of
from fewmark_shared.records import agrees
from fewmark_worker.grading.scale import agreement
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS, Encoder
from fewmark_worker.runtime.models import Models
from tests.support.csv_files import Record, read

Marks = Mapping[str, float]
"""By the answer's id."""

_MAX_ERROR = 0.05
_PEER_STRENGTH = 10
_PEER_FEWEST = 10
_ROWS_TO_JUDGE_A_QUESTION = 100


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", default=["grading/*", "classes/*"], help="patterns")
    parser.add_argument("--wrong", type=float, default=0, help="such as 0.05")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Client(home=Path(scratch, "home")) as client:
        models = Models()
        for folder in (each for sets in given.sets for each in sorted(given.data.glob(sets))):
            answers, key = read(folder / "answers.csv"), folder / "questions.csv"
            tops = {row["question_id"]: float(row["max_score"]) for row in read(key)}
            marker = with_slips(answers, tops, given.wrong)
            show(folder.name, figures(answers, tops, by_fewmark(client, key, answers, marker)))
            show("  the peer", figures(answers, tops, by_peer(models, answers, tops, marker)))


def with_slips(answers: Sequence[Record], tops: Mapping[str, float], share: float) -> Marks:
    """A slip is any whole mark that does not agree with the true one."""
    dice, marks = random.Random(0), {}
    for row in answers:
        truth, top = float(row["score"]), tops[row["question_id"]]
        others = [mark for mark in range(int(top) + 1) if not agrees(mark, truth, top)]
        marks[row["answer_id"]] = dice.choice(others) if dice.random() < share else truth
    return marks


def rounds() -> Iterator[int]:
    """How many answers a question each round asks for: five, or a third of all so far."""
    asked = 0
    while True:
        yield (count := max(5, asked // 3))
        asked += count


def by_fewmark(
    client: Client, key: Path, answers: Sequence[Record], marker: Marks, judge: str | None = None
) -> Marks:
    """The automatic marks that are left."""
    name = judge or key.parent.name
    client.exams.create(name, key, [row | {"score": ""} for row in answers], judge=judge)
    for count in rounds():
        if not (rows := client.exams.next(name, count)):
            break
        client.exams.mark(name, [{"answer_id": row.id, "score": marker[row.id]} for row in rows])
    return {
        o.row.id: float(o.result.value) for o in client.exams.results(name) if o.status == "auto"
    }


def by_peer(
    models: Models, answers: Sequence[Record], tops: Mapping[str, float], marker: Marks
) -> Marks:
    language = language_of(row["answer"] for row in answers)
    encoder, automatic = Encoder.warm(models, DEFAULT_ENCODERS[language]), dict[str, float]()
    for question, own in by("question_id", answers).items():
        rows = shuffled(own, "answer_id", 0)
        vectors = encoder.encode([row["answer"] for row in rows]).vectors
        given = np.array([str(marker[row["answer_id"]]) for row in rows])
        marked, rest = np.arange(0), np.arange(len(rows))
        for count in rounds():
            marked, rest = np.append(marked, rest[:count]), rest[count:]
            if not len(rest):
                break
            if len(marked) < _PEER_FEWEST or len(set(given[marked])) < 2:
                continue
            model = LogisticRegression(C=_PEER_STRENGTH).fit(vectors[marked], given[marked])
            scale = model.classes_.astype(float)
            chances = model.predict_proba(vectors[rest]) @ agreement(scale, scale, tops[question])
            if 1 - chances.max(1).mean() <= _MAX_ERROR:
                ids = (rows[each]["answer_id"] for each in rest)
                automatic |= zip(ids, scale[chances.argmax(1)].tolist(), strict=True)
                break
            rest = rest[np.argsort(chances.max(1))]
    return automatic


def figures(
    answers: Sequence[Record], tops: Mapping[str, float], automatic: Marks
) -> dict[str, float]:
    """`worst_question` is among those with enough automatic marks to tell."""
    rest = by("question_id", (row for row in answers if row["answer_id"] in automatic))
    wrong = [
        [not agrees(automatic[row["answer_id"]], float(row["score"]), tops[name]) for row in rows]
        for name, rows in rest.items()
    ]
    large = [fmean(own) for own in wrong if len(own) >= _ROWS_TO_JUDGE_A_QUESTION]
    return {
        "effort": 1 - len(automatic) / len(answers),
        "auto_error": sum(map(sum, wrong)) / max(1, len(automatic)),
    } | ({"worst_question": max(large)} if large else {})


if __name__ == "__main__":
    main()
