import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewmark_shared.explanations import explain
from fewmark_shared.records import Point, Question
from fewmark_worker.keys import AnswerKey


def judge(question, reference, answer):
    (judgement,) = AnswerKey(Question("q", question, (Point("", (reference,), 2),))).judge(answer)
    return judgement


def is_automatic(judgement):
    return not judgement.prose and not judgement.needs_review


@pytest.mark.parametrize(
    ("question", "reference", "answer", "named"),
    [
        ("What dose?", "5 × 20 = 100 grains", "100 g", "grains"),
        ("What dose?", "100", "100 drams", "drams"),
        ("计算递延所得税。", "递延所得税负债=100×25%=25万元", "递延所得税资产25万", "资产"),
        (
            "资产账面价值100万元。计算递延所得税。",
            "递延所得税负债=100×25%=25",
            "递延所得税资产25",
            "资产",
        ),
        ("How many?", "5", "5!", "!"),
        ("How many?", "5", "log 5", "log"),
        ("How many?", "6", "half a dozen", "dozen"),
        ("Find the flux.", "5 zW", "5 ZW", "ZW"),
        ("Find the area. Draw the shape.", "12", "12", "draw the shape"),
        ("Find it. Give your answer in Roman numerals.", "12", "24/2=12.0", "roman numerals"),
        ("Find the force. Give the unit.", "12 N", "12", "give the unit"),
        ("", "借：银行存款 5 贷：股本 5", "借：银行存款 5 贷：股本 5 冲回", "冲回"),
    ],
)
def test_what_was_not_read_is_named_for_review(question, reference, answer, named):
    found = judge(question, reference, answer)
    assert not is_automatic(found)
    assert named in explain(found.evidence, "en")


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("(1)10-6=4 (2)4000/4=1000", "(1)不会 (2)1000件"),
        ("All the dimensions, except the first one", "every one but the leftmost"),
        ("14:30", "7:15"),
    ],
)
def test_the_rules_do_not_decide_by_a_key_that_they_have_not_read_whole(reference, answer):
    assert judge("How many?", reference, answer).prose


@pytest.mark.parametrize(
    ("question", "reference", "answer", "named"),
    [
        ("计算商誉或营业外收入。", "商誉=800-700=100", "营业外收入=800-700=100", "商誉"),
        ("Give the size and direction.", "6 N to the left", "6 N", "left"),
    ],
)
def test_a_number_without_the_name_that_is_asked_for_earns_half(question, reference, answer, named):
    found = judge(question, reference, answer)
    assert found.share == 0.5
    assert named in explain(found.evidence, "en")


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("80 × 0.15 = 12 [2]", "2"),
        ("[2, 9)", "(2, 9]"),
        ("2Mg + O2 → 2MgO", "2"),
        ("12 cm² (do not accept 14)", "14"),
    ],
)
def test_a_number_that_only_stands_in_the_key_earns_nothing(reference, answer):
    assert judge("How many?", reference, answer).share == 0


@pytest.mark.parametrize("answer", ["[image]", "see my sheet", "a dozen", "the same as the cost"])
def test_finding_no_result_is_no_proof_of_a_wrong_one(answer):
    assert not is_automatic(judge("How many?", "12", answer))


SETTLED = [
    ("What is 15% of 80?", "80 × 0.15 = {}", "{}", "12"),
    ("How far does she walk?", "{} km", "She walks {} km.", "2.5"),
    ("计算应计提的利息。", "利息=600×1%={}万元", "应计提利息{}万元", "6"),
    ("What is the cost?", "{}", "40 × 3 = {}", "120"),
]
# None is a word, a unit or a sign that the rules know.
UNKNOWN = st.one_of(
    st.from_regex(r"[qxz][aeiou][qxz]{2,4}", fullmatch=True),
    st.text("鼋鼍蠡爨龘", min_size=1, max_size=3),
    st.text("§¶†‡∇∂∮⊗℘", min_size=1, max_size=2),
)
PLACES = st.sampled_from(["{0}{1}", "{0} {1}", "{1}{0}", "{1} {0}"])


@given(st.sampled_from(SETTLED), UNKNOWN, PLACES, st.booleans())
@settings(max_examples=400)
def test_something_unknown_at_the_result_is_never_passed_over(case, unknown, place, in_key):
    question, reference, answer, result = case
    assert is_automatic(judge(question, reference.format(result), answer.format(result)))
    changed = place.format(result, unknown)
    reference = reference.format(changed if in_key else result)
    assert not is_automatic(
        judge(question, reference, answer.format(result if in_key else changed))
    )


@pytest.mark.parametrize("words", ["一共", "一共要", "一起", "一定是", "一次性付", "十分便宜，"])
def test_a_numeral_within_a_word_is_no_second_result(words):
    judgement = judge("每本书12元，买5本共多少元？", "60元", f"5×12＝60 答：{words}60元")
    assert judgement.share == 1
    assert is_automatic(judgement) or "一共" not in words


def test_a_numeral_that_counts_is_still_read():
    assert judge("用了多久？", "10分钟", "十分钟").share == 1
    assert judge("得了几分？", "10分", "一共十分").share == 1
    assert judge("买5本共多少元？", "60元", "一共50元").share == 0
