import pytest

from fewmark_shared.records import Point, Question, Tolerance
from fewmark_worker.keys import AnswerKey, Division, divide

TWO_PARTS = "A tray has 4 rows of 9 buns. (a) How many buns? (b) How many on 3 trays?"


def asked(key, marks, text="", **fields):
    return Question("q", text, (Point("", (key,), marks, **fields),))


def points_of(division):
    return [(p.name, *p.references, p.max_score) for p in division.question.points]


@pytest.mark.parametrize(
    ("key", "marks", "points"),
    [
        ("(a) 36 [1] (b) 108 [3]", 4, [("(a)", "36", 1), ("(b)", "108", 3)]),
        ("（1）36个（1分）（2）108个（2分）", 3, [("(1)", "36个", 1), ("(2)", "108个", 2)]),
        ("第一问：36……2分\n第二问：108……5分", 5, [("(1)", "36", 2), ("(2)", "108", 3)]),
        (
            "(a) 4 × 9 M1\n36 A1\n(b) 108 B1ft",
            3,
            [("(a)", "4 × 9 [1]\n36 [1]", 2), ("(b)", "108 (ft)", 1)],
        ),
        ("iron [1]\nzinc [2]", 3, [("point 1", "iron", 1), ("point 2", "zinc", 2)]),
        ("蒸发（1分）；液化（1分）", 2, [("要点1", "蒸发", 1), ("要点2", "液化", 1)]),
        (
            "【答案】(1)36（1分）(2)108（2分）【解析】(1)4×9 (2)36×3",
            3,
            [("(1)", "36", 1), ("(2)", "108", 2)],
        ),
    ],
)
def test_printed_marks_go_to_their_points(key, marks, points):
    division = divide(asked(key, marks))
    assert (points_of(division), division.shared) == (points, False)


@pytest.mark.parametrize(
    ("text", "key", "marks", "points"),
    [
        ("", "(a) 36 (b) 108", 4, [("(a)", "36", 2), ("(b)", "108", 2)]),
        ("", "(a) 36 (b) 108", 3, [("(a)", "36", 1), ("(b)", "108", 2)]),
        ("", "(a) 36 (b) 108", 1.5, [("(a)", "36", 0.5), ("(b)", "108", 1)]),
        ("", "(a) 36 [3] (b) 108 [3]", 4, [("(a)", "36", 2), ("(b)", "108", 2)]),
        (TWO_PARTS, "1. 36\n2. 108", 2, [("(1)", "36", 1), ("(2)", "108", 1)]),
        ("水由____和____组成。", "①氢 ②氧", 2, [("(1)", "氢", 1), ("(2)", "氧", 1)]),
        (
            "(a) (i) Find x. (ii) Find y. (b) Find z.",
            "(a) (i) 4 (ii) 9 (b) 36",
            3,
            [("(a)(i)", "4", 1), ("(a)(ii)", "9", 1), ("(b)", "36", 1)],
        ),
        (
            "该项目是否可行？",
            "可行，净现值为120万元",
            2,
            [("要点1", "可行", 1), ("要点2", "净现值为120万元", 1)],
        ),
        (
            "Find the angle. Give a reason.",
            "65° because alternate angles are equal",
            2,
            [("point 1", "65°", 1), ("point 2", "alternate angles are equal", 1)],
        ),
    ],
)
def test_marks_that_are_not_printed_are_shared_and_it_says_so(text, key, marks, points):
    division = divide(asked(key, marks, text))
    assert (points_of(division), division.shared) == (points, True)


def test_parts_take_the_marks_that_the_question_prints():
    question = asked("(a) 36 (b) 108", 4, "(a) Find x. [3] (b) Find y. [1]")
    assert points_of(divide(question)) == [("(a)", "36", 3), ("(b)", "108", 1)]


def test_each_point_keeps_the_step_and_the_tolerance():
    question = asked("(a) 36 (b) 108", 3, step=0.5, tolerance=Tolerance(2))
    assert divide(question).question.points == (
        Point("(a)", ("36",), 1.5, 0.5, Tolerance(2)),
        Point("(b)", ("108",), 1.5, 0.5, Tolerance(2)),
    )


@pytest.mark.parametrize(
    "question",
    [
        asked("36", 2),
        asked("", 2),
        asked("4 × 9 M1\n36 A1", 2),
        asked("(a) 36 (b) 108", 1),
        asked("(1)(2)", 2, "Which statements are true?"),
        asked("1. Boil the water.\n2. Cool the steam.", 2, "How is water distilled?"),
        asked("Two things matter most here: (1) heat (2) light", 2),
        Question("q", TWO_PARTS, (Point("", ("(a) 36 (b) 108", "36, 108"), 2),)),
        Question("q", TWO_PARTS, (Point("x", ("(a) 36 (b) 108",), 2), Point("y", ("7",), 1))),
    ],
)
def test_a_key_with_nothing_to_divide_stands_as_it_is(question):
    assert divide(question) == Division(question, shared=False)


@pytest.mark.parametrize(
    ("key", "references"),
    [
        ("①光（1分）②水（1分）", ["光", "水"]),
        ("1. light [1]\n2. water [1]", ["light", "water"]),
        ("①③（1分）②④（1分）", ["①③", "②④"]),
        ("①正确（1分）②错误（1分）", ["①正确", "②错误"]),
    ],
)
def test_the_numbers_of_worded_points_are_no_part_of_them(key, references):
    assert [*divide(asked(key, 2)).question.references] == references


@pytest.mark.parametrize(
    ("key", "answer", "shares"),
    [
        ("①光（1分）②水（1分）", "光和水", [1, 1]),
        ("①光（1分）②水（1分）", "需要光和水", [1, 1]),
        ("①光（1分）②水（1分）", "不需要光和水", []),
        ("①光（1分）②水（1分）", "光或水", []),
        ("氧气（1分）二氧化碳（1分）", "氧气和二氧化碳", [1, 1]),
        ("氧气（1分）二氧化碳（1分）", "二氧化碳和氧气", []),
        ("①增大（1分）②减小（1分）", "①增大②减小", [1, 1]),
        ("①增大（1分）②减小（1分）", "①减小②增大", []),
        ("①增大（1分）②减小（1分）", "②增大①减小", []),
        ("①增大（1分）②减小（1分）", "减小", []),
    ],
)
def test_one_points_term_is_not_held_against_another(key, answer, shares):
    checks = AnswerKey(divide(asked(key, 2, "需要什么？")).question).judge(answer)
    assert [c.share for c in checks if not (c.prose or c.needs_review)] == shares
