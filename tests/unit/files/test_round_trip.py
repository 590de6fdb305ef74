"""What fewmark writes comes back, and only people's marks come back as human."""

import csv

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from fewmark.files import (
    check_format,
    read_answers,
    read_marks,
    read_texts,
    write_for_marking,
    write_results,
)
from fewmark.files.cells import text_of
from fewmark_shared.errors import InputError
from fewmark_shared.evidence.general import Cut
from fewmark_shared.records import HumanLabel, HumanMark, Labelling, Mark, Row, Text
from tests.support.csv_files import read

FORMATS = ["csv", "tsv", "jsonl", "xlsx"]
AUTO = Row("007", "Q1", Text("=1+1"), None, "s1", cells=("@home",))
HUMAN = Row("-b", "Q1", Text("-5"), HumanMark(2, marker="Li"), "s2", cells=("",))
DOUBTFUL = Row("c", "Q2", Text("利息是6万元"), None, "s1", cells=("三班",))
ROWS = [AUTO, HUMAN, DOUBTFUL]


@pytest.fixture
def results(questions, results_of):
    why = (Cut(),)
    marks = [Mark(1, 0.9, False, why), Mark(1, 0.9, False, why), Mark(2, 0.4, True, why, (1, 1))]
    return results_of(questions, zip(ROWS, marks, strict=True), ("class",))


@pytest.fixture
def returned(tmp_path, results, questions):
    """The human marks of a result file, after editing one row and deleting columns."""

    def marks(row_id, edits, deleted="", **columns):
        write_results(tmp_path / "marks.csv", results)
        with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = [r | edits if r["answer_id"] == row_id else r for r in csv.DictReader(file)]
        rows = [{k: v for k, v in row.items() if k not in deleted.split()} for row in rows]
        return {row.id: row.human for row in read_answers(rows, questions, columns).rows}

    return marks


@pytest.mark.parametrize("extension", FORMATS)
def test_marks_come_back_as_they_went(tmp_path, results, questions, extension):
    path = tmp_path / f"marks.{extension}"
    write_results(path, results)
    sheet = read_answers(path, questions)
    assert (sheet.columns, list(sheet.rows)) == (("class",), ROWS)


@pytest.mark.parametrize("extension", FORMATS)
def test_labels_come_back_without_the_machines_entity(tmp_path, labels, results_of, extension):
    rows = [Row("1", "", Text("a", "mine")), Row("2", "", Text("b"), HumanLabel("-1"))]
    found = Labelling("财经", 0.5, True, (), "found", "idea")
    path = tmp_path / f"classified.{extension}"
    write_results(path, results_of([labels], [(row, found) for row in rows]))
    assert list(read_texts(path, labels).rows) == rows


@pytest.mark.parametrize("extension", FORMATS)
@settings(max_examples=15)
@given(st.lists(st.text("'=+-@\",;\t\n\x1b<r>/_x04 中", max_size=9) | st.text(), max_size=30))
def test_any_answer_survives(tmp_path_factory, questions, results_of, extension, texts):
    texts = [*map(text_of, texts), "<r>&</r>", "'=x", "_x0041_", "007", "http://x.test", "{=A1}"]
    rows = [Row(f"a{i}", "Q1", Text(text)) for i, text in enumerate(texts)]
    path = tmp_path_factory.mktemp("any") / f"marks.{extension}"
    write_results(path, results_of(questions, [(row, Mark(0, 0.5, True, ())) for row in rows]))
    assert list(read_answers(path, questions).rows) == rows


def test_csv_has_a_bom_bare_ids_and_no_live_formula(tmp_path, results):
    write_results(tmp_path / "marks.csv", results)
    header, auto, human, _ = (tmp_path / "marks.csv").read_text("utf-8").splitlines()
    assert header.startswith(
        "\ufeffanswer_id,question_id,answer,score,max_score,status,confidence,explanation,"
        "machine_score,human_score,model_version,score:算式,score:结果,"
    )
    assert auto.startswith("007,Q1,'=1+1,1,2,auto,0.9,") and ",'@home," in auto
    assert human.startswith("-b,Q1,'-5,2,2,human,")


