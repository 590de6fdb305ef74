import pytest

from fewmark.results import Results, RowOutcome
from fewmark_shared.records import Label, LabelSet, Point, Question


@pytest.fixture(scope="session")
def questions():
    return (
        Question("Q1", "Why is the sky blue?", (Point("", ("Blue light scatters most.",), 2),)),
        Question("Q2", "计算利息。", (Point("算式", ("600*1%",), 2), Point("结果", ("6万元",), 1))),
    )


@pytest.fixture(scope="session")
def labels():
    return LabelSet((Label("sport"), Label("财经", description="钱"), Label("-1")))


@pytest.fixture
def file(tmp_path):
    def write(text, name="input.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture(scope="session")
def results_of():
    def make(subjects, pairs, columns=()):
        outcomes = [RowOutcome(row, result, "en") for row, result in pairs]
        by_id = {subject.id: subject for subject in subjects}
        return Results(1, "exam:1", by_id, columns, lambda: iter(outcomes))

    return make
