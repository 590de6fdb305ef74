from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark_shared.records import HumanMark, Point, Question
from fewmark_worker.grading.samples import MarkedAnswer
from fewmark_worker.grading.scale import add_up, scales_of, split

PLANTS = Question(
    "q",
    "What does a leaf take in, and what does it make?",
    (
        Point("takes", ("It absorbs carbon dioxide from the air.",), 1),
        Point("makes", ("It produces glucose for the plant.",), 1),
    ),
)
TAKES = {
    "it absorbs carbon dioxide": 1,
    "carbon dioxide comes in from the air": 1,
    "the leaf takes in carbon dioxide": 1,
    "it drinks up the soil": 0,
    "it catches some insects": 0,
}
MAKES = {
    "it produces glucose": 1,
    "glucose is made for the plant": 1,
    "then it makes glucose": 1,
    "it grows a flower": 0,
    "it turns into wood": 0,
}
ANSWERS = {f"{a} and {b}": (TAKES[a], MAKES[b]) for a, b in product(TAKES, MAKES)}


@pytest.mark.parametrize("by_point", [True, False])
def test_points_are_learnt_apart_from_marks_by_point_or_from_totals(sit, by_point):
    texts = list(ANSWERS)
    samples = {t: HumanMark(sum(ANSWERS[t]), ANSWERS[t] if by_point else ()) for t in texts[::2]}
    sitting = sit(PLANTS, samples, texts[1::2])
    marks = sitting.marks(texts)
    assert [mark.points for mark in marks] == list(ANSWERS.values())
    assert all(mark.score == sum(mark.points) for mark in marks)
    cited = {fact.point for fact in marks[1].evidence if type(fact).__name__ == "LikeSamples"}
    assert cited == ({"takes", "makes"} if by_point else {""})


def test_without_samples_each_point_is_judged_by_its_own_means(sit):
    question = Question(
        "q",
        "A car goes 150 km in 3 hours. Find its speed, and name the force that slows it.",
        (Point("speed", ("150/3=50 km/h",), 2), Point("force", ("Friction slows the car.",), 1)),
    )
    both, one = sit(question).marks(["150/3=50 km/h. Friction slows it.", "150/3=50 km/h. Magic."])
    assert (both.points, one.points) == ((2, 1), (2, 0))
    assert both.review


def test_numeric_points_add_up_automatically(sit):
    points = Point("area", ("8×3=24",), 2), Point("perimeter", ("2×(8+3)=22",), 1)
    sitting = sit(Question("q", "A rectangle is 8 by 3. Find its area and perimeter.", points))
    mark = sitting.mark("area: 8×3=24, perimeter: 2×(8+3)=22")
    assert (mark.score, mark.points, mark.review) == (3, (2, 1), False)


@pytest.mark.parametrize(
    ("top", "step", "seen", "scale"),
    [
        (3, None, [1], [0, 1, 2, 3]),
        (1.5, None, [], [0, 0.5, 1, 1.5]),
        (1, None, [0.25], [0, 0.25, 0.5, 0.75, 1]),
        (5, 2, [1], [0, 2, 4, 5]),
    ],
)
def test_the_allowed_marks(top, step, seen, scale):
    marked = [MarkedAnswer("s", "text", score, (), 1.0) for score in seen]
    [found] = scales_of(Question("q", "", (Point("", (), top, step),)), marked)
    assert found.tolist() == scale


def test_a_very_fine_scale_stays_small_and_keeps_the_marks_used():
    question = Question("q", "", (Point("", (), 1000),))
    [scale] = scales_of(question, [MarkedAnswer("s", "text", 123.45, (), 1.0)])
    assert len(scale) < 110
    assert {0, 123.45, 1000} <= set(scale)


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 99))
def test_a_split_makes_its_total(tops, seed):
    dice = np.random.default_rng(seed)
    scales = [np.arange(top + 1) / 2 for top in tops]
    chances = [dice.dirichlet(np.ones(len(scale)), 5) for scale in scales]
    possible, summed = add_up(scales, chances)
    totals = dice.choice(possible, 5)
    levels = split(
        scales, chances, np.full((5, len(tops)), np.nan) if tops[1:] else totals[:, None], totals
    )
    assert summed.sum(1) == pytest.approx(1)
    assert levels.sum(1) / 2 == pytest.approx(totals)
