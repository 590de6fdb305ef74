"""Moodle's Responses, as its source lays them out for each setting of the quiz and the report."""

import csv
import io
from itertools import permutations

import pytest

from fewmark.files import read_answers, read_questions, write_questions_template
from fewmark_shared.errors import InputError
from tests.support.csv_files import read

ABOUT = ["Last name", "First name", "Email address", "Status", "Started", "Completed", "Grade/10"]
START, END = "2 March 2026  9:00 AM", "2 March 2026  9:10 AM"


def finished(student, *cells):
    return ["L", student, f"{student}@x.test", "Finished", START, END, "-", *cells]


@pytest.fixture
def export(file):
    def write(header, *rows):
        text = io.StringIO()
        csv.writer(text).writerows([header, *rows])
        return file(text.getvalue())

    return write


def template(path):
    write_questions_template(path.with_name("questions.csv"), path)
    return read(path.with_name("questions.csv"))


def answers(path, ids=None):
    rows = [{"question_id": name, "reference": ""} for name in ids] if ids else template(path)
    sheet = read_answers(path, read_questions(row | {"max_score": 1} for row in rows))
    return [(row.student_id, row.subject_id, row.text.text) for row in sheet.rows]


@pytest.mark.parametrize("with_texts", [False, True])
def test_every_freely_numbered_question_is_read(export, with_texts):
    numbers = ["1", "2a", "2(b)", "3.1", "3.10", "B", "iv", "Bonus 1"]
    words = ("Question", "Response") if with_texts else ("Response",)
    header = [f"{word} {number}" for number in numbers for word in words]
    found = answers(export(ABOUT + header, finished("a", *header)))
    assert [text for *_, text in found] == [f"Response {number}" for number in numbers]
    assert [name for _, name, _ in found][:5] == ["Q1", "Q2a", "Q2b", "Q3.1", "Q3.10"]


def test_a_teachers_own_ids_find_their_numbers(export):
    header = ["Response 2a", "Response 2b", "Response 3.1"]
    found = answers(export(ABOUT + header, finished("a", *"xyz")), ["第3题(1)", "2(b)", "Q2a"])
    assert [row[1:] for row in found] == [("Q2a", "x"), ("2(b)", "y"), ("第3题(1)", "z")]


def test_no_two_questions_get_one_id(export):
    header = [f"{word} {n}" for n in ("3", "3.1", "3.1") for word in ("Question", "Response")]
    rows = [finished(who, f"Random {who}", 1, "Why?", 2, "How?", 3) for who in "ab"]
    found = answers(export(ABOUT + header, *rows))
    assert [name for _, name, _ in found] == ["Q3.2", "Q3.1", "Q3.1.2", "Q3.3", "Q3.1", "Q3.1.2"]


@pytest.mark.parametrize(
    "form",
    [
        "Note: which are cities?\n: {}\n; {}\n; {}",
        "Note: which are cities?: {}; {}; {}",
        "Match. {{{0}; {1}; {2}}} -> {{{2}; {0}; {1}}}",
        "[[1]] is a city.; [[1]] -> {{{} / {} / {}}}",
    ],
)
def test_shuffled_options_make_one_question(export, form):
    orders = list(permutations(["Paris", "Rome", "Nile"]))
    rows = [
        finished(i, form.format(*order), "Rome", "; ".join(o for o in order if o != "Nile"))
        for i, order in enumerate(orders)
    ]
    path = export([*ABOUT, "Question 1", "Response 1", "Right answer 1"], *rows)
    assert [(row["question_id"], row["reference"]) for row in template(path)] == [
        ("Q1", "Paris; Rome")
    ]
    assert len(answers(path)) == len(answers(path, ["1"])) == len(orders)


@pytest.mark.parametrize(
    "texts",
    [
        ("Simplify: 2 : 6", "Simplify: 6 : 2"),
        ("Largest?: 1; 2", "Largest?: 1; 3"),
        ("3 / 4", "4 / 3"),
    ],
)
def test_questions_that_differ_stay_apart(export, texts):
    rows = [finished(i, text, "1") for i, text in enumerate(texts)]
    assert len(template(export([*ABOUT, "Question 1", "Response 1"], *rows))) == 2


def test_with_all_tries_each_question_counts_as_it_was_last_answered(export):
    path = export(
        [*ABOUT, "Response 1", "Response 2", "Response 3"],
        ["L", "a", "a@x.test", "", START, END, "", "5", "once", "-"],
        ["L", "a", "", "", START, END, "", "3", "-", "-"],
        ["L", "a", "", "Finished", START, END, "6.67", "4", "-", "-"],
        ["L", "b", "b@x.test", "", START, "-", "", "1", "-", "-"],
        ["L", "b", "", "In progress", START, "-", "-", "2", "-", "-"],
        finished("c", "x", "y", "z"),
    )
    found = answers(path)
    assert found[:3] == [
        ("a@x.test", "Q1", "4"),
        ("a@x.test", "Q2", "once"),
        ("a@x.test", "Q3", ""),
    ]
    assert [student for student, *_ in found[3:]] == ["c@x.test"] * 3


@pytest.mark.parametrize(
    ("header", "unfinished"),
    [
        ("姓,名,Email地址,状态,开始时间,完成时间,成绩/10.00,题目1,回答1,标准答案1", "逾期"),
        ("姓,名,电子邮件地址,状态,开始时间,完成时间,成绩/10.00,试题 1,作答 1,正确答案 1", "未交卷"),
    ],
)
def test_moodle_in_chinese(export, header, unfinished):
    path = export(
        header.split(","),
        ["张", "三", "a@x.test", "完成", START, END, "-", "2+2?", "4", "4"],
        ["王", "五", "c@x.test", unfinished, START, "-", "-", "2+2?", "-", "4"],
    )
    assert [list(row.values()) for row in template(path)] == [["Q1", "2+2?", "4", ""]]
    assert answers(path) == [("a@x.test", "Q1", "4")]


def test_a_random_question_that_the_key_lacks_is_refused(export):
    header = [*ABOUT, "Question 1", "Response 1"]
    path = export(header, finished("a", "Compute 3-1", "2"), finished("b", "Compute 5-1", "4"))
    key = [{"question_id": "q", "question": "Compute 3-1", "reference": "2", "max_score": 1}]
    with pytest.raises(InputError, match="some students got 'Compute 5-1'"):
        read_answers(path, read_questions(key))


@pytest.mark.parametrize("time", ["March {} 2026 9:00 AM", "{} Mar 2026 9:00", "2026-03-0{} 09:00"])
def test_attempts_go_by_their_start(export, time):
    rows = [["L", "a", "a@x.test", "Finished", time.format(day), END, "-", "x"] for day in (3, 1)]
    key = read_questions([{"question_id": "1", "reference": "x", "max_score": 1}])
    sheet = read_answers(export([*ABOUT, "Response 1"], *rows), key)
    assert [row.attempt for row in sheet.rows] == ["2", "1"]