@pytest.mark.parametrize(
    ("row_id", "edits", "deleted", "expected"),
    [
        ("007", {"score": "1.0"}, "", None),
        ("007", {"score": ""}, "", None),
        ("007", {"score": "0"}, "", HumanMark(0)),
        ("007", {"human_score": "1"}, "", HumanMark(1)),
        ("007", {"human_score": "2"}, "", HumanMark(2)),
        ("007", {"score": "2"}, "status human_score", HumanMark(2)),
        ("007", {}, "status human_score", None),
        ("007", {"human_score": "2"}, "score machine_score", HumanMark(2)),
        ("-b", {"score": "0", "human_score": ""}, "", HumanMark(0, marker="Li")),
        ("-b", {"score": "1", "human_score": ""}, "", None),
        ("-b", {"score": "1"}, "human_score", HumanMark(1, marker="Li")),
        ("c", {"status": "human"}, "checksum", None),
        ("c", {"score": "3"}, "", HumanMark(3)),
        ("c", {"score": "3", "feedback": "Good"}, "", HumanMark(3, comment="Good")),
        ("-b", {"comment": "=A1", "评语": "好"}, "", HumanMark(2, (), "Li", False, "=A1\n好")),
        ("c", {"human_score": "2"}, "", HumanMark(2)),
        ("c", {"score:算式": "2"}, "", HumanMark(3, (2, 1))),
        ("c", {"score:算式": "2", "score:结果": "0"}, "", HumanMark(2, (2, 0))),
    ],
)
def test_what_counts_as_human(returned, row_id, edits, deleted, expected):
    untouched = {row.id: row.human for row in ROWS}
    assert returned(row_id, edits, deleted) == untouched | {row_id: expected}


@pytest.mark.parametrize(
    ("row_id", "edits", "message"),
    [
        ("007", {"score": "0", "human_score": "2"}, "'0' differs from human_score"),
        ("-b", {"score": "0", "as_written": ""}, "'0' differs from human_score"),
        ("-b", {"score": "1", "as_written": ""}, "'1' differs from human_score"),
        ("-b", {"as_written": "mine"}, "this cell is fewmark's own"),
        ("007", {"machine_score": ""}, "cannot be told from the machine's"),
        ("c", {"score:算式": "2", "human_score": "1"}, "add up to 3"),
        ("007", {"machine_score": "2"}, "'machine_score': '2' was typed where it cannot count"),
        ("007", {"machine_score": "2", "score": "2"}, "'machine_score': '2' was typed"),
        ("c", {"machine_score:算式": "2"}, "'machine_score:算式': '2' was typed"),
        ("c", {"status": "human"}, "'status': 'human' was typed"),
        ("c", {"explanation": "Give it 3"}, "'explanation': 'Give it 3' was typed"),
        ("c", {"confidence": "1"}, "'confidence': '1' was typed"),
        ("007", {"feedback": "Why?"}, "'feedback': a comment needs a person's mark"),
        ("007", {"this_student_only": "yes"}, "no mark of a person's"),
        ("-b", {"this_student_only": "late"}, "'late' is neither yes nor no"),
    ],
)
def test_an_ambiguous_edit_is_refused(returned, row_id, edits, message):
    with pytest.raises(InputError, match=message):
        returned(row_id, edits)


@pytest.mark.parametrize(
    "kept", ["status", "confidence", "explanation", "human_score", "model_version"]
)
def test_any_one_result_column_keeps_the_machines_marks_from_passing_as_human(returned, kept):
    deleted = "status confidence explanation human_score model_version machine_score"
    deleted = deleted.replace(kept, "")
    with pytest.raises(InputError, match="cannot be told from the machine's"):
        returned("", {}, deleted)
    assert returned("", {}, deleted, score="score")["007"] == HumanMark(1)


def edit(path, title, row_id, **cells):
    book = openpyxl.load_workbook(path)
    header, *rows = book[title].rows
    at = {cell.value: cell.column - 1 for cell in header}
    row = next(row for row in rows if row[at["answer_id"]].value == row_id)
    for name, value in cells.items():
        row[at[name]].value = value
    book.save(path)


def test_the_workbook(tmp_path, results):
    write_results(tmp_path / "marks.xlsx", results)
    book = openpyxl.load_workbook(tmp_path / "marks.xlsx")
    assert book.sheetnames == ["Review", "Marks", "Totals"]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    header, row = book["Review"].values
    assert dict(zip(header, row, strict=True))["reference"] == "[算式: 2] 600*1%\n[结果: 1] 6万元"
    validation, yes_or_no = book["Review"].data_validations.dataValidation
    assert (header[yes_or_no.sqref.ranges.pop().min_col - 1], yes_or_no.formula1) == (
        "this_student_only",
        '"yes,no"',
    )
    assert (header[4], str(validation.sqref)) == ("human_score", "E2")
    assert (header[6], validation.formula2) == ("max_score", "$G2")
    assert [row[:-1] for row in book["Totals"].values] == [
        ("student_id", "class", "attempt", "total", "out_of", "unreviewed", "Q1 score", "Q2 score"),
        ("s1", "@home", None, 3, 5, 1, 1, 2),
        ("s2", None, None, 2, 2, 0, 2, None),
    ]


