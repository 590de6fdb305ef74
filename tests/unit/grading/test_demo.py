"""The demo's school questions, as docs/reference/keys.md shows them. Model-labelled."""

import pytest

from fewmark import demo
from fewmark.files import read_questions
from tests.support.csv_files import read

REVIEW = None
MARKS = {
    "journey": [4, 4, REVIEW, 1, REVIEW],
    "设备": [5, 3, 2, REVIEW],
    "air": [1, 1, 0, 0, REVIEW],
    "factorise": [2, 2, 0, 0],
    "density": [2, 2, 0, 0],
    "magnesium": [2, 2, 0, REVIEW],
}


@pytest.mark.parametrize("name", MARKS)
def test_the_school_questions_are_marked_with_no_samples(sit, tmp_path, name):
    demo.copy_to(tmp_path)
    [question] = [q for q in read_questions(tmp_path / "school-questions.csv") if q.id == name]
    rows = read(tmp_path / "school-answers.csv")
    answers = [row["answer"] for row in rows if row["question_id"] == name]
    marks = sit(question, batch=answers).marks(answers)
    assert [REVIEW if mark.review else mark.score for mark in marks] == MARKS[name]
