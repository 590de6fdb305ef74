import pytest

from fewmark_shared.evidence.grading import NoAttempt
from fewmark_shared.evidence.keys import FollowedThrough, MethodMarks, Refused
from fewmark_shared.records import Point, Question
from fewmark_worker.keys import AnswerKey, divide

BUNS = "A tray has 4 rows of 9 buns. (a) How many buns are there? (b) How many are on 3 trays?"
BUNS_ZH = "一盘面包有4行，每行9个。（1）一盘有多少个？（2）3盘有多少个？"
PENS = "Pens cost 7 each. Find the change from 50 when 6 are bought."
ORGAN = "Name the organ that makes urine."
CHANGE_OF_STATE = "湿衣服晾干是哪种物态变化？"


def key_of(text, key, marks):
    return AnswerKey(divide(Question("q", text, (Point("", (key,), marks),))).question)


def outcomes(key, answer):
    """For each point its share, or `?` where no check settles it."""
    return " ".join("?" if r.needs_review or r.prose else f"{r.share:g}" for r in key.judge(answer))


def facts(result, kind):
    return [fact for fact in result.evidence if isinstance(fact, kind)]


@pytest.mark.parametrize(
    ("text", "key"), [(BUNS, "(a) 36 [1] (b) 108 [2]"), (BUNS_ZH, "（1）36（1分）（2）108（2分）")]
)
@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("(a) 36 (b) 108", "1 1"),
        ("1) 4 × 9 = 36\n2) 36 × 3 = 108", "1 1"),
        ("①36 ②108", "1 1"),
        ("第一问36，第二问108", "1 1"),
        ("(b) 108 (a) 36", "1 1"),
        ("36 (b) 108", "1 1"),
        ("36\n108", "1 1"),
        ("(a) 36 (b) 77", "1 0"),
        ("(a) 25 (b) 108", "0 1"),
        ("(a) 108 (b) 36", "0 0"),
        ("(a) 36", "1 0"),
        ("(b) 108", "0 1"),
        ("(a) (b) 108", "0 1"),
        ("(1)36 (2)不会", "1 0"),
        ("(a) 36, and 108 on three trays", "? ?"),
    ],
)
def test_each_part_is_marked_by_itself(text, key, answer, expected):
    assert outcomes(key_of(text, key, 3), answer) == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        *((f"B{between}D{between}A", "1 1 1") for between in ("\n", "; ", "，", "、", " ")),
        ("B\nC\nA", "1 0 1"),
        ("D\nB\nA", "0 0 1"),
        ("(1) B (3) A", "1 0 1"),
    ],
)
def test_choices_without_labels_are_taken_in_order(answer, expected):
    key = key_of("Choose A, B, C or D for each.", "(1) B (2) D (3) A", 3)
    assert outcomes(key, answer) == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("(a) (i) 14 (ii) 19 (b) 36", "1 1 1"),
        ("(a) (i) 19 (ii) 14 (b) 36", "0 0 1"),
        ("(a) (ii) 19 (b) 50", "0 1 0"),
    ],
)
def test_parts_within_parts_are_marked_by_themselves(answer, expected):
    key = key_of("(a) (i) Find x. (ii) Find y. (b) Find z.", "(a) (i) 14 (ii) 19 (b) 36", 3)
    assert outcomes(key, answer) == expected


@pytest.mark.parametrize(
    ("answer", "pieces"),
    [
        ("(b) 108\n(a) 36", ["36", "108\n"]),
        ("(b) 108", ["", "108"]),
        ("36 and 108", ["36 and 108", "36 and 108"]),
    ],
)
def test_each_point_is_given_the_text_of_its_part(answer, pieces):
    assert key_of(BUNS, "(a) 36 (b) 108", 2).pieces(answer) == pieces


def test_a_skipped_part_is_explained_as_not_attempted():
    skipped, _ = key_of(BUNS, "(a) 36 (b) 108", 2).judge("(b) 108")
    assert skipped.evidence == (NoAttempt(point="(a)"),)


def test_evidence_names_its_part_and_points_into_the_whole_answer():
    answer = "(a) 36 (b) 108"
    results = key_of(BUNS, "(a) 36 (b) 108", 2).judge(answer)
    shown = {(f.point, answer[a:b]) for r in results for f in r.evidence for a, b in f.spans}
    assert shown == {("(a)", "36"), ("(b)", "108")}


