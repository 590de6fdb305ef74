"""Quiz exports and wide sheets, each written here in the shape that its platform gives."""

import csv

import pytest

from fewmark.files import read_answers, read_questions, write_questions_template, write_results
from fewmark.files.platforms.markup import from_html
from fewmark_shared.errors import InputError
from fewmark_shared.records import Mark

MOODLE = """\
Last name,First name,Email address,Status,Started,Completed,Duration,Grade/10.00,\
Question 1,Response 1,Right answer 1,Question 2,Response 2,Right answer 2
Li,Na,na@x.test,Finished,3 May 2024  9:00 AM,-,-,-,Why?,light,-,5-590?,'-585,'-585
Li,Na,na@x.test,Finished,2 May 2024  1:00 PM,-,-,-,Why?,-,-,2+2?,4,4
Wu,Bo,bo@x.test,In progress,3 May 2024  9:00 AM,-,-,-,Why?,-,-,2+2?,-,4
Overall average,,,,,,,5.00,,,,,,
"""
CANVAS = """\
name,id,sis_id,section,section_id,submitted,attempt,"11: Why
blue?",2.0,12: Sum,2.0,n correct,n incorrect,score
Na,501,S1,A,9,2024-05-02,2,light,0.0,4,2.0,1,1,2.0
Bo,502,S2,A,9,2024-05-02,1,air,1.5,,,1,0,1.5
"""
NEW_QUIZZES = """\
Name,ID,SISID,Attempt,ItemID,ItemType,Why?,EarnedPoints,Status,ItemID,ItemType,Sum,EarnedPoints,Status
Na,501,S1,1,11,essay,<p>x<sup>2</sup> &lt; 3</p><p>so <![</p>,0,Not graded,12,numeric,a<b,0,Graded
"""
GOOGLE = """\
Timestamp,Total score,学号,学号 [Score],学号 [Feedback],\
Why blue?,Why blue? [Score],Why blue? [Feedback]
2024/05/02,0.00 / 2,007,-- / 0,,light,0.00 / 2,
2024/05/02,0.00 / 2,008,-- / 0,,sea,0.00 / 2,No.
2024/05/02,1.00 / 2,009,-- / 0,,air,1.00 / 2,
"""
MICROSOFT = """\
ID,Start time,Completion time,Email,Name,Total points,Quiz feedback,Explain,Points - Explain,\
Feedback - Explain,Explain,Points - Explain,Feedback - Explain
1,5/2/24,5/2/24,anonymous,,1,,light,0,,air,1,
"""
WIDE = "三班期中\n学号,姓名,第1题,第1题得分,第2题\n007,李娜,NA,0,1/2\n008,吴波,,,None\n合计,,,0,\n"


def summary(sheet):
    return [
        (r.student_id, r.attempt, r.subject_id, r.text.text, r.human and r.human.score)
        for r in sheet.rows
    ]


def listed(*ids, **texts):
    rows = dict.fromkeys(ids, "") | texts
    return read_questions(
        {"question_id": name, "question": text, "reference": "", "max_score": 2}
        for name, text in rows.items()
    )