def test_marks_on_either_sheet_count_unless_they_disagree(tmp_path, results, questions):
    path = tmp_path / "marks.xlsx"
    write_results(path, results)
    edit(path, "Review", "c", human_score=3, marker="Wu")
    edit(path, "Marks", "007", score=0)
    marks = [row.human for row in read_answers(path, questions).rows]
    assert marks == [HumanMark(0), HUMAN.human, HumanMark(3, marker="Wu")]
    edit(path, "Marks", "c", human_score=1)
    with pytest.raises(InputError, match=r"'Marks', row 4: 'c' is marked differently in .*row 2"):
        list(read_answers(path, questions).rows)


@pytest.mark.parametrize("extension", FORMATS)
def test_a_mark_for_one_student_comes_back_as_one(tmp_path, questions, results_of, extension):
    rows = [Row(f"a{i}", "Q1", Text("x"), HumanMark(0, (), "", bool(i))) for i in range(2)]
    path = tmp_path / f"marks.{extension}"
    write_results(path, results_of(questions, [(row, Mark(2, 0.9, False, ())) for row in rows]))
    assert list(read_answers(path, questions).rows) == rows


@pytest.mark.parametrize(("cell", "meant"), [("Yes", True), ("是", True), (True, True), (0, False)])
def test_this_student_only_is_yes_or_no_in_either_layout(questions, cell, meant):
    listed = {"question_id": "Q1", "answer": "x", "score": 1, "this_student_only": cell}
    wide = {"student_id": "s", "Q1": "x", "Q1 score": 1, "仅限该生": cell}
    for given_row in (listed, wide):
        (row,) = read_answers([given_row], questions).rows
        assert (row.human, row.cells) == (HumanMark(1, this_student_only=meant), ())


@pytest.mark.parametrize("title", ["Review", "Marks"])
def test_either_sheet_can_say_that_a_mark_is_for_one_student(tmp_path, results, questions, title):
    path = tmp_path / "marks.xlsx"
    write_results(path, results)
    edit(path, "Review", "c", human_score=3)
    edit(path, title, "c", human_score=3, this_student_only="yes")
    assert list(read_answers(path, questions).rows)[2].human == HumanMark(3, (), "", True)


def test_a_review_sheet_that_lost_a_column_is_not_passed_over(tmp_path, results, questions):
    write_results(tmp_path / "marks.xlsx", results)
    book = openpyxl.load_workbook(tmp_path / "marks.xlsx")
    book["Review"].delete_cols(4)
    book.save(tmp_path / "marks.xlsx")
    with pytest.raises(InputError, match="sheet 'Review': no column 'answer'"):
        read_answers(tmp_path / "marks.xlsx", questions)


def test_review_starts_with_the_most_doubtful_and_keeps_like_answers_together(
    tmp_path, questions, results_of
):
    doubts = {"it reflects the sea": 0.3, "blue light scatters": 0.2, "Blue light scatter": 0.5}
    pairs = [(Row(t, "Q1", Text(t)), Mark(0, sure, True, ())) for t, sure in doubts.items()]
    write_results(tmp_path / "marks.xlsx", results_of(questions, pairs))
    _, *rows = openpyxl.load_workbook(tmp_path / "marks.xlsx")["Review"].values
    assert [doubts[row[3]] for row in rows] == [0.2, 0.5, 0.3]


@pytest.mark.parametrize("extension", FORMATS)
def test_rows_for_marking_are_blind(tmp_path, questions, labels, extension):
    path = tmp_path / f"mark.{extension}"
    write_for_marking(path, ROWS, {q.id: q for q in questions}, ("class",))
    sheet = read_answers(path, questions)
    found = [replace(row, cells=row.cells[-1:]) for row in sheet.rows]
    assert found == [replace(row, human=None) for row in ROWS]
    text = Row("1", "", Text("a", "b", "c"), HumanLabel("sport"))
    write_for_marking(path, [text], {"": labels}, ())
    assert list(read_texts(path, labels).rows) == [replace(text, human=None)]