@pytest.mark.parametrize(
    ("answer", "expected", "followed"),
    [
        ("(a) 4 × 9 = 32 (b) 32 × 3 = 96", "? 1", True),
        ("(a) 32 (b) 32 × 3 = 96", "0 1", True),
        ("(a) 36 (b) 36 × 3 = 108", "1 1", False),
        ("(a) 32 (b) 77", "0 0", False),
    ],
)
def test_ft_credits_right_work_from_an_earlier_slip(answer, expected, followed):
    key = key_of(BUNS, "(a) 4 × 9 = 36 B1\n(b) 36 × 3 = 108 B1ft", 2)
    assert outcomes(key, answer) == expected
    assert bool(facts(key.judge(answer)[1], FollowedThrough)) is followed


def test_without_ft_a_carried_slip_is_left_to_a_person():
    key = key_of(BUNS_ZH, "（1）4×9=36（2）36×3=108", 4)
    _, second = key.judge("（1）4×9=32（2）32×3=96")
    assert (second.findings.slip_carried, second.needs_review) == (1, True)


@pytest.mark.parametrize(
    "key",
    [
        "6 × 7 = 42 M1\n50 - 42 = 8 A1",
        "M1 for 6 × 7 (= 42)\nA1 for 50 - 42 = 8",
        "6×7=42（1分）\n50-42=8（1分）",
    ],
)
@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("8", "1"),
        ("6 × 7 = 42, 50 - 42 = 8", "1"),
        ("6 × 7 = 42, 50 + 42 = 92", "0.5"),
        ("19", "0"),
    ],
)
def test_a_method_earns_its_mark_and_the_result_earns_all(key, answer, expected):
    assert outcomes(key_of(PENS, key, 2), answer) == expected


def test_the_step_that_earned_a_method_mark_is_named():
    [result] = key_of(PENS, "6 × 7 = 42 M1\n50 - 42 = 8 A1", 2).judge("6 × 7 = 42, 50 + 42 = 92")
    assert facts(result, MethodMarks) == [MethodMarks(("6 × 7 = 42",))]


@pytest.mark.parametrize(
    ("text", "key", "answers"),
    [
        ("Find the probability.", "3/8 oe", {"3/8": "1", "0.375": "1", "6/16": "1", "5/8": "0"}),
        ("Find the probability.", "3/8 (do not accept 3:8)", {"3/8": "1", "3 : 8": "0"}),
        ("Find the mean.", "12.5 (accept 13)", {"12.5": "1", "13": "1", "17": "0"}),
        (ORGAN, "kidney (accept nephron)", {"Kidney": "1", "nephron": "1"}),
        (
            ORGAN,
            "kidney (do not accept bladder)",
            {"kidney": "1", "Bladder.": "0", "kidney and bladder": "?"},
        ),
        (ORGAN, "kidney (ignore left)", {"left kidney": "1", "kidney": "1"}),
        (CHANGE_OF_STATE, "蒸发（或汽化）", {"蒸发": "1", "汽化": "1"}),
        (CHANGE_OF_STATE, "蒸发（答汽化也得分，写沸腾不得分）", {"汽化": "1", "沸腾": "0"}),
        ("选出一项。A.铁 B.铜 C.锌 D.碳", "B或C", {"B": "1", "c": "1", "D": "0"}),
        (
            "Estimate the median.",
            "42 (accept 40 to 44)",
            {"40": "1", "43.5": "1", "44": "1", "39": "0", "45": "0"},
        ),
        ("估计中位数。", "在40～44之间均可", {"41": "1", "47": "0"}),
        ("Measure the angle.", "52° (±2°)", {"54°": "1", "50": "1", "57°": "0"}),
        ("Find the area.", "awrt 28.3", {"28.27": "1", "28.3": "1", "29.1": "0"}),
        ("一共有多少个？", "【答案】36【解析】4×9=36，易错成13", {"36": "1", "13": "0"}),
        ("选出一项。A.铁 B.铜 C.锌", "【答案】B【解析】A、C都不是红色", {"B": "1", "A": "0"}),
        ("一共有多少个？", "【答案】见解析【解析】4×9=36", {"36": "1", "25": "0"}),
    ],
)
def test_an_answer_is_marked_as_the_key_notes(text, key, answers):
    key = key_of(text, key, 1)
    assert {answer: outcomes(key, answer) for answer in answers} == answers


def test_a_refusal_is_explained_in_the_keys_words():
    [result] = key_of(ORGAN, "kidney (do not accept bladder)", 1).judge("Bladder")
    assert result.evidence == (Refused("bladder"),)
