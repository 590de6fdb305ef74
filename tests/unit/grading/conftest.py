"""Two small model-written, model-labelled exams, and a way to sit them."""

from collections import Counter
from dataclasses import dataclass
from itertools import product

import pytest

from fewmark_shared.options import Options
from fewmark_shared.records import HumanMark, Point, Question, Text
from fewmark_worker.artifacts import Artifact
from fewmark_worker.grading import gaussian
from fewmark_worker.method import Context, Sample, TrainingSet


@dataclass
class Exam:
    """`answers` maps each text to its true mark. Samples and the rest share no text."""

    question: Question
    answers: dict[str, float]

    @property
    def samples(self):
        return dict(list(self.answers.items())[::3])

    @property
    def rest(self):
        return {text: mark for text, mark in self.answers.items() if text not in self.samples}


def _exam(text, reference, openings, claims):
    question = Question("q", text, (Point("", (reference,), 2),))
    answers = {opening + claim: claims[claim] for claim, opening in product(claims, openings)}
    return Exam(question, answers)


EXAMS = {
    "en": _exam(
        "Explain why a metal spoon in hot soup soon feels hot at the handle.",
        "Metal is a good conductor, so heat travels along the spoon from the soup to the handle.",
        ["", "Because ", "I think ", "It is because ", "The reason is that "],
        {
            "metal is a good conductor so the heat travels along the spoon": 2,
            "metal is a conductor and heat travels from the soup to the handle": 2,
            "the heat travels along the metal, which is a good conductor": 2,
            "metal is a good conductor and carries heat from the soup": 2,
            "heat travels up the spoon as the metal is a conductor": 2,
            "the heat moves into the spoon": 1,
            "the heat goes up it": 1,
            "it is shiny and smooth": 0,
            "the kitchen is warm today": 0,
            "your hand is cold": 0,
            "it was left in the sun": 0,
        },
    ),
    "zh": _exam(
        "请解释为什么冬天戴眼镜进入室内，镜片会变得模糊。",
        "室内的水蒸气遇到冷的镜片，液化成小水珠附在镜片上。",
        ["", "因为", "我认为", "这是因为", "原因是"],
        {
            "室内的水蒸气遇到冷的镜片液化成了小水珠": 2,
            "水蒸气遇冷液化，变成小水珠附在镜片上": 2,
            "空气中的水蒸气在冷的镜片上液化成水珠": 2,
            "镜片很冷，水蒸气在上面液化成小水珠": 2,
            "水蒸气碰到冷镜片就液化成了水珠": 2,
            "镜片上有了水": 1,
            "上面起了一层水雾": 1,
            "眼镜的度数太低了": 0,
            "屋里的灯光很暗": 0,
            "外面的灰尘太多": 0,
            "人的眼睛累了": 0,
        },
    ),
}


class Sitting:
    """A fit, and its artifact loaded again from the bytes that the store would keep."""

    def __init__(
        self,
        models,
        question,
        samples=(),
        batch=(),
        base=None,
        peers=None,
        judge=None,
        others=(),
        **options,
    ):
        marks = samples.items() if isinstance(samples, dict) else samples
        self.question = question
        replies = (lambda prompts: [*map(judge, prompts)]) if judge else None
        self.context = Context(
            Options(**options),
            models,
            base or {},
            replies=replies,
            exam_marks=lambda _: others,
            peers=lambda _: peers or {},
        )
        marked = {text for text, _ in marks}
        self.training_set = TrainingSet(
            question,
            [
                Sample(f"s{n}", Text(text), m if isinstance(m, HumanMark) else HumanMark(m))
                for n, (text, m) in enumerate(marks)
            ],
            Counter(Text(text) for text in batch if text not in marked),
            len(set(batch) - marked),
            Counter(Text(text) for text in batch if text in marked),
        )
        [self.fitted] = gaussian.fit([self.training_set], self.context)
        self.artifact = Artifact.from_bytes(self.fitted.artifact.to_bytes())
        self.model = gaussian.load(self.artifact, self.context)

    def marks(self, texts):
        return self.model.apply(self.question, [Text(text) for text in texts])

    def mark(self, text):
        return self.marks([text])[0]

    def reasons(self, text):
        return {type(fact).__name__: fact for fact in self.mark(text).evidence}

    def suggest(self, count):
        return [text.text for text in gaussian.suggest(self.training_set, count, self.context)]


@pytest.fixture(scope="session")
def sit(models):
    return lambda *args, models=models, **options: Sitting(models, *args, **options)


@pytest.fixture(scope="session")
def exams():
    return EXAMS


@pytest.fixture(scope="session")
def taught(sit):
    return {name: sit(exam.question, exam.samples, exam.rest) for name, exam in EXAMS.items()}


@pytest.fixture(scope="session")
def untaught(sit):
    return {name: sit(exam.question, batch=exam.answers) for name, exam in EXAMS.items()}
