from datetime import date, time

import pytest
import xlsxwriter

from fewmark.files import limits, read_answers, read_questions
from fewmark_shared.errors import InputError
from fewmark_shared.records import HumanMark

SHOWN = [
    (0.05, "0%", "5%"),
    (0.07, "0.00%", "7.00%"),
    (0.125, "0%", "12.5%"),
    (7, "000", "007"),
    (0.5, "# ?/?", "1/2"),
    (1.25, "# ??/??", "1 1/4"),
    (0.5, "?/4", "2/4"),
    (0.123, "# ?/?", "0.123"),
    (1234.5, '"$"#,##0.00', "$1,234.50"),
    (-1234, "#,##0_);[Red]\\(#,##0\\)", "(1,234)"),
    (-5, "[$€-407]0", "-€5"),
    (6, '0"万元"', "6万元"),
    (1.5, "0", "1.5"),
    (0.1 + 0.2, "General", "0.3"),
    (0.00001, "General", "0.00001"),
    (602000, "0.00E+00", "6.02E+05"),
    (True, "General", "TRUE"),
    (date(2024, 1, 2), "m/d", "1/2"),
    (date(2024, 1, 2), "d-mmm", "2-Jan"),
    (date(2024, 1, 2), 14, "2024-01-02"),
    (date(2024, 1, 2), 58, "1月2日"),
    (time(3, 4), "h:mm", "3:04"),
    (time(15, 4, 5), "h:mm:ss AM/PM", "3:04:05 PM"),
    (1.25 + 20 / 1440, "[h]:mm:ss", "30:20:00"),
]


@pytest.fixture
def book(tmp_path):
    def write(**sheets):
        path = tmp_path / "input.xlsx"
        with xlsxwriter.Workbook(path) as out:
            for title, rows in sheets.items():
                sheet = out.add_worksheet(title)
                for r, row in enumerate(rows):
                    for c, cell in enumerate(row):
                        value, code, *stored = cell if isinstance(cell, tuple) else (cell, 0)
                        sheet.write(r, c, value, out.add_format({"num_format": code}), *stored)
        return path

    return write


def texts(path, questions):
    return [row.text.text for row in read_answers(path, questions).rows]


@pytest.mark.parametrize(("value", "code", "shown"), SHOWN)
def test_a_cell_is_read_as_shown(book, questions, value, code, shown):
    assert texts(book(S=[["题号", "作答"], ["Q1", (value, code)]]), questions) == [shown]


def test_a_formula_gives_its_value_or_else_its_text(book, questions):
    cells = [("=2*3", 0, 6), "plain", ("=x+1", 0, "#NAME?"), ("=1+1", 0, "")]
    path = book(S=[["题号", "作答"], *(["Q1", cell] for cell in cells)])
    assert texts(path, questions) == ["6", "plain", "=x+1", "=1+1"]


def test_each_table_is_found_on_its_own_sheet(book):
    path = book(
        Notes=[["Name", "Mid-term"]],
        Answers=[["Exam"], [], ["", "题号", "作答", "得分"], ["", 1, "x", (1.5, "0")]],
        Questions=[["题号", "参考答案", "满分"], [1, "y", 2]],
    )
    sheet = read_answers(path, read_questions(path))
    assert (sheet.columns, [row.human for row in sheet.rows]) == ((), [HumanMark(1.5)])


@pytest.mark.parametrize("header", [["题号", "作答"], ["学号", "Q1", "Q2"]])
def test_two_sheets_of_answers_are_refused(book, questions, header):
    rows = [header, ["Q1", "x"]]
    with pytest.raises(InputError, match=r"sheet 'A' and .*sheet 'B' could each be"):
        texts(book(A=rows, B=rows), questions)


def test_an_id_that_excel_has_rounded_is_refused(book, questions):
    path = book(S=[["考号", "题号", "作答"], [110101199003071234, "Q1", "x"]])
    with pytest.raises(InputError, match="row 2, column '考号': a spreadsheet has rounded"):
        texts(path, questions)


def test_the_unpacked_size_is_limited(book, questions, monkeypatch):
    path = book(S=[["题号", "作答"], ["Q1", "x" * 30_000]])
    monkeypatch.setattr(limits, "UNPACKED_XLSX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="unpacked, it is over the limit"):
        texts(path, questions)


def two_sheets(path, *sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, rows in zip(("First", "Second"), sheets, strict=True):
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows.split("/")):
                sheet.write_row(number, 0, row.split(","))
    return path


def test_a_second_sheet_under_the_same_header_is_refused(tmp_path, questions):
    path = two_sheets(tmp_path / "a.xlsx", "ID,Q1,Q2/1,a,b", "ID,Q1,Q2/2,c,d")
    with pytest.raises(InputError, match="could each be the table"):
        read_answers(path, questions)


@pytest.mark.parametrize(
    "other",
    ["student_id,name/1,Li", "question_id,max_score,reference/Q1,2,x", "student_id,score/1,2"],
)
def test_any_other_sheet_is_named(tmp_path, questions, other):
    answers = "student_id,name,question_id,max_score,answer/1,Li,Q1,2,a"
    sheet = read_answers(two_sheets(tmp_path / "a.xlsx", answers, other), questions)
    assert len(list(sheet.rows)) == 1 and sheet.layout.endswith("sheets not read: 'Second'")
