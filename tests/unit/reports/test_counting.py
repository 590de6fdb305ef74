from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark.reports.checks import Checker
from fewmark.reports.frequent import Frequent, Reservoir
from fewmark.reports.tradeoff import trade_off
from fewmark_shared.errors import InputError
from fewmark_shared.evidence.arithmetic import FalseStep, RightResult, WrongUnit
from fewmark_shared.evidence.grading import SameAsSample
from fewmark_shared.records import Mark, Text

HELD_OUT = Mark(0, 0.5, True, ())
LEARNT = {("q", Text("sample")): HELD_OUT, ("q", Text("ancestor's")): None}


@pytest.mark.parametrize(
    ("text", "later", "audited", "expected"),
    [
        ("sample", [], [], ("held_out", 0)),
        ("sample", [0], [], ("reviewed", 0)),
        ("sample", [0], [0], ("audited", 2)),
        ("new", [], [], ("unseen", 2)),
        ("new", [0], [], ("reviewed", 2)),
        ("ancestor's", [], [], None),
    ],
)
def test_no_mark_is_held_against_a_result_that_learnt_it(make, text, later, audited, expected):
    checker = Checker(LEARNT, 1, later, audited)
    check = checker.check(0, make.answer(2, 2, text=text))
    assert (check and (check.source, check.result.score)) == expected
    assert checker.left_out == (expected is None)


@pytest.mark.parametrize(
    ("human", "text", "later", "stands_in"),
    [(None, "new", [], 1), (1, "new", [0], 1), (1, "new", [], 0), (1, "sample", [0], 0)],
)
def test_samples_stand_in_where_the_input_has_no_marks(make, human, text, later, stands_in):
    checker = Checker(LEARNT, 1, later, ())
    checker.check(0, make.answer(2, human, text=text))
    assert len(list(checker.stand_ins([make.answer(2, 2, text="sample").row]))) == stands_in


def test_the_plot_is_not_misled_by_what_people_choose_to_review(make):
    automatic = [make.answer(2, 2)] * 9 + [make.answer(2, 0)] + [make.answer(2)] * 75
    corrected = [make.answer(2, 0)] * 5
    reviewed = [make.answer(1, human, review=True, sure=0.95) for human in [0, 1] * 5]
    rows = automatic + corrected + reviewed
    counted = make.tally([make.question()], rows, later=range(85, 100))

    found = trade_off([counted.subjects["q"].bands])

    assert found.share == 0.9
    assert dict(found.measured) == pytest.approx({0.9: 0.1, 1: 0.9 * 0.1 + 0.1 * 0.5})
    assert dict(found.expected) == pytest.approx({0.9: 0.1, 1: 0.9 * 0.1 + 0.1 * 0.05})


def test_each_error_rate_costs_a_number_of_unmarked_answers(make):
    unmarked = [make.answer(2, sure=0.995)] * 100 + [make.answer(2, sure=0.97)] * 100
    unmarked += [make.answer(1, review=True, sure=0.5)] * 30
    marked = [make.answer(2, 2, sure=0.995)] * 60 + [make.answer(2, 2, sure=0.97)] * 36
    marked += [make.answer(2, 0, sure=0.97)] * 4 + [make.answer(1, 0, review=True, sure=0.5)]
    bands = make.tally([make.question()], unmarked + marked).subjects["q"].bands

    costs = [(cost.limit, cost.expected, cost.measured) for cost in trade_off([bands]).costs]

    assert costs == [(0.01, 130, None), (0.02, 30, 130), (0.05, 30, 30), (0.1, 0, 30)]


def test_a_sample_is_drawn_evenly_from_the_whole_stream():
    sample = Reservoir(600)
    for number in range(20_000):
        sample.add(number)
    assert (sample.seen, len(set(sample.items))) == (20_000, 600)
    assert sum(number < 5000 for number in sample.items) == pytest.approx(150, abs=30)


def test_wrong_answers_and_slips_are_those_that_lost_marks(make):
    slip, unit = FalseStep("2+2 = 5", "4"), WrongUnit("4 m", "4 km")
    rows = [
        make.answer(0, text="2+2=5", why=(FalseStep("2+2 = 5", "4", spans=((0, 5),)),)),
        make.answer(0, text="２ + ２ = ５。", why=(SameAsSample("s", 0),)),
        make.answer(1, text="4 m", why=(RightResult("4"), unit)),
        make.answer(0, 2, text="a person found this right", why=(unit,)),
        make.answer(0, text=" "),
    ]
    counted = make.tally([make.question()], rows, held_out={"s": Mark(0, 1, False, (slip,))})
    mistakes = counted.subjects["q"].mistakes

    assert [each.text for each in mistakes.wrong.items] == ["2+2=5", "２ + ２ = ５。", "4 m"]
    assert [(c.item, c.count) for c in mistakes.slips.top(9)] == [(slip, 2), (unit, 1)]
    assert mistakes.blank == 1


@given(st.lists(st.integers(0, 3) | st.integers(0, 200), min_size=50), st.integers(2, 8))
def test_frequent_items_survive_in_bounded_memory(stream, capacity):
    frequent, truth = Frequent(capacity), Counter(stream)
    for item in stream:
        frequent.add(item, item)
        assert len(frequent) <= 2 * capacity
    kept = {each.item: each for each in frequent.top(len(stream))}
    assert all(c.count <= truth[item] <= c.count + c.missed for item, c in kept.items())
    assert all(item in kept for item, count in truth.items() if count > len(stream) / capacity)


def test_a_column_that_cannot_group_is_refused(make):
    assert make.tally([make.question()], [], group="class").column == "Class"
    with pytest.raises(InputError, match=r"no column 'school'.*'Class'"):
        make.tally([make.question()], [], group="school")
    with pytest.raises(InputError, match="more than 100 different values"):
        everyone = [make.answer(1, group=f"name {n}") for n in range(101)]
        make.tally([make.question()], everyone, group="Class")
