import csv

import pytest
from msgspec.structs import replace

from fewmark.files import read_answers, write_gradebook
from fewmark_shared.errors import InputError
from fewmark_shared.evidence.general import Cut, Unprocessable
from fewmark_shared.records import HumanMark, Mark, Row, Text
from tests.support.csv_files import read

COLUMNS = ("name", "section", "Email address")


def answer(student, attempt, score, question="Q1", *, review=False, human=None, why=()):
    cells = (f"N{student}", "A", f"{student}@x.test")
    row = Row("id", question, Text(""), human, student, attempt, cells)
    return row, Mark(score, 0.5, review, why)


@pytest.fixture
def export(tmp_path, questions, results_of):
    def write(pairs, platform="moodle", attempt=None, unreviewed=False):
        path, results = tmp_path / "grades.csv", results_of(questions, pairs, COLUMNS)
        left_out = write_gradebook(
            path, results, platform, item="Quiz", attempt=attempt, unreviewed=unreviewed
        )
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file)), left_out

    return write


def test_moodle_feedback_is_text_and_holds_only_what_this_student_may_see(export, monkeypatch):
    monkeypatch.setattr(Cut, "private", True)
    why = (Cut(), Unprocessable("<b>"))
    overruled = answer("1", "", 1, "Q2", review=True, human=HumanMark(3), why=why)
    assert export([answer("1", "", 1.5, why=why), overruled]) == (
        [
            ["Email address", "Quiz", "Quiz feedback"],
            [
                "1@x.test",
                "4.5",
                "Q1: 1.5/2 The model could not read this text (&lt;b&gt;).\nQ2: 3/3",
            ],
        ],
        0,
    )


def test_a_markers_comment_is_the_feedback_and_stays_text(export):
    (_, row), _ = export([answer("1", "", 1, human=HumanMark(1, comment="<b>Why?"), why=(Cut(),))])
    assert row[2] == "Q1: 1/2 &lt;b&gt;Why?"


def test_canvas_leaves_out_unreviewed_totals_unless_asked(export):
    pairs = [answer("1", "", 2), answer("1", "", 1, "Q2"), answer("2", "", 1, review=True)]
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz"],
        ["N1", "", "1", "", "A", "3"],
    ]
    assert export(pairs, "canvas") == (rows, 1)
    rows.append(["N2", "", "2", "", "A", "1"])
    assert export(pairs, "canvas", unreviewed=True) == (rows, 0)


@pytest.mark.parametrize(
    ("text", "columns", "ids"),
    [
        ("学号,Q1\n2031,x", {}, ["", "2031", ""]),
        ("id,section_id,Q1\n2031,9,x", {}, ["", "2031", ""]),
        ("student_id,id,Q1\n2031,1,x", {}, ["", "2031", ""]),
        ("email,Q1\nna@x.test,x", {}, ["", "", "na@x.test"]),
        ("student_id,canvas_id,Q1\n2031,501,x", {}, ["501", "2031", ""]),
        ("id,1: Why?,2.0,n correct\n501,x,0,0", {}, ["501", "", ""]),
        (
            "id,sis_id,1: Why?,2,n correct\n501,S1,x,0,0",
            {"student_id": "sis_id"},
            ["501", "S1", ""],
        ),
        (
            "ID,SISID,ItemID,ItemType,Why?,EarnedPoints,Status\n501,S1,1,essay,x,0,-",
            {},
            ["501", "S1", ""],
        ),
    ],
)
def test_only_canvas_own_ids_stand_under_id(file, questions, results_of, text, columns, ids):
    sheet = read_answers(file(text), questions[:1], columns)
    pairs = [(row, Mark(1, 1, False, ())) for row in sheet.rows]
    path, results = file("", "grades.csv"), results_of(questions, pairs, sheet.columns)
    write_gradebook(path, results, "canvas", item="Quiz", attempt=None, unreviewed=False)
    assert [list(row.values())[1:4] for row in read(path)] == [ids]


@pytest.mark.parametrize(("which", "total"), [("first", "1"), ("best", "2"), ("last", "0")])
def test_the_user_says_which_attempt_counts(export, which, total):
    pairs = [answer("1", "10", 0), answer("1", "2", 1), answer("1", "3", 2)]
    assert export(pairs, attempt=which)[0][1][1] == total


def test_the_best_attempt_is_unknown_while_any_is_unreviewed(export):
    pairs = [answer("1", "1", 0, review=True), answer("1", "2", 1)]
    assert (export(pairs, attempt="best")[1], export(pairs, attempt="last")[1]) == (1, 0)


@pytest.mark.parametrize(
    ("pairs", "which", "message"),
    [
        ([answer("", "", 1)], None, "needs a student_id"),
        ([answer("1", "1", 1), answer("1", "2", 1)], None, "has 2 attempts: say which"),
        ([answer("1", "", 1), answer("1", "", 1)], "best", "more than once"),
        ([answer("1", "main", 1), answer("1", "resit", 1)], "last", "cannot order"),
    ],
)
def test_a_total_that_is_not_clear_is_refused(export, pairs, which, message):
    with pytest.raises(InputError, match=message):
        export(pairs, attempt=which)


def test_one_address_gets_no_two_totals(export):
    row, mark = answer("1", "", 2)
    with pytest.raises(InputError, match=r"'1@x\.test' has two different ids"):
        export([(row, mark), (replace(row, student_id="2"), mark)])
