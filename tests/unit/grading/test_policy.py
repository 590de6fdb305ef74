"""The policy, around a scorer that is sure of whatever it is told to say. Model-labelled."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark_shared.evidence.grading import RulesDisagree, WordedLikeSample, WordReplaced
from fewmark_shared.language import language_of
from fewmark_shared.records import Point, Question
from fewmark_worker.grading.answers import AnswerParser
from fewmark_worker.grading.phrasing import Phrasing
from fewmark_worker.grading.policy import Policy, PolicyInputs, Prediction
from fewmark_worker.grading.samples import MarkedAnswer
from fewmark_worker.keys import AnswerKey

WRONG = ["nobody cares", "it was raining", "ask a friend", "天气不好", "运气太差"]
TEA = "Demand decreases because buyers switch to cheaper drinks."
WATER = "水蒸发时从周围吸热，使空气的温度降低。"


@pytest.fixture(scope="module")
def decide(models):
    def decide(reference, answer, score=2, samples=()):
        question = Question("q", "", (Point("", (reference,), 2),))
        marks = {reference: 2} | dict.fromkeys(WRONG, 0) | dict(samples)
        marked = [MarkedAnswer(text, text, mark, (), 1.0) for text, mark in marks.items()]
        levels = np.array([*marks.values()])[:, None]
        policy_inputs = PolicyInputs(
            question, [np.arange(3.0)], marked, levels, (), Phrasing(), False
        )
        parser = AnswerParser(AnswerKey(question), language_of([reference]), models)
        policy, parsed = Policy(policy_inputs, parser, 0.05), parser.parse(answer)
        prediction = Prediction([score], [np.eye(3)[score]], 0.999, ())
        pending = policy.without_scorer(parsed) or policy.with_scorer(
            parsed, prediction, policy.rule_marks(parsed)
        )
        return pending.settle(0.9)

    return decide


@pytest.mark.parametrize(
    ("reference", "right", "swapped"),
    [
        (TEA, "demand decreases as buyers switch", "demand increases as buyers switch"),
        (TEA, "the demand decreases as buyers switch", "the demand soars as buyers switch"),
        (TEA, "buyers switch so demand will decrease", "buyers switch so demand will just rise"),
        ("It is exothermic as heat is released.", "it is exothermic", "it is endothermic"),
        ("It is soluble in water.", "it would be soluble in water", "in water it is insoluble"),
        ("Mitosis makes identical cells.", "mitosis makes the cells", "meiosis makes the cells"),
        ("The moon blocks the sun.", "a moon blocks a sun", "the sun blocks the moon"),
        ("The moon blocks the sun.", "so the moon blocks it", "the moon is blocked by the sun"),
        (
            "Cash is a debit and sales is a credit.",
            "the cash is the debit, sales the credit",
            "the cash is the credit, sales the debit",
        ),
        (WATER, "水蒸发时会从周围吸热", "水蒸发时会从周围放热"),
        (WATER, "这使空气的温度降低了", "这使空气的温度升高了"),
        ("需求量会减少。", "所以需求量就减少了", "所以需求量就增加了"),
        ("月球挡住了太阳。", "是月球挡住了太阳", "月球被太阳挡住了"),
        ("月球挡住了太阳的光。", "是月球挡住了太阳", "是太阳挡住了月球"),
    ],
)
def test_a_swapped_key_word_is_not_automatic(decide, reference, right, swapped):
    assert not decide(reference, right).review
    mark = decide(reference, swapped)
    assert mark.review and isinstance(mark.evidence[-1], WordReplaced | RulesDisagree)


@pytest.mark.parametrize(
    ("reference", "marked", "answer"),
    [
        ("光比声音传播得快。", "答：声音比光传得慢。", "因为声音比光传得慢。"),
        (TEA, "People buy other drinks", "I think it is because people buy other drinks."),
    ],
)
@pytest.mark.parametrize(("given", "other"), [(2, 0), (1, 0), (0, 2)])
def test_no_scorer_overrules_a_mark_for_the_same_words(
    decide, reference, marked, answer, given, other
):
    doubt = WordedLikeSample(marked, given)
    overruled = decide(reference, answer, other, {marked: given})
    assert overruled.review and doubt in overruled.evidence
    assert doubt not in decide(reference, answer, given, {marked: given}).evidence


def test_a_sample_vouches_for_another_word(decide):
    answer = "the demand falls as buyers switch"
    assert decide(TEA, answer).evidence == (WordReplaced("falls", "decreases"),)
    assert not decide(TEA, answer, samples={"so demand falls": 2}).review
    assert decide(TEA, answer, samples={"so demand falls": 1}).review


@given(st.sampled_from([0, 1, 3, 4, 6, 7]), st.text("qxzjk", min_size=3, max_size=8))
def test_no_unknown_word_stands_for_a_key_word(decide, place, unknown):
    words = TEA.split()
    words[place] = unknown
    assert decide(TEA, " ".join(words)).review


def test_a_wrong_sample_put_right_gets_no_automatic_zero(decide):
    wrong = {"the demand for it increases a lot": 0}
    assert decide(TEA, "the demand for it decreases a lot", 0, wrong).review
    assert not decide(TEA, "demand increases a lot", 0, wrong).review


def test_a_claim_that_no_sample_makes_gets_no_automatic_credit(decide):
    claim = "the shops are hoarding all of the stock"
    assert decide(TEA, claim).review
    assert not decide(TEA, claim, samples={"the shops are hoarding stock": 2}).review


def test_an_answer_like_no_other_gets_no_automatic_zero_where_such_answers_can_be_right(decide):
    novel = "people substitute coffee"
    assert not decide(TEA, novel, 0).review
    assert decide(TEA, novel, 0, {"fewer packets get sold": 2}).review


@pytest.mark.parametrize("seed", range(10))
def test_jumbled_words_are_not_automatic(decide, seed):
    for reference, words, space in (
        (TEA, TEA.split(), " "),
        (WATER, ["水", "蒸发", "时", "从", "周围", "吸热", "使", "空气", "的", "温度", "降低"], ""),
    ):
        assert decide(reference, space.join(random.Random(seed).sample(words, len(words)))).review


def test_chinese_keywords_run_together_are_not_automatic(decide):
    assert decide(WATER, "蒸发吸热空气温度降低").review


def test_a_bare_number_gets_less_than_full_marks_for_prose(decide):
    mark = decide(TEA, "42")
    assert (mark.score, mark.review) == (1, True)


def test_a_scorer_cannot_go_against_the_rules_unseen(decide):
    assert not decide("12×6=72", "72").review
    for answer, score, ruled in (("27", 2, 0), ("72", 0, 2)):
        mark = decide("12×6=72", answer, score)
        assert mark.review and RulesDisagree(ruled) in mark.evidence


@pytest.mark.parametrize("reference", ["72", "借：银行存款 72\n贷：实收资本 72", TEA])
@pytest.mark.parametrize(
    "answer",
    [
        "Attachments: working.pdf (72 KB)",
        "[image]",
        "[my sums 72.jpg]",
        "IMG_0072.HEIC",
        "See attached.",
        "my working is in the photo",
        "见附件",
        "答案如图",
        '<img src="72.png">',
        "First I got 12 [image]",
    ],
)
def test_an_attachment_is_for_a_person_to_look_at(sit, reference, answer):
    sitting = sit(Question("q", "", (Point("", (reference,), 2),)), [(answer, 2), (answer, 2)])
    assert sitting.mark(answer).review and "Attachment" in sitting.reasons(answer)
    assert sitting.fitted.held_out == {}


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        (TEA, "demand decreases because buyers switch to cheaper drinks [image]"),
        ("The tendon is attached to the bone.", "a tendon is attached to the bone"),
        ("Save it as report.pdf", "save as report.pdf"),
    ],
)
def test_full_marks_beside_an_attachment_stand(decide, reference, answer):
    assert not decide(reference, answer).review


@pytest.mark.parametrize(
    ("reference", "written", "read"),
    [
        *(("600×1%=6万元", "gbk", read) for read in ("cp1252", "big5", "cp874", "mac_cyrillic")),
        *(("水蒸發時從周圍吸熱", "big5", read) for read in ("gb18030", "cp1252", "utf-8")),
        *(("青い光です", "cp932", read) for read in ("gb18030", "latin-1")),
        *(("6 × ½ = 3", "cp1252", read) for read in ("cp863", "mac_latin2")),
        ("北京", "gbk", "utf-8"),
    ],
)
def test_a_garbled_answer_or_key_gives_no_automatic_zero(decide, reference, written, read):
    garbled = reference.encode(written).decode(read, "replace")
    assert decide(reference, garbled, 0).review
    assert decide(garbled, reference, 0).review


@pytest.mark.parametrize(
    ("reference", "answer"),
    [("600×1%=6万元", "６００×２％＝１２萬元。"), ("3 µm", "4 µm"), ("含有羧基", "不会")],
)
def test_common_characters_are_not_taken_for_garbling(decide, reference, answer):
    assert not decide(reference, answer, 0).review


def test_an_option_is_no_copy_of_another_that_differs_in_its_capitals(sit):
    question = Question("q", "Which is right?\n: Paris\n; paris", (Point("", ("Paris",), 1),))
    sitting = sit(question, {"Paris": 1}, ["paris"])
    assert [mark.score for mark in sitting.marks(["Paris", "paris"])] == [1, 0]


@pytest.mark.parametrize("other", ["paris", "Paris."])
@pytest.mark.parametrize("marked", [{}, {"Paris": 1}])
def test_a_zero_for_such_an_option_is_not_against_the_key(sit, other, marked):
    text = f"Which is right?\n: Paris\n; {other}\n; Rome"
    sitting = sit(Question("q", text, (Point("", ("Paris",), 1),)), marked | {other: 0}, ["Rome"])
    marks = sitting.marks(["Paris", other])
    assert [(mark.score, mark.review) for mark in marks] == [(1, False), (0, False)]