@pytest.mark.parametrize(
    ("export", "layout", "template", "answers"),
    [
        (
            MOODLE,
            "Moodle",
            [["Q1", "Why?", "", ""], ["Q2.1", "5-590?", "'-585", ""], ["Q2.2", "2+2?", "4", ""]],
            [
                ("na@x.test", "2", "Q1", "light", None),
                ("na@x.test", "2", "Q2.1", "-585", None),
                ("na@x.test", "1", "Q1", "", None),
                ("na@x.test", "1", "Q2.2", "4", None),
            ],
        ),
        (
            CANVAS,
            "Canvas classic",
            [["11", "Why\nblue?", "", "2.0"], ["12", "Sum", "", "2.0"]],
            [
                ("501", "2", "11", "light", None),
                ("501", "2", "12", "4", 2),
                ("502", "1", "11", "air", 1.5),
            ],
        ),
        (
            NEW_QUIZZES,
            "New Quizzes",
            [["11", "Why?", "", ""], ["12", "Sum", "", ""]],
            [("501", "1", "11", "x^(2) < 3\nso <![", None), ("501", "1", "12", "a<b", 0)],
        ),
        (
            GOOGLE,
            "Google Forms",
            [["Q1", "Why blue?", "", "2"]],
            [
                ("007", "1", "Q1", "light", None),
                ("008", "1", "Q1", "sea", 0),
                ("009", "1", "Q1", "air", 1),
            ],
        ),
        (
            MICROSOFT,
            "Microsoft Forms",
            [["Q1", "Explain", "", ""], ["Q2", "Explain", "", ""]],
            [("", "1", "Q1", "light", None), ("", "1", "Q2", "air", 1)],
        ),
        (
            WIDE,
            "one student a row",
            [["第1题", "", "", ""], ["第2题", "", "", ""]],
            [
                ("007", "1", "第1题", "NA", 0),
                ("007", "1", "第2题", "1/2", None),
                ("008", "1", "第1题", "", None),
                ("008", "1", "第2题", "None", None),
            ],
        ),
        (
            "question_id,answer,max_score\nb,x,2\na,y,\nb,z,2\n",
            "one answer a row",
            [["b", "", "", "2"], ["a", "", "", ""]],
            [("", "", "b", "x", None), ("", "", "a", "y", None), ("", "", "b", "z", None)],
        ),
    ],
    ids=["moodle", "canvas", "new quizzes", "google", "microsoft", "wide", "listed"],
)
def test_an_export_is_read_with_the_questions_file_made_from_it(
    file, tmp_path, export, layout, template, answers
):
    path, questions = file(export), tmp_path / "questions.csv"
    assert layout in write_questions_template(questions, path)
    with questions.open(encoding="utf-8-sig", newline="") as written:
        rows = list(csv.DictReader(written))
    assert [list(row.values()) for row in rows] == template
    sheet = read_answers(path, read_questions(row | {"max_score": 2} for row in rows))
    assert layout in sheet.layout
    assert summary(sheet) == answers


def test_columns_are_matched_by_number_and_the_rest_pass_through(file):
    sheet = read_answers(file(WIDE), listed("Q1"))
    assert sheet.columns == ("姓名", "第2题")
    assert "the questions file lacks them: '第2题'; rows skipped as sums" in sheet.layout
    assert [(row.id, row.cells) for row in sheet.rows] == [
        ("007_Q1_1", ("李娜", "1/2")),
        ("008_Q1_1", ("吴波", "None")),
    ]


@pytest.mark.parametrize(
    "export",
    [
        "id,1: Why?,2.0,2: Sum,2.0\n7,light,0,4,0\n8,air,1,4,0\n9,sea,0,4,0\n",
        "Timestamp,Name,Q1,Q1 [Score],Q2,Q2 [Score]\n"
        "t,a,light,0 / 2,4,0 / 2\nt,b,air,1 / 2,4,0 / 2\nt,c,sea,0 / 2,4,0 / 2\n",
    ],
)
def test_raising_a_zero_is_reviewed_where_a_person_has_been_marking(
    file, tmp_path, results_of, export
):
    questions = listed("Q1", "Q2")
    sheet = read_answers(file(export), questions)
    for _ in ("from the export", "from its result file"):
        pairs = [(row, Mark(2 * (row.text.text != "sea"), 1, False, ())) for row in sheet.rows]
        results = results_of(questions, pairs, sheet.columns)
        assert [o.status for o in results] == ["review", "auto", "human", "auto", "auto", "auto"]
        assert "export shows 0" in next(iter(results)).explanation
        write_results(tmp_path / "marks.csv", results)
        sheet = read_answers(tmp_path / "marks.csv", questions)


def test_the_user_can_name_the_columns(file):
    path = file("Schüler;Antwort A;Antwort B\n7;ja;nein\n")
    columns = {"student_id": "Schüler", "x": "Antwort B", "y": "Antwort A"}
    sheet = read_answers(path, listed("x", "y"), columns)
    assert summary(sheet) == [("7", "1", "y", "ja", None), ("7", "1", "x", "nein", None)]


def test_a_random_question_is_never_matched_by_its_columns_number(file):
    with pytest.raises(InputError, match="no column for question 'Q2'"):
        read_answers(file(MOODLE), listed("Q1", "Q2"))
    with pytest.raises(InputError, match="'Response 2' holds several questions"):
        read_answers(file(MOODLE), listed("Q1", "Q2"), {"Q2": "Response 2"})
    with pytest.raises(InputError, match="differ only in their right answers"):
        read_answers(file(MOODLE.replace("Question 2", "x")), listed("Q1", "Q2"))


