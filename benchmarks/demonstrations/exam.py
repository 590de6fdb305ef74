"""Part `eedi_map` as the paper does its data: two thirds of the questions are the past exam."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.datasets import by, shuffled
from fewmark_shared.records import HumanMark, Point, Question, Text
from fewmark_worker.method import Context, Sample, TrainingSet
from tests.support.csv_files import read

TESTS = 120
"""How many of each question's answers are kept for testing."""
PAST_SAMPLES = 200
"""How many answers to each past question are used in pre-training."""


@dataclass(frozen=True)
class Marked:
    """A question's marked answers in a seeded order. Samples are the first of `answers`."""

    question: Question
    answers: Sequence[Sample[HumanMark]]
    tests: Sequence[Sample[HumanMark]]

    @property
    def reference(self) -> str:
        return self.question.points[0].references[0]

    @property
    def test_texts(self) -> list[Text]:
        return [sample.text for sample in self.tests]

    def training_set(
        self, samples: int, batch: Sequence[Text] = ()
    ) -> TrainingSet[Question, HumanMark]:
        return TrainingSet(self.question, self.answers[:samples], Counter(batch), len(set(batch)))


@dataclass(frozen=True)
class Trial:
    """One cell of the table. A method returns its marks for each target's test answers."""

    history: Sequence[Marked]
    targets: Sequence[Marked]
    samples: int
    context: Context


def history_and_targets(data: Path, seed: int) -> tuple[list[Marked], list[Marked]]:
    folder = data / "grading" / "eedi_map"
    answers, marked = by("question_id", read(folder / "answers.csv")), []
    for row in sorted(read(folder / "questions.csv"), key=lambda row: row["question_id"]):
        point = Point("", (row["reference"],), float(row["max_score"]))
        samples = [
            Sample(answer["answer_id"], Text(answer["answer"]), HumanMark(float(answer["score"])))
            for answer in shuffled(answers[row["question_id"]], "answer_id", seed)
        ]
        question = Question(row["question_id"], row["question"], (point,))
        marked.append(Marked(question, samples[:-TESTS], samples[-TESTS:]))
    past = 2 * len(marked) // 3
    return marked[:past], marked[past:]
