import csv
from pathlib import Path

import pytest

from fewmark_shared.explanations import explain
from fewmark_shared.records import Point, Question, Tolerance
from fewmark_worker.arithmetic import Rules

HERE = Path(__file__).parent


def judge(reference, answer, question="", **point):
    references = (reference,) if isinstance(reference, str) else reference
    point = Point("", references, **{"max_score": 2, **point})
    (judgement,) = Rules(Question("q", question, (point,))).judge(answer)
    return judgement


def signal(judgement, name):
    return getattr(judgement.findings, name)


def variants():
    for line in (HERE / "variants.txt").read_text("utf-8").splitlines():
        sign, text = line[:1], line[2:].replace("⏎", "\n")
        if sign == "?":
            question, reference = text.split(" :: ")
        elif sign not in ("", "#"):
            yield question, reference, text, sign


@pytest.mark.parametrize(("question", "reference", "answer", "sign"), list(variants()))
def test_variant(question, reference, answer, sign):
    found = judge(reference, answer, question)
    if sign in "+-":
        assert (found.share, found.needs_review) == (float(sign == "+"), False)
    else:
        assert found.needs_review or (sign == "~" and found.share <= 0.5)


with (HERE / "expressions.csv").open(encoding="utf-8-sig", newline="") as file:
    CASES = list(csv.DictReader(file))


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_case(case):
    top = float(case["max_score"])
    found = judge(case["reference"], case["answer"], case["question"], max_score=top)
    if case["expect"] == "full":
        assert (found.share, found.needs_review) == (1, False)
    elif case["expect"] == "withheld":
        assert found.needs_review or found.share <= 0.5
    else:
        assert int(found.share * top) == int(case["expect"])


def test_an_explanation_quotes_the_step_and_points_at_it():
    answer = "<p>利息＝６００&times;2%=12</p>"
    (fact,) = judge("600×1%=6", answer).evidence
    assert explain([fact], "en") == "600×2% = 12 is true, but the reference has 600×1% = 6."
    assert [answer[start:end] for start, end in fact.spans] == ["６００&times;2%=12"]


@pytest.mark.parametrize(
    ("answer", "share", "slip"),
    [
        ("50000-5000=44000, 44000/5=8800", 0.5, 1),
        ("50000-5000=44000/5=8800", 0.5, 1),
        ("(50000-5000)/5=8000", 0.5, 1),
        ("50000+5000=55000, 55000/5=11000", 0, 0),
        ("50000+5000=54000, 54000/5=10800", 0, 0),
        ("50000-5000=45000, 45000/4=11250", 0.5, 0),
    ],
)
def test_a_slip_is_told_from_a_wrong_method(answer, share, slip):
    found = judge("(50000-5000)/5=9000", answer)
    assert (found.share, signal(found, "slip_carried")) == (share, slip)
    assert found.needs_review == bool(share)


@pytest.mark.parametrize(
    ("reference", "tolerance", "inside", "outside"),
    [
        ("826.45", Tolerance(0.5), "826", "825.9"),
        ("200万元", Tolerance(0.01, relative=True), "2,020,000元", "202.1万元"),
        ("5%", Tolerance(0.1), "0.051", "5.2%"),
        ("200/3=66.67", Tolerance(0), "66.67", "66.667"),
    ],
)
def test_tolerance(reference, tolerance, inside, outside):
    assert judge(reference, inside, tolerance=tolerance).share == 1
    assert judge(reference, outside, tolerance=tolerance).share == 0


@pytest.mark.parametrize(
    ("question", "reference", "answer"),
    [
        ("Why does the flag have 13 stripes?", "because there were 13 original colonies", "13"),
        ("", "Terminals 1 and 2 are connected", "1 and 2"),
        ("Which rule applies?", "Article 5", "5"),
        ("Should it invest?", "NPV = 120 - 100 = 20, so the project should be accepted", "20"),
        ("判断处理是否正确。", "不正确。应确认收入100+100=200万元。", "200万元"),
        ("", "应确认收入200万元，因为控制权已经转移给客户", "200万元"),
        ("时间复杂度是多少？", "单链表不可以。双链表可以，时间复杂度为O(1)。", "1"),
        ("", "photosynthesis", "6"),
        ("", "", "6"),
    ],
)
def test_a_number_alone_does_not_settle_a_reference_in_prose(question, reference, answer):
    found = judge(reference, answer, question)
    assert found.prose
    assert signal(found, "has_number") == 1


def test_the_best_reference_counts():
    assert judge(("6", "7"), "7").share == 1
    assert judge(("6", "half a dozen eggs in a box"), "6").share == 1
    assert judge(("6", "it depends on the rate"), "it depends").prose


def test_signals_follow_an_explanation_in_words():
    question = r"A box has \( 120 \) counters. \( \frac{3}{5} \) are red. How many are red?"
    found = judge("72", "I divided 120 by 5 then times 3", question)
    assert [signal(found, n) for n in ("result_derived", "uses_givens", "false_step")] == [1, 1, 0]
    assert signal(judge("72", "120 divided by 3 is 30", question), "false_step") == 1


@pytest.mark.parametrize(
    "answer",
    [
        "9^9^9^9=6",
        "9" * 3000 + "+1=6",
        "(" * 900 + "6" + ")" * 900,
        "√" * 900 + "6",
        "1+" * 3000 + "1=6",
        "1e999999=6",
        "6/0=6",
        "0^-1=6",
    ],
    ids=lambda answer: answer[:12],
)
def test_a_limit_sends_the_answer_to_review(answer):
    for reference in ("6", "a reference in words"):
        found = judge(reference, answer)
        assert found.unreadable
        assert not found.share
        assert found.evidence
