"""What `fewmark check` says of a key."""

import pytest

from fewmark.reports.keys import lines
from fewmark_shared.records import Point, Question, Tolerance
from fewmark_worker.keys.describe import describe


def described(text, reference, marks=1):
    return describe(Question("q", text, (Point("", (reference,), marks),)))


def test_each_printed_part_has_its_marks_kind_and_demands():
    key = described(
        "(a) Find the area. (b) Factorise x^2-9.",
        "(a) 6 × 4 = 24 M1\n24 ÷ 2 = 12 A1 (b) (x+3)(x-3) [1]",
        3,
    )
    area, factors = key.points
    assert (area.name, area.max_score, area.kinds) == ("(a)", 2, ("amount",))
    assert (area.results, area.method_marks) == (("12",), (("6 × 4 = 24", 1),))
    assert (factors.kinds, factors.demands) == (("expression",), ("factorised",))
    assert not [line for line in lines(key) if "!" in line]


def test_notes_to_the_marker_are_shown():
    [point] = described("What is the chance?", "1/2 (accept 0.5; do not accept 1:2)").points
    assert (point.accepted, point.refused) == (("1/2", "0.5"), ("1:2",))
    [point] = described("Find g.", "15 (accept 14 to 16)").points
    assert point.tolerance == Tolerance(1)


def test_a_chinese_key_is_described_in_chinese_with_its_shared_marks():
    key = described(
        "（1）求利息。（2）写出分录。", "（1）600×1%=6万元（2）借：财务费用 6 贷：应付利息 6", 4
    )
    assert key.marks_shared
    assert {"  (1): 数值（2 分）", "  (2): 会计分录（2 分）"} < set(lines(key))
    assert "平均分配" in list(lines(key))[1]


@pytest.mark.parametrize(
    ("text", "reference", "doubt"),
    [
        ("Find the length.", "12 ⊕", "“⊕” was not understood"),
        ("Which is it? Explain why.\nA. red\nB. blue", "B", "own answer would not"),
        ("Discuss.", "", "no reference"),
    ],
)
def test_a_doubt_is_flagged(text, reference, doubt):
    [flagged] = [line for line in lines(described(text, reference)) if line.strip()[0] == "!"]
    assert doubt in flagged
