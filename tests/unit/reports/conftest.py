"""Reports on rows made up on the spot, with no database."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from fewmark.reports import page
from fewmark.reports.checks import Checker
from fewmark.reports.page import Heading
from fewmark.reports.tally import Tally
from fewmark.results import RowOutcome
from fewmark_shared.records import (
    HumanLabel,
    HumanMark,
    Labelling,
    Mark,
    Point,
    Question,
    Row,
    Text,
)


def question(name="q", max_score=2.0, text="Why?"):
    return Question(name, text, (Point("", ("Because.",), max_score),))


def answer(machine, human=None, *, text="text", of="q", review=False, sure=0.9, why=(), group=""):
    row = Row("a", of, Text(text), None if human is None else HumanMark(human), cells=(group,))
    return RowOutcome(row, Mark(machine, sure, review, why), "en")


def labelled(machine, human=None, *, text="text", group=""):
    row = Row("t", "", Text(text), None if human is None else HumanLabel(human), cells=(group,))
    return RowOutcome(row, Labelling(machine, 0.9, False, ()), "en")


def tally(subjects, outcomes, *, group=None, later=(), held_out={}):  # noqa: B006
    counted = Tally({each.id: each for each in subjects}, held_out, ("Class",), group)
    checker = Checker({}, len(outcomes), later, ())
    for position, outcome in enumerate(outcomes):
        counted.count(outcome, checker.check(position, outcome))
    return counted


def html(subjects, outcomes, language="en", name="exam.csv", trust=None, missing=(), **options):
    day = datetime(2026, 1, 1, tzinfo=UTC)
    heading = Heading(1, name, "job-1:1", day, 0.05, None, 0, trust, missing)
    return "".join(page.render(heading, tally(subjects, outcomes, **options), language))


@pytest.fixture(scope="session")
def make():
    return SimpleNamespace(
        question=question, answer=answer, labelled=labelled, tally=tally, html=html
    )
