"""The table of what stands when a row has two marks."""

import pytest

from fewmark.exams.settling import Entry, Rules, Step, convert, settle
from fewmark.results import Stamp
from fewmark_shared.records import HumanLabel, HumanMark


def mark(score, marker="", **more):
    return Entry(human=None if score is None else HumanMark(score), marker=marker, **more)


def played(entries, rules):
    history = []
    for entry in entries:
        if isinstance(step := settle(history, entry, rules), Step):
            history.append(step)
    return history


SHOWED_0, DISPUTE = Stamp(1, 0), [mark(0, "A"), mark(4, "B")]


@pytest.mark.parametrize(
    ("entries", "stands", "awaits"),
    [
        ([mark(0, "A"), mark(4, stamp=SHOWED_0)], 4, None),
        ([mark(0, "A"), mark(4, stamp=SHOWED_0), mark(0, stamp=SHOWED_0)], 4, None),
        ([mark(0, "A"), mark(4, seen=1), mark(0, seen=2, old_copy=True)], 4, None),
        ([mark(0, "A"), mark(4, stamp=SHOWED_0), mark(2, stamp=SHOWED_0)], None, "third"),
        ([mark(0, "A"), mark(4, "a")], 4, None),
        ([mark(0, "A"), mark(4, "A"), mark(0, "A")], 4, None),
        ([mark(2, "A"), mark(3, "B")], 2.5, None),
        ([mark(0), mark(4)], None, "third"),
        ([mark(0), mark(4), mark(4)], None, "third"),
        ([mark(0), mark(4), mark(4, stamp=Stamp(2))], 4, None),
        ([*DISPUTE, mark(2, "C")], None, "third"),
        ([*DISPUTE, mark(3, "C")], 3.5, None),
        ([mark(0, "A"), mark(2, "B"), mark(1, "C")], 1.5, None),
        ([*DISPUTE, mark(2, by_lead=True), mark(0, "C")], 2, None),
        ([*DISPUTE, mark(None, "B")], 0, None),
        ([*DISPUTE, mark(4, stamp=SHOWED_0)], 4, None),
        ([mark(0, "A"), mark(None, stamp=SHOWED_0), mark(0, stamp=SHOWED_0)], None, None),
        ([mark(0, "A"), mark(4, stamp=SHOWED_0), mark(None, stamp=SHOWED_0)], 4, None),
        # Copies of another exam's workbook, in either order.
        ([mark(0, stamp=SHOWED_0), mark(4, stamp=SHOWED_0)], 4, None),
        ([mark(4, stamp=SHOWED_0), mark(0, stamp=SHOWED_0)], 4, None),
        ([mark(None, stamp=SHOWED_0), mark(0, stamp=SHOWED_0)], None, None),
    ],
)
def test_what_stands(entries, stands, awaits):
    last = played(entries, Rules(threshold=1))[-1]
    assert (last.human and last.human.score, last.awaits) == (stands, awaits)


@pytest.mark.parametrize(
    ("entries", "awaits"),
    [
        ([mark(1, "A")], "second"),
        ([mark(1, "A"), mark(2, "A")], "second"),
        ([mark(1, "A"), mark(2, stamp=Stamp(1, 1))], "second"),
        ([mark(1, "A"), mark(1, "B")], None),
        ([mark(1, "A"), mark(1, "B"), mark(2, stamp=Stamp(2, 1))], None),
        ([mark(1, "A"), mark(1, "B"), mark(None, "B")], "second"),
        ([mark(1, by_lead=True)], None),
    ],
)
def test_double_marking_needs_two_people(entries, awaits):
    assert played(entries, Rules(needs_two=True))[-1].awaits == awaits


def test_labels_agree_only_if_they_are_the_same():
    given = [Entry(human=HumanLabel(label), marker=who) for who, label in ("Aa", "Bb", "Cb")]
    found = [(step.human, step.awaits) for step in played(given, Rules(threshold=5))]
    assert found[1:] == [(None, "third"), (HumanLabel("b"), None)]


def test_a_mean_has_both_markers_points_and_comments():
    marks = {"A": HumanMark(1, (1, 0), comment="Units?"), "B": HumanMark(2, (1, 1), comment="Good")}
    history = played([Entry(human=given, marker=who) for who, given in marks.items()], Rules(1))
    assert history[-1].human == HumanMark(1.5, (1, 0.5), "A, B", comment="Units?\nGood")


def test_agreed_marks_are_at_no_step_of_a_conversion_in_dispute():
    history = played([mark(3, "A"), mark(2, "B")], Rules(1))
    steps = convert(history, [HumanMark(30), HumanMark(20)], Rules(10))
    assert [(step.human.score, step.awaits) for step in steps] == [(25, None)] * 2


def test_converted_marks_keep_their_authors():
    history = played(DISPUTE, Rules())
    history += convert(history, [HumanMark(0), HumanMark(8)], Rules())
    assert history[-1].awaits == "third"
    assert settle(history, mark(0, "B"), Rules()).human.score == 0
