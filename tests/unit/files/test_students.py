import pytest

from fewmark.files import read_answers
from fewmark_shared.errors import InputError


@pytest.mark.parametrize("header", ["name", "Email", "姓名", "Surname", "学号"])
def test_a_row_inserted_above_one_with_the_same_text_takes_no_other_id(questions, header):
    def ids(*students):
        rows = [{header: student, "question_id": "Q1", "answer": "same"} for student in students]
        return {row.student_id: row.id for row in read_answers(rows, questions).rows}

    assert ids("Li", "Wu") == {"Li": "Li_Q1", "Wu": "Wu_Q1"}
    assert ids("Late", "Li", "Wu") == ids("Li", "Wu") | {"Late": "Late_Q1"}


@pytest.mark.parametrize("answer", [{"question_id": "Q1", "answer": "x"}, {"Q1": "x"}])
@pytest.mark.parametrize(
    ("header", "rows", "students"),
    [
        ("name,class", ["Li,3A", "Li,3B"], ["Li (3A)", "Li (3B)"]),
        ("名,姓,班级", ["娜,李,一班", "娜,李,二班"], ["娜 李 (一班)", "娜 李 (二班)"]),
        ("学号,姓名,班级", ["1,李,A", "1,吴,B"], ["1 (A)", "1 (B)"]),
        ("学号,班级", ["1,A", "1,B"], ["1 (A)", "1 (B)"]),
        ("学号,姓名,班级", ["1,李,A", "1,李,B", "2,李,B"], ["1", "1", "2"]),
        (
            "email,class",
            ["Li@X.test,A", "li@x.test,B", "wu@x.test,B"],
            ["li@x.test"] * 2 + ["wu@x.test"],
        ),
        ("student_id", ["120", "120.0", "012.00", "1.10"], ["120", "120", "012", "1.10"]),
        ("student_id", ["Li@X.test", "li@x.test", "A1", "a1"], ["li@x.test"] * 2 + ["A1", "a1"]),
    ],
)
def test_who_is_one_student(questions, answer, header, rows, students):
    given = [dict(zip(header.split(","), row.split(","), strict=True)) | answer for row in rows]
    assert [row.student_id for row in read_answers(given, questions).rows] == students


def test_a_name_that_tells_no_rows_apart_is_not_a_students(questions):
    rows = [{"name": "Midterm", "question_id": "Q1", "answer": text} for text in "abc"]
    found = [(row.id, row.student_id) for row in read_answers(rows, questions).rows]
    assert found == [("a1", ""), ("a2", ""), ("a3", "")]


@pytest.mark.parametrize("header", ["学号", "name"])
def test_an_answer_does_not_lose_its_student_in_silence(file, questions, header):
    def students(last):
        path = file(f"{header},question_id,answer,score\nLi,Q1,x,\n{last}\n")
        return [row.student_id for row in read_answers(path, questions).rows]

    with pytest.raises(InputError, match=r"row 3.*empty, or is merged"):
        students(",Q2,y,")
    assert students("anonymous,Q2,y,") == students(",Q2,y,1") == ["Li", ""]


def test_a_wide_sheet_names_the_rows_to_look_at(file, questions):
    path = file("name,Q1,Q2\nLi,a,b\nLi,c,d\n,e,f\nWu,g,h\nTotal,1,2\n")
    layout = read_answers(path, questions).layout
    assert "attempts: 1, in row 6; rows that name no student: 1, in row 4" in layout
    assert layout.endswith("taken as attempts: 'Li')")


def test_an_anonymous_form_that_asks_for_the_name(file, questions):
    path = file("ID,Start time,Completion time,Email,Name,Your name,Q1\n1,9,10,anonymous,,Ann,x\n")
    assert [row.student_id for row in read_answers(path, questions).rows] == ["Ann"]
