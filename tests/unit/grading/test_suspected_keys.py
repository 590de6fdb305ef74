"""Most of a class gives one result that the key calls wrong."""

import pytest

from fewmark_shared.records import Point, Question


def question(text, reference, marks=1):
    return Question("q", text, (Point("", (reference,), marks),))


AREA = question("Find the area of a 6 cm by 8 cm rectangle.", "42")
CLASS = ["48", "48", "48.0", "6 × 8 = 48", "48 cm²", "42", "14", "", "", ""]


def test_the_common_result_goes_to_review_however_it_is_written(sit):
    sitting = sit(AREA, batch=CLASS)
    assert [mark.review for mark in sitting.marks(CLASS)] == [True] * 5 + [False] * 5
    assert sitting.reasons("6 × 8 = 48")["KeySuspected"].result == "48"


@pytest.mark.parametrize(
    "batch", [["48"] * 4, ["48"] * 6 + ["42"] * 4, ["48"] * 5 + ["14"] * 5], ids=str
)
def test_too_few_or_too_small_a_share_stay_automatic(sit, batch):
    assert not sit(AREA, batch=batch).mark("48").review


def test_one_mark_by_a_person_confirms_the_key(sit):
    mark = sit(AREA, {"48.0": 0}, CLASS).mark("6 × 8 = 48")
    assert (mark.score, mark.review) == (0, False)


@pytest.mark.parametrize("samples", [{"15": 0}, {"42.0": 1}, {"48.0": 1}], ids=str)
def test_other_marks_do_not(sit, samples):
    assert "KeySuspected" in sit(AREA, samples, CLASS).reasons("48")


@pytest.mark.parametrize(
    ("asked", "common", "other"),
    [
        (question("哪个是金属？\nA. 硫\nB. 铁\nC. 氧", "A"), ["B", "b", "选B"], "C"),
        (question("Expand 2(x+3).", "2x+5"), ["2x+6", "2x + 6"], "2x+3"),
        (question("What kind of reaction is burning?", "endothermic"), ["exothermic"], "no idea"),
    ],
)
def test_other_kinds_of_key_are_suspected(sit, asked, common, other):
    sitting = sit(asked, batch=[*(common * 5)[:5], other])
    assert all("KeySuspected" in sitting.reasons(text) for text in common)
    assert "KeySuspected" not in sitting.reasons(other)


def test_only_the_part_in_question_is_named(sit):
    asked = question("(a) What is 6 × 7? (b) What is 9 + 4?", "(a) 42 [1] (b) 12 [1]", 2)
    sitting = sit(asked, batch=["(a) 42 (b) 13"] * 4 + ["(a) 41 (b) 13"])
    assert sitting.reasons("(a) 41 (b) 13")["KeySuspected"].point == "(b)"
    assert not sitting.mark("(a) 13 (b) 12").review
