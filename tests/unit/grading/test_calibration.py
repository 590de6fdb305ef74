"""The correction of confidence, on outcomes that are drawn with a known chance of being right."""

import numpy as np
import pytest

from fewmark_shared.evidence.grading import Unprecedented, WordReplaced
from fewmark_shared.records import Point, Question
from fewmark_worker.grading.gaussian.calibration import Calibration, Outcomes
from fewmark_worker.grading.gaussian.state import GraderState
from fewmark_worker.grading.policy import PendingMark, threshold_of

QUESTION = Question("q", "", (Point("", (), 1),))


def guess(confidence, caveat=None):
    return PendingMark.of([1.0], confidence, [], provisional=True, caveat=caveat)


def outcomes(right, wrong, confidence=0.9, caveat=None):
    given = [1.0] * right + [0.0] * wrong
    return Outcomes.of(QUESTION, [(guess(confidence, caveat), mark) for mark in given])


def corrected(own, others=(), caveat=None):
    (pending,) = Calibration.fit(own, others)([guess(0.9, caveat)], 1)
    return pending


def test_marks_that_bear_the_confidence_out_leave_it():
    assert corrected(outcomes(0, 0)).mark.confidence == pytest.approx(0.9)
    assert corrected(outcomes(90, 10)).mark.confidence == pytest.approx(0.9, abs=0.005)


@pytest.mark.parametrize(("right", "wrong", "automatic"), [(30, 0, True), (21, 9, False)])
def test_the_other_questions_checks_move_the_line_both_ways(right, wrong, automatic):
    def is_automatic(pending):
        return not pending.settle(threshold_of([(pending, 20)], 0.1 if wrong else 0.05)).review

    own = outcomes(5, 0)
    assert is_automatic(corrected(own)) != automatic
    assert is_automatic(corrected(own, [outcomes(right, wrong)] * 19)) == automatic


def test_a_question_that_does_badly_cannot_hide_among_the_others():
    good, bad = outcomes(96, 4), outcomes(70, 30)
    assert corrected(bad, [good] * 9).mark.confidence < 0.85
    assert corrected(good, [bad, *[good] * 8]).mark.confidence > 0.93


def test_a_caveat_is_for_review_until_marks_show_it_harmless():
    caveat, plain = Unprecedented(), outcomes(90, 10)

    def settled(right, wrong):
        return corrected(plain, [outcomes(right, wrong, caveat=caveat)], caveat).settle(0.85)

    assert settled(9, 0).review and settled(9, 0).evidence == (caveat,)
    assert not settled(40, 1).review
    assert settled(25, 16).review and caveat in settled(25, 16).evidence


def test_marks_by_the_rules_are_neither_counted_nor_corrected():
    ruled = PendingMark.of([1.0], 0.98, [])
    assert not len(Outcomes.of(QUESTION, [(ruled, 0.0)]).right)
    assert Calibration.fit(outcomes(5, 20), [])([ruled], 1) == [ruled]


def test_a_fit_learns_from_its_peers_but_not_twice_from_itself(sit, exams, taught):
    exam, alone = exams["en"], taught["en"]
    peers = {"q": alone.artifact} | dict.fromkeys("abcdefgh", taught["zh"].artifact)
    pooled = sit(exam.question, exam.samples, exam.rest, peers=peers)
    theirs, state = GraderState.of(taught["zh"].artifact).outcomes, GraderState.of(pooled.artifact)
    assert state.peer_marks == 8 * len(theirs.right) > 0
    before, after = (np.mean([m.confidence for m in s.marks(exam.rest)]) for s in (alone, pooled))
    assert theirs.right.mean() > 0.9 and after > before
    assert [pooled.fitted.results[text] for text in pooled.training_set.batch] == pooled.marks(
        exam.rest
    )
    for swapped in (
        "metal is a good insulator so the heat travels along the spoon",
        "metal is a bad conductor and carries heat from the soup",
    ):
        mark = pooled.mark(swapped)
        assert (
            mark.review and mark.confidence <= 0.5 and isinstance(mark.evidence[-1], WordReplaced)
        )
