"""Keys and answers that look like something that they are not."""

import pytest

from fewmark_shared.records import Point, Question
from fewmark_worker.keys import AnswerKey, divide

CHOICES = "(1) B (2) D (3) A"
SOLVED = "3x = 15 M1\nx = 5 A1"
DOMAIN = "[1，+∞)（或{x|x≥1}）"
WORK = "（1）G=mg=2kg×10N/kg=20N（2分）（2）W=Gh=20N×3m=60J（2分）"


def sure_mark(question, key, top, answer):
    """None where a person or a model must decide."""
    divided = divide(Question("q", question, (Point("", (key,), top),))).question
    results = AnswerKey(divided).judge(answer)
    if any(result.prose or result.needs_review for result in results):
        return None
    return sum(r.share * p.max_score for r, p in zip(results, divided.points, strict=True))


@pytest.mark.parametrize(
    ("question", "key", "top", "answer", "mark"),
    [
        ("Choose A-D.", CHOICES, 3, "BDA", 3),
        ("Choose A-D.", CHOICES, 3, "（1）B（2）D（3）C", 2),
        ("Choose A-D.", CHOICES, 3, "B D", None),
        ("Choose A-D.", CHOICES, 3, "(b) (d) (a)", 3),
        ("(1)哪些正确？(2)哪些错误？", "(1)①② (2)③", 2, "①②；③", 2),
        ("(a) Expand. (b) Find y.", "(a) 2x + 6 (b) 7", 2, "2x +6", None),
        ("填空。", "（1）变大（1分）（2）不变（1分）（3）变小（1分）", 3, "变大，变小", None),
        ("（1）求重力。（2）求功。", WORK, 4, "（1）20N（2）60J", 4),
        ("Give the journal entry.", "Debit cash, credit sales", 1, "sales", None),
        ("求定义域。", DOMAIN, 2, "1", 0),
        ("求定义域。", DOMAIN, 2, "x≥1", 2),
        ("Solve 3x + 1 = 16.", SOLVED, 2, "x=15", None),
        ("Solve 3x + 1 = 16.", SOLVED, 2, "3x=15, x=4", 1),
        ("Solve 3x + 1 = 16.", SOLVED, 2, "x=5", 2),
        ("Find the change from 50 for 6 pens at 7.", "6 × 7 M1\n8 A1", 2, "8", 2),
        ("Name the gas.", "carbon dioxide (do not accept carbon)", 1, "carbon dioxide", 1),
        (
            "The ____ (invent) changed life.",
            "【答案】invention【解析】名词。",
            1,
            "inventions",
            None,
        ),
        ("Solve 2x + 1 = 13.", "x = 6", 2, "2x=14\nx=6", None),
        ("Solve 2x + 1 = 13.", "x = 6", 2, "2x=12\nx=6", 2),
        ("Find the interval.", "(48.0, 52.0)", 2, "50 ± 2", None),
        ("几点？", "晚上12点", 1, "00:00", 1),
        ("几点？", "晚上8点5分", 1, "20:05", 1),
        ("Find the time taken.", "2:30", 1, "14:30", None),
        ("Work out 37 ÷ 5.", "7 r 2", 1, "7r²", None),
        ("求最大速度。", "20 m/s", 12, "v + 5v²/72 = 120，解得 v = 20 m/s", None),
        ("求最大速度。", "20 m/s", 12, "20 m/s", 12),
    ],
)
def test_a_mark_is_sure_only_where_it_is_right(question, key, top, answer, mark):
    assert sure_mark(question, key, top, answer) == mark


@pytest.mark.parametrize(
    ("question", "key", "answer", "wrong_mark"),
    [
        ("Find the range of x.", "between 3 and 7", "5", 2),
        ("求x的取值范围。", "在3到7之间", "5", 2),
        ("Find x.", "20 (accept 12 to 13)", "20", 0),
        ("Share 40 in the ratio 3:5.", "M1 40 ÷ 8 (= 5)\nA1 15 and 25", "5", 0),
        ("求总价。", "36元（2分），只写算式（0分）", "36元", 0),
    ],
)
def test_a_misread_key_gives_no_sure_mark(question, key, answer, wrong_mark):
    assert sure_mark(question, key, 2, answer) != wrong_mark
