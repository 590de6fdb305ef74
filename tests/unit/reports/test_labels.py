"""Texts with no label or several, missing labels, and blind checks."""

import pytest

from fewmark.exams.missing_labels import MissingLabel
from fewmark.jobs.trust import Trust
from fewmark.reports.sections import section
from fewmark_shared.records import Label, LabelSet, Row, Text


def labels(multi_label):
    return LabelSet((Label("a"), Label("b")), multi_label=multi_label)


def test_a_text_counts_under_each_of_its_labels(make):
    pairs = [("a|b", "a|b"), ("a", "a|b"), ("", "b"), ("b", None)]
    tally = make.tally([labels(True)], [make.labelled(*pair) for pair in pairs])
    found = section(tally.subjects[""], grouped=False)
    assert {level.name: level.rows for level in found.spread} == {"a": 2, "b": 4, "(none)": 0}
    a, b = (found.agreement.by_label[name] for name in "ab")
    assert (a.precision, a.recall, b.precision, b.recall) == pytest.approx((1, 1, 1, 1 / 3))
    assert (found.counts.accuracy, found.confusion) == (pytest.approx(1 / 3), {})


def test_no_label_has_a_row_and_a_column_in_the_matrix(make):
    outcomes = [make.labelled(*pair) for pair in [("", "a"), ("a", ""), ("", None)]]
    found = section(make.tally([labels(False)], outcomes).subjects[""], grouped=False)
    assert found.confusion == {("a", "(none)"): 1, ("(none)", "a"): 1}
    page = make.html([labels(False)], outcomes, "zh", group="Class")
    assert ("（无类别）" in page, "(none)" in page) == (True, False)


def test_groups_that_fit_no_label_are_named_at_the_top(make):
    group = MissingLabel(1, ("vaccine", "<b>"), 31, (Row("1", "", Text("A new vaccine")),))
    page = make.html([labels(False)], [make.labelled("")], missing=(group,))
    assert "31 texts fall into groups that fit none of your labels" in page
    assert ("A new vaccine" in page, "vaccine, &lt;b&gt;" in page) == (True, True)


@pytest.mark.parametrize(
    ("trust", "said", "unsaid"),
    [
        (Trust(0.01, 5, 0, 3, None), "no spot check", "Blind checks found"),
        (Trust(0.01, 1, 0, 0, None), "too few to measure", "no spot check"),
        (Trust(0.01, 10, 0, 0, 0.25), "cannot show that it is within", "no spot check"),
        (Trust(0.01, 90, 0, 0, 0.03), "0 wrong in 90", "cannot show that it is within"),
        (Trust(0.01, 10, 2, 0, 0.5), "over your limit", "no spot check"),
    ],
)
def test_blind_checks_say_no_more_than_they_show(make, trust, said, unsaid):
    page = make.html([make.question()], [make.answer(2)], trust=trust)
    assert (said in page, unsaid in page) == (True, False)
