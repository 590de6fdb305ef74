"""The paper's steps that need no language model."""

import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit, softmax

from fewmark_shared.errors import ModelError
from fewmark_shared.records import Point, Question
from fewmark_worker.grading.demonstrations.augmentation import Example, augmented, marks_by_point
from fewmark_worker.grading.demonstrations.calibration import HeldOutResult, calibrate
from fewmark_worker.grading.demonstrations.labels import LabelToken, Scale, best_marks
from fewmark_worker.grading.demonstrations.selection import (
    DemonstrationPool,
    high_quality,
    remaining,
)
from fewmark_worker.grading.samples import MarkedAnswer
from fewmark_worker.runtime.retrieval import Index

BINARY, THREE = Scale((0.0, 1.0)), Scale((0.0, 1.0, 2.0))
TWO_POINTS = Question("q", "", (Point("a", ("6",), 1), Point("b", ("7",), 2)))


def marked(text, score, points=()):
    return MarkedAnswer(text, text, score, points, 1.0)


def example(sample, label):
    return Example("q", str(sample), "r", "x", 0, 1, BINARY.labels, label, (1, 0, 0))


def unit(angles):
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


@given(st.sets(st.integers(1, 200), min_size=1, max_size=30), st.data())
def test_a_model_that_meets_its_target_gives_that_mark(halves, data):
    scale = Scale((0.0, *(half / 2 for half in sorted(halves))))
    mark = data.draw(st.sampled_from(scale.marks))
    marks, _ = best_marks([scale], np.log(np.array([[scale.target(mark)]]) + 1e-12))
    assert marks.tolist() == [[mark]]


def test_an_all_or_nothing_point_has_the_papers_two_labels():
    assert BINARY.chances(np.array([[1.0, 9.0, 2.0]]))[0] == pytest.approx(softmax([1.0, 2.0]))


def test_the_sureness_of_a_total_counts_errors_that_cancel():
    marks, sureness = best_marks([BINARY] * 2, np.log([[[0.2, 1, 0.8], [0.7, 1, 0.3]]]))
    assert marks.tolist() == [[1, 0]]
    assert sureness == pytest.approx([0.8 * 0.7 + 0.2 * 0.3])


@pytest.mark.parametrize(
    ("score", "points", "expected"),
    [
        (3, (), [(1, True), (2, True)]),
        (0, (), [(0, True), (0, True)]),
        (2, (1, None), [(1, True), (1, True)]),
        (1.5, (), [(0.5, False), (1, False)]),
    ],
)
def test_a_total_is_shared_among_the_points_that_have_no_mark(score, points, expected):
    assert marks_by_point(TWO_POINTS, marked("x", score, points)) == expected


def test_only_a_point_with_full_marks_yields_negatives():
    examples = list(augmented(TWO_POINTS, [BINARY, THREE], [marked("2*3=6", 2, (0, 2))], seed=0))
    altered = [e for e in examples if e.altered]
    assert [e.label for e in examples if not e.altered] == [LabelToken.NO, LabelToken.YES]
    assert len({e.answer for e in altered} - {"2*3=6"}) == 2
    assert {(e.reference, e.target) for e in altered} == {("7", (0.5, 0.5, 0))}


def test_high_quality_samples_are_central_in_their_own_group_and_leave_training():
    examples = [example(n, LabelToken.YES if n < 14 else LabelToken.NO) for n in range(17)]
    vectors = unit(np.r_[np.linspace(0, 0.3, 7), np.linspace(2, 2.3, 7), 1, 1.1, 1.2])
    assert high_quality(examples, vectors, LabelToken.YES, seed=0) == [3, 10]
    assert high_quality(examples, vectors, LabelToken.NO, seed=0) == [15]
    its_negative = example(3, LabelToken.NO)
    assert remaining([*examples[2:5], its_negative], [examples[3]]) == [0, 2]


def test_a_large_group_gives_fifty():
    examples = [example(n, LabelToken.NO) for n in range(900)]
    assert len(high_quality(examples, unit(np.linspace(0, 6, 900)), LabelToken.NO, seed=0)) == 50


def test_each_label_gives_its_nearest_demonstration():
    labels = [LabelToken.YES, LabelToken.NO, LabelToken.YES, LabelToken.NO]
    pool = DemonstrationPool(
        [example(n, label) for n, label in enumerate(labels)], unit(np.arange(4) / 2)
    )
    found = pool.nearest(unit(np.array([0.1, 1.2])))
    assert [[e.sample for e in row] for row in found] == [["1", "0"], ["3", "2"]]


def test_a_missing_faiss_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    with pytest.raises(ModelError, match=r"fewmark\[cpu\]"):
        Index(unit(np.zeros(1)))


def test_calibration_finds_the_true_chance_of_each_question():
    rng, offsets = np.random.default_rng(0), {"easy": 1.0, "hard": -1.0}
    outcomes = [
        HeldOutResult(question, expit(odds), rng.random() < expit(odds / 4 + offset))
        for question, offset in offsets.items()
        for odds in rng.uniform(0, 8, 2000)
    ]
    calibrations = calibrate(outcomes)
    for question, offset in offsets.items():
        truth = expit(logit(0.99) / 4 + offset)
        assert calibrations[question].confidence(0.99) == pytest.approx(truth, abs=0.04)
    assert calibrate(outcomes[:19]) == {}


def test_a_rare_label_counts_for_more_in_training_and_is_trusted_less():
    scale = BINARY.balanced([0] * 28 + [1] * 8)
    assert (scale.weight(0), scale.weight(1)) == pytest.approx((20 / 30, 20 / 10))
    marks, sureness = best_marks([scale], np.log([[[0.1, 1, 0.9]]]))
    assert (marks.item(), sureness.item()) == (1, pytest.approx(0.75))
