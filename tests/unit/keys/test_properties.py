"""What must hold of any printed key and any answer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewmark_shared.explanations import explain
from fewmark_shared.records import Point, Question
from fewmark_worker.keys import AnswerKey, divide

PIECES = [
    *(
        "(1)",
        "(2)",
        "（3）",
        "(a)",
        "(b)",
        "(i)",
        "(ii)",
        "①",
        "②",
        "第一问",
        "第二問",
        "1.",
        "2、",
    ),
    *(
        "（1分）",
        "（0.5分）",
        "（0分）",
        "……2分",
        " [1] ",
        " [2]",
        " M1 ",
        " A1ft",
        "\nB1 for ",
        "(2 marks)",
    ),
    *("accept ", "do not accept ", "ignore ", " oe", " or ", "或", "也得分", "不得分", " to ", "±"),
    *(
        "【答案】",
        "【解析】",
        "见解析",
        "awrt ",
        "their ",
        " because ",
        "可行",
        "借：",
        "iron",
        "B",
    ),
    *("12", "3.5", "x", *"0127()（）[]=+-×/.,;，。: \n"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
LABELS = [("(1)", "(2)", "(3)"), ("(a) ", "(b) ", "(c) "), ("第一问：", "第二问：", "第三问：")]


def labelled(parts, labels, between="\n"):
    return between.join(label + part for label, part in zip(labels, parts, strict=False))


labels = st.sampled_from(LABELS)
mixtures = texts | st.builds(labelled, st.lists(texts, min_size=2, max_size=3), labels)

RESULTS = [
    *("36", "-2.5", "3/8", "45%", "12 cm", "4 × 9 = 36", "120万元", "x = 4", "2x + 6", "3 r 2"),
    *("B", "正确", "kidney", "蒸发", "CO2", "3:25 pm", "The ice melts as it takes in heat"),
]
printed_parts = st.lists(
    st.tuples(st.sampled_from(RESULTS), st.integers(1, 3)), min_size=2, max_size=3
)


@given(mixtures, mixtures, mixtures, st.sampled_from([1, 2, 3, 4.5, 6]))
@settings(max_examples=120)
def test_any_key_is_divided_and_any_answer_is_judged(text, key, answer, marks):
    question = divide(Question("q", text, (Point("", (key,), marks),))).question
    assert sum(point.max_score for point in question.points) == pytest.approx(marks)
    answer_key = AnswerKey(question)
    for given_text in (answer, key):
        results = answer_key.judge(given_text)
        assert len(results) == len(question.points)
        for result in results:
            assert 0 <= result.share <= 1
            spans = [span for fact in result.evidence for span in fact.spans]
            assert all(0 <= start <= end <= len(given_text) for start, end in spans)
            assert bool(explain(result.evidence, "en")) == bool(result.evidence)


@given(
    printed_parts,
    labels,
    st.sampled_from(["", " [{}]", "（{}分）", " ({} marks)"]),
    st.sampled_from([" ", "\n", "；"]),
)
@settings(max_examples=60)
def test_a_divided_keys_own_text_gets_no_sure_zero(parts, labels, mark, between):
    key = labelled([result + mark.format(marks) for result, marks in parts], labels, between)
    total = sum(marks for _, marks in parts)
    question = divide(Question("q", "", (Point("", (key,), total),))).question
    assert len(question.points) == len(parts)
    answer = labelled([result for result, _ in parts], labels, between)
    assert all(r.share or r.needs_review or r.prose for r in AnswerKey(question).judge(answer))
