"""Questions, right answers and responses in the words of Moodle's export."""

import pytest

from fewmark_shared.explanations import explain
from fewmark_shared.records import Point, Question
from fewmark_worker.checks.choice import read_listed
from fewmark_worker.keys.answer_key import AnswerKey
from fewmark_worker.keys.points import divide


def shares(question, key, answer):
    divided = divide(Question("q", question, (Point("", (key,), 2),))).question
    results = AnswerKey(divided).judge(answer)
    assert all(explain(result.evidence, "zh") for result in results)
    return [None if r.needs_review or r.prose else r.share for r in results]


@pytest.mark.parametrize("end", ["\n", ""])
@pytest.mark.parametrize(
    "options",
    [
        ("MW", "mW", "Mw"),
        ("green", "dark green", "none of the above"),
        ("1/2", "2/4", "0.5"),
        ("B", "AB", "O"),
        ("Reject the offer", "Accept the offer", "Ignore it"),
        ("(1) up (2) down", "(1) down (2) up"),
        ("氮气", "氧气"),
    ],
)
def test_only_the_keys_option_is_right(options, end):
    question = f"Why is that so?{end}: " + f"{end}; ".join(reversed(options))
    assert [shares(question, options[0], o) for o in options] == [[1]] + [[0]] * len(options[1:])
    assert shares(question, options[0], "something typed") == [None]


def test_several_options_and_pairs_in_any_order():
    several = "Which are even?\n: 2\n; 3\n; 4", "2\n; 4"
    pairs = "Match.\n {Dog\n; Cat\n} -> {Kitten; Puppy}", "Dog\n -> Puppy; Cat\n -> Kitten"
    assert [shares(*several, a) for a in ("4\n; 2", "3", "2", "2\n; 3")] == [
        [1],
        [0],
        [None],
        [None],
    ]
    assert shares(*pairs, "Cat\n -> Kitten; Dog\n -> Puppy") == [1]
    assert shares(*pairs, "Cat\n -> Puppy; Dog\n -> Kitten") == [0]
    assert shares(*pairs, "Dog\n -> Puppy") == [None]


def test_an_option_may_hold_a_semicolon():
    assert shares("Then?\n: up; down\n; down; up", "up; down", "down; up") == [0]
    assert read_listed("up; down", "Then?: up; down; down; up; no; no") is None


@pytest.mark.parametrize(
    ("key", "question"),
    [("iron", "Choose from: iron; zinc"), ("1; 2", "Sort these.: 2; 1"), ("", "Why?")],
)
def test_other_lists_are_no_options(key, question):
    assert read_listed(key, question) is None


@pytest.mark.parametrize("form", ["part {}: {}", "第{}部分：{}", "部分 {}：{}"])
def test_each_blank_is_a_part(form):
    def written(*values):
        return "; ".join(form.format(*each) for each in enumerate(values, 1))

    question = "沸点是_____度，冰点是_____度", written(100, 0)
    assert shares(*question, written(0, 100)) == [0, 0]
    assert shares(*question, written(100, "")) == [1, 0]
