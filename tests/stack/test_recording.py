"""Jobs and marks as plain records, with no file to check them on the way in."""

from contextlib import closing

import pytest

from fewmark import InputError
from fewmark.exams.creation import create
from fewmark.exams.marks import GivenMark, MarkBatch, record
from fewmark.exams.requests import JobRequest
from fewmark.local.stack import Stack
from fewmark_shared.records import (
    HumanLabel,
    HumanMark,
    Label,
    LabelSet,
    Point,
    Question,
    Row,
    Text,
)
from fewmark_shared.store import decisions
from fewmark_shared.store.database import Database
from fewmark_shared.tables import Job

QUESTION = Question("q", "", (Point("method", ("6 × 7",), 2), Point("result", ("42",), 1)))
LABELS = LabelSet((Label("sport"), Label("news")))


@pytest.fixture
def session(client, home):
    """Never committed, so that no worker sees its jobs."""
    with closing(Database(Stack(home).database_url)) as database, database.transaction() as opened:
        yield opened
        opened.rollback()


def stored_rows(session, subject, human=None):
    rows = [Row("a", subject.id, Text("42")), Row("b", subject.id, Text("41"), human)]
    request = JobRequest(kind="train", subjects=[subject], source="a form", rows=rows)
    return session.get_one(Job, create(session, request, 1)).exam_id


@pytest.mark.parametrize(
    ("subject", "human"), [(QUESTION, HumanMark(2, (1, None))), (LABELS, HumanLabel("news"))]
)
def test_an_id_and_a_mark_are_enough_and_a_repeat_adds_nothing(session, subject, human):
    exam_id, batch = stored_rows(session, subject), MarkBatch("a form", [GivenMark("b", human)])
    assert [record(session, exam_id, batch).added for _ in range(2)] == [1, 0]
    assert [each.human for each in decisions.history(session, exam_id, 1)] == [human]


@pytest.mark.parametrize(
    ("subject", "human", "cause"),
    [
        (QUESTION, HumanMark(4), "4 is above the maximum of 3"),
        (QUESTION, HumanMark(-1), "below 0"),
        (QUESTION, HumanMark(float("nan")), "nan"),
        (QUESTION, HumanMark(3, (1, 2)), "2 is above the maximum of 1"),
        (QUESTION, HumanMark(3, (1, 1)), "add up to 2"),
        (QUESTION, HumanMark(1, (1,)), "each of its points"),
        (QUESTION, HumanLabel("news"), "a mark is needed"),
        (LABELS, HumanLabel("art"), "not one of the labels"),
        (LABELS, HumanMark(1), "a label is needed"),
    ],
)
def test_an_impossible_mark_is_refused_with_its_row(session, subject, human, cause):
    exam_id = stored_rows(session, subject)
    with pytest.raises(InputError, match=f"row with id 'b': .*{cause}"):
        record(session, exam_id, MarkBatch("a form", [GivenMark("b", human)]))
    assert not decisions.latest_id(session, exam_id)
    with pytest.raises(InputError, match=f"row with id 'b': .*{cause}"):
        stored_rows(session, subject, human)


def test_two_marks_for_one_row_by_one_person_are_refused(session):
    marks = [GivenMark("a", HumanMark(score, marker="A")) for score in (0, 3)]
    with pytest.raises(InputError, match="marked twice"):
        record(session, stored_rows(session, QUESTION), MarkBatch("a form", marks))
