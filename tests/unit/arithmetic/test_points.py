import pytest

from fewmark_shared.records import Point, Question
from fewmark_worker.keys import AnswerKey


def rules(text, **references):
    points = tuple(Point(name, (reference,), 2) for name, reference in references.items())
    return AnswerKey(Question("q", text, points))


def outcome(judgements):
    """A share, or `?` for review."""
    return " ".join(
        "?" if j.needs_review else "-" if j.prose else f"{j.share:g}" for j in judgements
    )


LOAN = rules("计算利息和本息合计。", a="利息=600×1%=6万元", b="本息合计=600+6=606万元")
SHOP = rules("Find the gross profit and the margin.", a="500 - 300 = 200", b="200/500 = 40%")
ASSET = rules("", base="50000-5000=45000", charge="45000/5=9000")
MIXED = rules(
    "计算利息，编制分录并说明理由。",
    a="利息=600×1%=6万元",
    b="借：财务费用 6 贷：应付利息 6",
    c="按照权责发生制，利息属于本期费用",
)
LINES = rules("", debit="Dr Cash 500", credit="Cr Sales 500")


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        (LOAN, "利息=600×1%=6万元；本息合计=600+6=606万元", "1 1"),
        (LOAN, "600*1%=6,600+6=606", "1 1"),
        (LOAN, "(1)6万元 (2)606万元", "1 1"),
        (LOAN, "6万元，606万元", "1 1"),
        (LOAN, "本息合计606万元，其中利息6万元", "1 1"),
        (LOAN, "利息6万元", "1 0"),
        (LOAN, "利息6万元，本息合计700万元", "1 0"),
        (LOAN, "6万元，700万元", "1 0"),
        (LOAN, "利息8万元，本息合计606万元", "0 1"),
        (LOAN, "600×2%=12万元，600+12=612万元", "0 ?"),
        (LOAN, "利息606万元，本息合计6万元", "? ?"),
        (LOAN, "606万元，6万元", "? ?"),
        (LOAN, "6万元或606万元", "? ?"),
        (LOAN, "5, 6, 7, 605, 606, 607", "? ?"),
        (LOAN, "不会", "? ?"),
        (SHOP, "Gross profit is $200 and the margin is 40%.", "1 1"),
        (SHOP, "a) 500-300=200 b) 200/300=66.7%", "1 0"),
        (SHOP, "500-300=200, 200/500=50%", "1 ?"),
        (SHOP, "500+300=200, margin 40%", "? 1"),
        (ASSET, "(50000-5000)/5=9000", "1 1"),
        (ASSET, "50000-5000=45000/5=9000", "1 1"),
        (ASSET, "50000-5000=45000, 45000/5=9000", "1 1"),
        (ASSET, "50000/5=10000", "0 0"),
        (MIXED, "利息=600×1%=6万元\n借：财务费用 6\n贷：应付利息 6\n因为权责发生制", "1 1 -"),
        (MIXED, "利息=600×1%=6万元\n借：管理费用 6\n贷：应付利息 6", "1 ? -"),
        (LINES, "Dr Cash 500\nCr Revenue 500", "1 1"),
        (LINES, "Dr Cash 500\nCr Sales 400", "1 0"),
    ],
)
def test_each_point_is_judged_on_its_own(question, answer, expected):
    assert outcome(question.judge(answer)) == expected


def test_evidence_names_its_point():
    judgements = LOAN.judge("利息6万元，本息合计700万元")
    assert [{fact.point for fact in j.evidence} for j in judgements] == [{"a"}, {"b"}]


def test_a_wrong_result_carried_into_the_next_point_earns_the_method():
    assert [j.share for j in LOAN.judge("600×2%=12万元，600+12=612万元")] == [0, 0.5]
