"""A real private stack, kept warm for all the tests here."""

from types import SimpleNamespace

import pytest

from fewmark import Client, demo
from tests.stack.commands import runner
from tests.support.csv_files import read, write


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="session")
def client(home):
    with Client(home=home) as client:
        client.migrate()
        yield client
        client.down()


@pytest.fixture(scope="session")
def run(client, home):
    return runner(home)


@pytest.fixture(scope="session")
def exam(tmp_path_factory):
    questions, answers = demo.copy_to(tmp_path_factory.mktemp("exam"))
    return SimpleNamespace(questions=questions, answers=answers)


@pytest.fixture(scope="session")
def english(exam, tmp_path_factory):
    """The demo's one English prose question, which needs only the small encoder."""
    folder = tmp_path_factory.mktemp("english")
    files = {
        name: write(folder / path.name, [r for r in read(path) if r["question_id"] == "seasons"])
        for name, path in vars(exam).items()
    }
    return SimpleNamespace(**files)


@pytest.fixture(scope="session")
def sums(tmp_path_factory):
    """Thirty unmarked answers to one sum, which the rules settle. Every third is wrong."""
    folder = tmp_path_factory.mktemp("sums")
    question = {"question_id": "q", "question": "What is 6 × 7?", "reference": "42", "max_score": 1}
    answers = [
        {"answer_id": f"{i:03}", "question_id": "q", "answer": "42" if i % 3 else str(100 + i)}
        for i in range(30)
    ]
    return SimpleNamespace(
        questions=write(folder / "questions.csv", [question]),
        answers=write(folder / "answers.csv", answers),
    )
