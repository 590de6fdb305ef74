import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewmark.reports.wrong_answers import Answer, Comparison
from fewmark_shared.records import Point, Question


def compare(question, key, wrong, right):
    answers = [Answer(text, 0, False) for text in wrong]
    return Comparison(Question("q", question, (Point("", (key,), 1),)), answers, right)


def kinds(*exam):
    found = compare(*exam).kinds()
    return [(kind.place, kind.wording, round(kind.share * len(exam[2]))) for kind in found]


def test_prose_is_sorted_by_the_idea_that_it_shares():
    near = [
        "The Earth is closer to the sun.",
        "we get closer to the sun in July",
        "In summer our orbit takes us closer to the Sun",
        "Being closer to the sun, it is hot",
    ]
    clouds = ["There are fewer clouds", "fewer clouds let heat in", "Summer has fewer clouds."]
    right = [f"The Earth is tilted to the sun, only {n} degrees" for n in range(20, 30)]
    exam = (
        "Why is summer warm?",
        "The axis is tilted, given the sun",
        [*near, *clouds, "idk"],
        right,
    )

    assert kinds(*exam) == [("within", "closer to the sun", 4), ("within", "fewer clouds", 3)]
    assert compare(*exam).kinds()[0].example in near
    left_out = [(each.wording, each.wrong_without) for each in compare(*exam).omissions()]
    assert left_out == [("tilted", 1), ("sun", 0.5)]


def test_a_verdict_is_told_from_its_negation():
    wrong = ["正确，鲸生活在水里。", "答：正确。它有鳍", "正确 因为会游泳", "正确，海里的都算"]
    right = ["不正确，鲸用肺呼吸。", "错误，鲸是哺乳动物", "不正确。鲸是胎生的"] * 4
    question = "判断是否正确：鲸是鱼。"
    assert kinds(question, "错误。鲸是哺乳动物。", wrong, right) == [("opening", "正确", 4)]


def test_working_is_sorted_by_its_result():
    wrong = ["40 × 30 = 1,200", "1200 m", "so it is 1200", "40 + 30 = 70", "70 m", "12"]
    right = ["2 × (40 + 30) = 140", "40 + 30 = 70, 70 × 2 = 140 m"] * 5
    found = kinds("Find the perimeter of a 40 m by 30 m field.", "140 m", wrong, right)
    assert found == [("result", "1200", 3), ("result", "70", 2)]


def test_where_no_one_is_right_the_questions_own_words_make_no_kind():
    wrong = [f"Green plants need {need}" for need in ("soil", "pots", "bees", "worms")]
    assert kinds("Green plants need what, to make food?", "light", wrong, []) == []


def test_a_large_class_is_sampled_and_says_so(make):
    texts = [f"It rusts, {n}" if n % 4 else f"Melting starts, {n}" for n in range(2000)]
    page = make.html([make.question()], [make.answer(0, text=text) for text in texts])
    counts = [int(n.replace(",", "")) for n in re.findall(r"<b>≈([\d,]+)<small>", page)]
    assert counts == pytest.approx([1500, 500], abs=80)


TEXTS = st.lists(st.sampled_from(["no", "heat", "对", "热量", "1,200", " ", "。", "ß", "\0"]))


@settings(derandomize=True, deadline=None)
@given(st.lists(TEXTS.map("".join) | st.text(), min_size=1), st.lists(TEXTS.map("".join)))
def test_no_answer_is_in_two_kinds_and_examples_are_real(wrong, right):
    found = compare("Why?", "heat", wrong, right).kinds()
    assert sum(kind.share for kind in found) <= 1 + 1e-9
    assert all(kind.example in wrong for kind in found)
