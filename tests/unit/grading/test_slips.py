"""One person's wrong mark stays on its own row."""

import pytest

from fewmark_shared.evidence.grading import SampleContradicted
from fewmark_shared.records import Point, Question

PRODUCT = Question("q", "What is 12 × 6?", (Point("", ("72",), 2),))
WORKED = {"12×6=72": 2, "It is 72": 2, "6×12=72": 2, "12+6=18": 0, "60": 0}


def lexical(sitting, text):
    mark = sitting.mark(text)
    return mark.score, mark.review


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("with_others", [False, True])
def test_no_marks_for_the_reference_teaches_nothing(sit, exams, language, with_others):
    exam = exams[language]
    [reference], others = exam.question.points[0].references, exam.samples if with_others else {}
    slipped = sit(exam.question, {reference: 0} | others, exam.rest)
    assert lexical(slipped, reference) == (2, True)
    assert slipped.reasons(reference)["SampleContradicted"] == SampleContradicted("s0", 0)
    assert slipped.fitted.held_out["s0"].score == 2
    right = [text for text, mark in exam.rest.items() if mark == 2]
    assert {mark.score for mark in slipped.marks(right)} == {2}


def test_a_near_copy_of_the_reference_counts_as_it(sit):
    question = Question("q", "Who chairs the Commons?", (Point("", ("the Speaker",), 1),))
    assert lexical(sit(question, {"Speaker!": 0}), "Speaker!") == (1, True)


def test_marks_for_no_attempt_do_not_spread(sit, exams):
    assert lexical(sit(exams["en"].question, {"I don't know": 2}), "I don't know") == (0, True)


def test_two_agreeing_marks_overrule_the_key_and_the_rules(sit):
    assert lexical(sit(PRODUCT, [("72", 0)]), "72") == (2, True)
    assert lexical(sit(PRODUCT, [("72", 0), ("72.", 0)]), "72") == (0, False)
    assert lexical(sit(PRODUCT, [*WORKED.items(), ("27", 2), ("27", 2)]), "27") == (2, False)


def test_a_mark_against_a_sure_rule_changes_no_other(sit):
    sitting = sit(PRODUCT, WORKED | {"It is 27": 2})
    assert lexical(sitting, "It is 27") == (0, True)
    assert "SampleContradicted" in sitting.reasons("It is 27")
    texts = ["27", "It is 28", "12*6=72"]
    assert [m.score for m in sitting.marks(texts)] == [m.score for m in sit(PRODUCT).marks(texts)]


def test_the_only_mark_of_its_kind_sends_that_kind_to_review(sit):
    sitting = sit(PRODUCT, {"The answer is 72": 0} | {str(wrong): 0 for wrong in range(11, 19)})
    assert lexical(sitting, "The product comes to 72") == (2, True)
    assert "SampleAgainstRules" in sitting.reasons("The product comes to 72")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_mark_against_the_other_marks_is_set_aside(sit, exams, language):
    exam = exams[language]
    slip, near = [text for text, mark in exam.rest.items() if mark == 2][:2]
    sitting = sit(exam.question, exam.samples | {slip: 0}, [*exam.rest, *[slip] * 20])
    assert [lexical(sitting, text) for text in (slip, near)] == [(2, True)] * 2
    assert "SampleContradicted" in sitting.reasons(slip)
    assert "SampleContradicted" not in sitting.reasons(near)


def test_the_more_rows_a_mark_would_settle_the_more_it_is_doubted(sit, exams):
    exam, text = exams["en"], "the heat moves up into the metal"
    few, many = (
        sit(exam.question, exam.samples | {text: 0}, [*exam.rest, *[text] * copies])
        for copies in (1, 200)
    )
    assert lexical(few, text) == (0, False)
    assert many.mark(text).review and "SampleContradicted" in many.reasons(text)


def test_an_outvoted_mark_is_named(sit):
    sitting = sit(PRODUCT, [("12×6=72", 2), ("12×6=72", 0), ("12×6=72", 2)])
    assert lexical(sitting, "12×6=72") == (2, True)
    assert sitting.reasons("12×6=72")["SampleContradicted"] == SampleContradicted("s1", 0)


def test_a_later_version_still_doubts_the_mark(sit):
    later = sit(PRODUCT, {"60": 0}, base={"q": sit(PRODUCT, {"72": 0}).artifact})
    assert later.reasons("72")["SampleContradicted"] == SampleContradicted("base:s0", 0)
