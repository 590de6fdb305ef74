import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark_worker.keys.marks import (
    Credit,
    as_increments,
    credits_in,
    follows_through,
    shared_evenly,
    without_marks,
)


@pytest.mark.parametrize(
    ("text", "credits"),
    [
        ("36元（2分）", [Credit("36元", 2)]),
        ("可行（0.5分），净现值为正（1.5分）", [Credit("可行", 0.5), Credit("净现值为正", 1.5)]),
        ("x=4……2分\ny=9……5分", [Credit("x=4", 2), Credit("y=9", 5)]),
        ("（4分）甲（1分）乙（3分）", [Credit("甲", 1), Credit("乙", 3)]),
        ("36 [2]", [Credit("36", 2)]),
        ("iron (1 mark); zinc (2 marks)", [Credit("iron", 1), Credit("zinc", 2)]),
        ("4 × 9 M1\n36 A1", [Credit("4 × 9", 1, method=True), Credit("36", 1)]),
        ("4 × 9 (M1) 36 (A2)", [Credit("4 × 9", 1, method=True), Credit("36", 2)]),
        ("M1 for 4 × 9\nA1 for 36", [Credit("4 × 9", 1, method=True), Credit("36", 1)]),
        ("36 M1 A1", [Credit("36", 2, method=True)]),
        ("36 B1ft", [Credit("36", 1, follows_through=True)]),
    ],
)
def test_printed_marks_are_read_with_their_text(text, credits):
    assert credits_in(text) == credits


@pytest.mark.parametrize(
    "text", ["36", "vitamin B1", "a[2]", "[2, 5]", "A1 + B1", "用时……5分钟", "3点25分", "（2分）"]
)
def test_what_only_looks_like_a_mark_earns_nothing(text):
    assert credits_in(text) == []


@pytest.mark.parametrize(
    ("text", "bare"),
    [("36元（2分）。", "36元"), ("36 [2]", "36"), ("B1 for 36", "36"), ("a[2]", "a[2]")],
)
def test_marks_are_taken_out_of_the_text(text, bare):
    assert without_marks(text) == bare


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, True) for text in ("36 A1ft", "36 (ft)", "36, allow ecf", "follow through")),
        *((text, False) for text in ("36 A1", "36 ft", "turn left")),
    ],
)
def test_ft_is_follow_through_unless_it_is_feet(text, expected):
    assert follows_through(text) is expected


@pytest.mark.parametrize(
    ("marks", "total", "expected"),
    [
        ([2, 3], 5, [2, 3]),
        ([2, 5, 6], 6, [2, 3, 1]),
        ([2, 3], 6, None),
        ([5, 2, 6], 6, None),
        ([3, 3], 3, None),
        ([], 2, None),
    ],
)
def test_marks_make_the_total_added_or_running(marks, total, expected):
    assert as_increments(marks, total) == expected


@pytest.mark.parametrize(
    ("total", "count", "step", "expected"),
    [
        (6, 3, 1, [2, 2, 2]),
        (5, 3, 1, [1, 2, 2]),
        (3, 2, 0.5, [1.5, 1.5]),
        (0.3, 3, 0.1, [0.1, 0.1, 0.1]),
        (2, 3, 1, None),
        (2.5, 2, 1, None),
    ],
)
def test_marks_are_shared_in_whole_steps(total, count, step, expected):
    assert shared_evenly(total, count, step) == expected


@given(st.integers(1, 9), st.integers(0, 30), st.sampled_from([0.25, 0.5, 1, 2]))
def test_shares_make_the_total_and_differ_by_a_step_at_most(count, spare, step):
    total = (count + spare) * step
    shares = shared_evenly(total, count, step)
    assert (len(shares), sum(shares)) == (count, total)
    assert max(shares) - min(shares) <= step <= min(shares)
