"""Made-up exams and texts, and the commands that work on them with tiny real models."""

import random
from dataclasses import dataclass
from pathlib import Path

from tests.support import random_models
from tests.support.csv_files import write

_TOPICS = {
    "weather": "rain wind cloud storm snow frost thunder breeze fog hail",
    "money": "bank loan price tax wage profit debt share bond rent",
    "sport": "goal match team race coach score league ball medal sprint",
}
_FILLERS = "the a of and because when some more very then it was is we they"


@dataclass(frozen=True)
class Work:
    """A command, less the options that name what it makes."""

    words: tuple[str | Path, ...]
    rows: int

    @property
    def trains(self) -> bool:
        return self.words[0] == "train"


def build(folder: Path, seed: int) -> dict[str, Work]:
    """Each fit leaves rows for its apply tasks, so that faults fall on both."""
    rng, encoder, lm = random.Random(seed), folder / "encoder", folder / "lm"
    random_models.masked_lm(encoder)
    random_models.causal_lm(lm)
    large, small = exam(folder / "large", rng, [2000, 60]), exam(folder / "small", rng, [30, 30])
    texts, labels = news(folder / "news", rng, 5000)
    tuned: tuple[str | Path, ...] = ("--method", "demonstrations", "--lm", lm, "--epochs", "2")
    fully: tuple[str | Path, ...] = ("--encoder", encoder, "--full")
    return {
        "grading": Work(("grade", *large, "--encoder", encoder), 2060),
        "classification": Work(("classify", texts, "--labels", labels, *fully), 5000),
        "training": Work(("train", *small, "--encoder", encoder, *tuned), 60),
    }


def exam(folder: Path, rng: random.Random, sizes: list[int], marked: int = 20) -> tuple[Path, Path]:
    """A question for each size, with so many answers. One on its topic is right."""
    questions, answers = [], []
    for topic, size in zip(_TOPICS, sizes, strict=False):
        name = f"{folder.name}-{topic}"
        questions.append({"question_id": name, "reference": _sentence(rng, topic), "max_score": 1})
        for number in range(size):
            about = topic if number % 2 else rng.choice([t for t in _TOPICS if t != topic])
            score = number % 2 if number < marked else ""
            answers.append({"question_id": name, "answer": _sentence(rng, about), "score": score})
    numbered = ({"answer_id": f"a{number}"} | row for number, row in enumerate(answers))
    return write(folder / "questions.csv", questions), write(folder / "answers.csv", numbered)


def news(folder: Path, rng: random.Random, size: int) -> tuple[Path, Path]:
    """Texts, the first six of them labelled, and their labels."""
    topics = [list(_TOPICS)[number % len(_TOPICS)] for number in range(size)]
    rows = (
        {"id": f"t{number}", "text": _sentence(rng, topic), "label": topic * (number < 6)}
        for number, topic in enumerate(topics)
    )
    labels = ({"label": topic} for topic in _TOPICS)
    return write(folder / "texts.csv", rows), write(folder / "labels.csv", labels)


def _sentence(rng: random.Random, topic: str) -> str:
    words = rng.sample(_TOPICS[topic].split(), 3) + rng.sample(_FILLERS.split(), 3)
    return " ".join(rng.sample(words, len(words)))
