"""How the rules and the samples share the decision."""

import dataclasses

import pytest

from fewmark_shared.records import Point, Question
from fewmark_worker.grading import constants, gaussian
from fewmark_worker.runtime.encoder import Encoder

INTEREST = Question(
    "q", "本金 2400 元，年利率 5%，求一年的利息。", (Point("", ("2400×5%=120元",), 4),)
)
RIGHT = ["2400×5%=120元", "利息=2400×0.05=120元", "120元", "利息是120元", "2400*5/100=120"]
WRONG = ["2400×50%=1200元", "2400+5=2405元", "利息是240元", "48元"]
ONE_SLIP_AWAY = ["2400×5%=-120元", "利息是-120元", "利息是128元", "2400×6%=144元", "12元"]

ENTRY = "借：银行存款 5000\n贷：主营业务收入 5000"
SALE = Question("q", "销售商品一批，价款 5000 元已存入银行。编制分录。", (Point("", (ENTRY,), 2),))


def outcomes(sitting, texts):
    return [(mark.score, mark.review) for mark in sitting.marks(texts)]


def test_the_rules_alone_load_no_encoder(sit, monkeypatch):
    monkeypatch.delattr(Encoder, "warm")
    sitting = sit(INTEREST, batch=RIGHT + WRONG)
    assert outcomes(sitting, RIGHT) == [(4, False)] * len(RIGHT)
    assert [mark.score for mark in sitting.marks(WRONG)] == [0] * len(WRONG)
    assert sitting.fitted.pretrained == []


def test_a_large_class_is_marked_on_its_reasons_with_no_encoder(sit, monkeypatch):
    question = Question("q", "What is half of 12?", (Point("", ("6",), 1),))
    reasons = {"because 12 shared by two is that": 1, "because I guessed it": 0}
    openings = ["6", "It is 6", "I think 6", "The answer is 6", "We get 6", "So 6", "Clearly 6"]
    marks = {f"{o} {reason}": mark for o in openings for reason, mark in reasons.items()}
    samples, rest = dict([*marks.items()][:10]), dict([*marks.items()][10:])
    monkeypatch.setattr(constants, "ALL_ENCODED", len(rest) - 1)
    assert sit(question, samples, rest, full=True).fitted.pretrained
    first = sit(question, samples, rest)
    regrade = dataclasses.replace(first.context, is_regrade=True)
    assert gaussian.fit([first.training_set], regrade)[0].pretrained
    monkeypatch.delattr(Encoder, "warm")
    sitting = sit(question, samples, rest)
    assert [mark.score for mark in sitting.marks(rest)] == [*rest.values()]
    assert sitting.fitted.pretrained == []
    assert len(sitting.suggest(2)) == 2


@pytest.mark.parametrize("count", [1, 2, 4])
def test_samples_that_agree_with_the_rules_change_nothing(sit, count):
    samples = dict.fromkeys(RIGHT[:count], 4) | dict.fromkeys(WRONG[: count - 1], 0)
    others = [*RIGHT[count:], *ONE_SLIP_AWAY]
    assert outcomes(sit(INTEREST, samples), others) == outcomes(sit(INTEREST), others)


def test_one_careless_mark_does_not_credit_a_wrong_digit_or_sign(sit):
    samples = dict.fromkeys(RIGHT[:4], 4) | dict.fromkeys(WRONG, 0) | {"答：120元": 0}
    sitting = sit(INTEREST, samples, ONE_SLIP_AWAY)
    alone = sit(INTEREST).marks(ONE_SLIP_AWAY)
    assert [m.score for m in sitting.marks(ONE_SLIP_AWAY)] == [m.score for m in alone]
    assert sitting.mark(RIGHT[4]).score == 4


def test_a_journal_entry_with_one_wrong_digit_or_side_is_not_like_a_right_one(sit):
    samples = {
        ENTRY: 2,
        "贷：主营业务收入 5000\n借：银行存款 5000": 2,
        "借：库存现金 50\n贷：应收账款 50": 0,
    }
    wrong = [ENTRY.replace("5000", "5001"), "贷：银行存款 5000\n借：主营业务收入 5000"]
    assert outcomes(sit(SALE, samples), wrong) == outcomes(sit(SALE), wrong)
    assert all(score < 2 for score, _ in outcomes(sit(SALE, samples), wrong))


def test_markers_who_give_part_marks_for_a_slip_are_followed(sit):
    slips = {f"2400×5%={n}元": 3 for n in (130, 110, 125, 140)}
    sitting = sit(INTEREST, dict.fromkeys(RIGHT[:4], 4) | dict.fromkeys(WRONG, 0) | slips)
    assert sit(INTEREST).mark("2400×5%=150元").score != 3
    assert sitting.mark("2400×5%=150元").score == 3
    assert outcomes(sitting, RIGHT[4:]) == [(4, False)]
    assert sitting.mark("利息是360元").score == 0


def test_markers_who_want_working_overrule_the_rules(sit):
    bare = ["120", "120元", "答：120元", "利息120元", "是120元"]
    worked = ["2400×5%=120元", "2400×0.05=120", "利息=2400×5%=120", "2400*5/100=120元"]
    sitting = sit(INTEREST, dict.fromkeys(bare, 1) | dict.fromkeys(worked, 4) | {"48元": 0})
    assert [mark.score for mark in sitting.marks(["利息为120元", "5%×2400=120元"])] == [1, 4]


def test_unreadable_working_goes_to_review_even_with_samples(sit):
    sitting = sit(INTEREST, dict.fromkeys(RIGHT, 4) | dict.fromkeys(WRONG, 0))
    assert sitting.mark("9^9^9^9=120元").review


def test_careless_markers_do_not_get_a_wrong_digit_or_sign_credited(sit):
    forms = [
        "2400×5%={}元",
        "利息是{}元",
        "{}元",
        "答：{}元",
        "一年的利息为{}元",
        "利息=2400×0.05={}",
    ]
    right = {form.format(120): 4 for form in forms}
    wrong = {form.format(n): 0 for form in forms for n in (240, 12)}
    careless = {"所以利息是120元": 0, "利息为1200元": 4}
    others = [form.format(n) for form in forms for n in (-120, 128, 210)]
    marks = sit(INTEREST, right | wrong | careless, others).marks(others)
    assert {mark.score for mark in marks} == {0}


def test_a_class_that_explains_is_not_marked_by_its_results_alone(sit):
    question = Question("q", "What is 3/5 of 120?", (Point("", ("72",), 1),))
    reasons = [
        "because you divide by the bottom and times by the top",
        "because one fifth is 24 and you need three of them",
        "72 because it is the biggest",
        "72 because I guessed",
    ]
    worked = "because 120/5 = 24 and 24 × 3 = 72"
    explaining = sit(question, batch=[*reasons, worked])
    assert [mark.review for mark in explaining.marks([*reasons, worked])] == [True] * 4 + [False]
    assert "ReasoningUnmarked" in explaining.reasons(reasons[0])
    calculating = sit(question, batch=[reasons[2], worked, "72", "24", "There are 72."])
    assert outcomes(calculating, ["72", "24"]) == [(1, False), (0, False)]


def test_only_a_marked_answer_vouches_for_a_word_that_the_rules_do_not_know(sit):
    others = dict.fromkeys(RIGHT, 4) | dict.fromkeys(WRONG, 0)
    assert outcomes(sit(INTEREST, others), ["红利为120元"]) == [(4, True)]
    vouched = sit(INTEREST, others | {"红利是120元": 4})
    assert outcomes(vouched, ["红利为120元", "罚款为120元"]) == [(4, False), (4, True)]
