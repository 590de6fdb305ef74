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
    assert layout.endswith("taken as attempts, in the file's order: 'Li')")


def test_an_anonymous_form_that_asks_for_the_name(file, questions):
    path = file("ID,Start time,Completion time,Email,Name,Your name,Q1\n1,9,10,anonymous,,Ann,x\n")
    assert [row.student_id for row in read_answers(path, questions).rows] == ["Ann"]


@pytest.mark.parametrize(
    ("text", "students"),
    [
        ("Student ID,Name,Q1\n101,Ann,a\n,Bob,b\n103,Cy,c", ["101", "Bob", "103"]),
        ("学号,Email,Q1\n1,a@x.test,a\n,b@x.test,b\n3,c@x.test,c", [f"{n}@x.test" for n in "abc"]),
        ("ID,E-Mail,Q1\n1,a@x.test,a\n2,a@x.test,b", ["a@x.test"] * 2),
        ("id,email,Q1\n1,n/a,a\n2,n/a,b", ["1", "2"]),
        ("id,name,email,Q1\nS1,Ann,mum@x.test,a\nS2,Bob,mum@x.test,b", ["S1", "S2"]),
        ("Email,Name,Q1\nb@x.test,Bob,a\nb@x.test,Robert,b", ["b@x.test"] * 2),
        ("学号,Name,Q1\n1,Jon Smith,a\n1,Jon Smyth,b", ["1", "1"]),
        ("Student ID,Q1\n1,a\nStudent ID,Q1\n2,b", ["1", "2"]),
        ('学号,Name,Q1\n1,Ann,a\n1,"LEE, Ann",b', ["1", "1"]),
    ],
)
def test_the_column_that_says_who_a_student_is(file, questions, text, students):
    assert [row.student_id for row in read_answers(file(text), questions).rows] == students


@pytest.mark.parametrize(
    "text",
    [
        "student_id,name,question_id,answer\n1,Ann,Q1,a\n1,Bob,Q2,b\n2,Cy,Q1,c",
        "学号,姓名,Q1\n1,李娜,a\n1,李明,b",
        "Student ID,Name,Q1\n1,Ian Lee,a\n1,Melanie Green,b",
        "Student ID,Name,Q1\n1,Wang Wei,a\n1,Wang Fang,b",
    ],
)
def test_two_people_with_one_id_are_refused(file, questions, text):
    with pytest.raises(InputError, match=r"row 3.*'1' is .* here, but .* in row 2"):
        list(read_answers(file(text), questions).rows)


def test_a_column_of_the_questions_names_is_no_students(questions):
    rows = [
        {"student_id": student, "question_id": question, "name": name, "answer": "x"}
        for student in "12"
        for question, name in (("Q1", "Sky"), ("Q2", "Interest"))
    ]
    assert [row.student_id for row in read_answers(rows, questions).rows] == [*"1122"]