def test_a_question_whose_twin_was_left_out_is_not_guessed(file):
    with pytest.raises(InputError, match="no column for question 'B'"):
        read_answers(file(MICROSOFT), listed(B="Explain"))


def test_canvas_questions_drawn_from_a_bank_may_share_a_text(file, tmp_path):
    path = file("name,id,1: Solve,2,2: Solve,2\nNa,501,x,0,,\nBo,502,,,y,0\n")
    write_questions_template(tmp_path / "questions.csv", path)
    sheet = read_answers(path, read_questions(tmp_path / "questions.csv"))
    assert summary(sheet) == [("501", "1", "1", "x", None), ("502", "1", "2", "y", None)]


def test_two_columns_for_one_question_are_refused(file):
    with pytest.raises(InputError, match="another column is question '1' too"):
        summary(read_answers(file("name,Question 1,Answer 1\nNa,Why?,light\n"), listed("1")))


def test_a_mark_on_another_scale_is_refused(file):
    path = file(GOOGLE.replace("1.00 / 2,\n", "1.00 / 5,\n"))
    with pytest.raises(InputError, match=r"row 4.*out of 5, but question 'Q1' has the maximum 2"):
        summary(read_answers(path, listed(Q1="Why blue?")))


def test_a_question_with_no_column_is_named(file):
    sheet = read_answers(file(WIDE), listed("Q1", "Q2", "Q3"))
    assert "questions not marked, as they have no column: 'Q3'" in sheet.layout


def test_an_equation_of_canvas_is_read_as_its_latex(file):
    picture = "[LaTeX: \\left[3^2\\right]=9] (https://canvas.test/equation_images/3%255E2?scale=1)"
    sheet = read_answers(file(f"id,1: Square 3,2.0\n7,so {picture} cm,0\n"), listed("1"))
    assert next(sheet.rows).text.text == "so \\left[3^2\\right]=9 cm"


@pytest.mark.parametrize(
    ("before", "names"),
    [
        ("序号,提交答卷时间,所用时间,来源,来源详情,来自IP", ["Q1", "Q2"]),
        ("你的心情", ["Q1.2", "Q1", "Q2"]),
    ],
)
def test_a_numbered_header_keeps_its_number(file, tmp_path, before, names):
    header = f"{before},姓名,1、每本书12元，买5本共多少元？,2、冰水杯外壁为什么会有水珠？"
    path = file(f"{header}\n{'x,' * header.count(',')}液化\n")
    write_questions_template(questions := tmp_path / "questions.csv", path)
    with questions.open(encoding="utf-8-sig", newline="") as written:
        rows = list(csv.DictReader(written))
    assert [row["question_id"] for row in rows] == names
    sheet = read_answers(path, read_questions(row | {"max_score": 2} for row in rows))
    assert {row.subject_id: row.text.text for row in sheet.rows}["Q2"] == "液化"


def test_scores_that_name_no_question_are_named_and_pass_through(file, questions):
    sheet = read_answers(file("学号,第1题,得分,第2题,得分\n1,a,2,b,1"), questions)
    assert "columns not read as marks" in sheet.layout
    assert [(row.human, row.cells) for row in sheet.rows] == [(None, ("2", "1"))] * 2


def test_questions_that_share_a_stem_go_by_number(file):
    key = [
        {"question_id": n, "question": f"Define {term}", "reference": "x", "max_score": 1}
        for n, term in ((1, "osmosis"), (2, "mitosis"))
    ]
    path = file(
        "Name,1. Read the passage above and define osmosis briefly,2. Define mitosis\nLi,a,b"
    )
    assert [row.text.text for row in read_answers(path, read_questions(key)).rows] == ["a", "b"]


def test_a_number_does_not_outweigh_a_questions_words(file, questions):
    path = file("Email,1. Your class,2. Why is sky blue,3. 计算利息\na@x.test,3A,light,6")
    with pytest.raises(InputError, match=r"'Q1' has the number of '1\. Your class', but the words"):
        read_answers(path, questions)


def test_struck_out_words_are_no_part_of_an_essay():
    assert from_html("<p>It is <del>not <b>ever</b> </del>blue<s>?</s></p>") == "It is blue"