def test_a_marked_suggest_sheet_comes_back(tmp_path, questions):
    path = tmp_path / "mark.xlsx"
    write_for_marking(path, ROWS, {q.id: q for q in questions}, ("class",))
    edit(path, "To mark", "007", score=0)
    edit(path, "To mark", "c", **{"score:算式": 2, "score:结果": 0})
    marks = [row.human for row in read_answers(path, questions).rows]
    assert marks == [HumanMark(0), None, HumanMark(2, (2, 0))]


def test_a_comment_counts_on_either_sheet(tmp_path, results, questions):
    path = tmp_path / "marks.xlsx"
    write_results(path, results)
    edit(path, "Marks", "c", human_score=3)
    edit(path, "Review", "c", human_score=3, comment="写出单位")
    assert list(read_answers(path, questions).rows)[2].human == HumanMark(3, comment="写出单位")


def test_comments_that_no_mark_can_carry_pass_through(tmp_path, questions, results_of):
    sheet = read_answers([{"question_id": "Q1", "answer": "x", "Feedback": "hard"}], questions)
    pairs = [(row, Mark(0, 0.5, True, ())) for row in sheet.rows]
    write_results(tmp_path / "marks.csv", results_of(questions, pairs, sheet.columns))
    back = read_answers(tmp_path / "marks.csv", questions)
    assert (back.columns, next(back.rows).cells) == (("input_Feedback",), ("hard",))
    wide = [{"name": n, "Q1": "x", "Q1 score": s, "Q1 comment": n} for n, s in ("a1", "b-")]
    found = [(row.human, row.cells) for row in read_answers(wide, questions).rows]
    assert found == [(HumanMark(1, comment="a"), ("a",)), (None, ("b",))]


@pytest.mark.parametrize(
    ("title", "cell", "column"),
    [
        ("Review", "F2", "machine_score"),
        ("Review", "C2", "reference"),
        ("Review", "D2", "answer"),
        ("Marks", "I2", "machine_score"),
        ("Totals", "D2", "total"),
        ("Totals", "H3", "Q2 score"),
    ],
)
def test_an_edit_that_cannot_count_is_refused(tmp_path, results, questions, title, cell, column):
    write_results(path := tmp_path / "marks.xlsx", results)
    book = openpyxl.load_workbook(path)
    book[title][cell] = 0
    book.save(path)
    with pytest.raises(InputError, match=f"'{title}', row {cell[1]}, column '{column}': '0' was"):
        list(read_answers(path, questions).rows)


def test_typing_over_the_machines_label_is_refused(tmp_path, labels, results_of):
    pair = Row("1", "", Text("a")), Labelling("-1", 0.5, True, ())
    write_results(path := tmp_path / "labels.csv", results_of([labels], [pair]))
    rows = [row | {"machine_label": "sport"} for row in read(path)]
    with pytest.raises(InputError, match="'machine_label': 'sport' was typed"):
        list(read_texts(rows, labels).rows)


@pytest.mark.parametrize("column", ["answer", "student_id", "class", "my mark"])
def test_an_edited_input_counts_as_input_and_is_refused_as_marks(
    tmp_path, results, questions, column
):
    write_results(path := tmp_path / "marks.xlsx", results)
    header, *lines = openpyxl.load_workbook(path)["Marks"].values
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    rows[0][column] = "new"
    row = next(read_answers(rows, questions).rows)
    assert "new" in (row.text.text, row.student_id, *row.cells)
    with pytest.raises(InputError, match=f"row 1, column '{column}': 'new' was typed"):
        read_marks(rows, questions, {}, dict)


def test_what_a_spreadsheet_does_to_csv_is_no_edit(tmp_path, questions, results_of):
    converted = {"1/2": "2-Jan", "007": "7", "true": "TRUE", "3月4日": "2027/3/4", "a\nb": "a b"}
    pairs = [
        (Row(f"a{i}", "Q1", Text(t)), Mark(1.5, 0.9, False, ())) for i, t in enumerate(converted)
    ]
    write_results(path := tmp_path / "marks.csv", results_of(questions, pairs))
    numbers = {"score": "1,5", "machine_score": "1,50", "confidence": "0,900", "max_score": "2.0"}
    rows = [row | numbers | {"answer": converted[row["answer"]]} for row in read(path)]
    rows = [dict(sorted(row.items())) for row in reversed(rows)]
    assert read_marks(rows, questions, {}, dict).marks == []


def test_check_format(tmp_path):
    check_format(tmp_path / "marks.XLSX")
    with pytest.raises(InputError, match=r"marks\.pdf"):
        check_format(tmp_path / "marks.pdf")
