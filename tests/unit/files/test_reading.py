"""Bytes to rows: encodings, separators, titles, JSON and bad files."""

import re

import pytest

from fewmark.files import limits, read_answers, read_texts
from fewmark_shared.errors import InputError
from fewmark_shared.records import HumanLabel, HumanMark, Row, Text

CLEAN = 'answer_id,question_id,answer,score,班级\n007,Q1,"光被散射, 很多",1.5,三班\nb,Q2,NA,,三班\n'
ROWS = [
    Row("007", "Q1", Text("光被散射, 很多"), HumanMark(1.5), cells=("三班",)),
    Row("b", "Q2", Text("NA"), cells=("三班",)),
]


def answers(source, questions, **columns):
    return list(read_answers(source, questions, columns).rows)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "期中考试\n\nName:,Li\n" + CLEAN + ",,,,\n \n",
        "```csv\n" + CLEAN + "```\n",
        CLEAN.replace("answer_id,question_id,answer,score", "Answer ID ,题号,作答,得分"),
        CLEAN.replace("1.5", "１．５分").replace("NA", " NA\0"),
        "sep=;\nanswer_id;question_id;answer;score;班级;\n007;Q1;光被散射, 很多;1,5;三班;\n"
        "b;Q2;NA;;三班;\n",
        "answer_id\tquestion_id\tanswer\tscore\t班级\n007\tQ1\t光被散射, 很多\t1.5\t三班\n"
        "b\tQ2\tNA\t\t三班",
    ],
)
def test_other_spellings_give_the_same_rows(file, questions, text):
    assert answers(file(text), questions) == ROWS


def test_json_lines_keep_numbers_as_written_and_may_leave_keys_out(file, questions):
    lines = '{"question_id": "Q1", "answer": 1.50}\n\n'
    lines += '{"question_id": "Q1", "answer": "a\\ud83d\\u0000", "score": 2, "tags": ["x"]}\n'
    first, second = answers(file(lines, "a.jsonl"), questions)
    assert (first.text.text, first.human, first.cells) == ("1.50", None, ("",))
    assert (second.text.text, second.human, second.cells) == ("a\ufffd", HumanMark(2), ("x",))


@pytest.mark.parametrize("row", [2, 70])
def test_a_row_without_its_answers_key_is_refused_and_an_empty_one_is_blank(questions, labels, row):
    rows = [{"question_id": "Q1", "answer": blank} for blank in ("", None) * 40] + [{}]
    assert {r.text.text for r in answers(rows, questions)} == {""}
    rows[row - 1] = {"question_id": "Q1", "anwser": "light"}
    with pytest.raises(InputError, match=f"row {row}: there is no key 'answer'"):
        answers(rows, questions)
    with pytest.raises(InputError, match="row 2: there is no key 'text'"):
        read_texts([{"id": 1, "text": "a"}, {"id": 2}], labels)
    with pytest.raises(InputError, match="row 1: there is no key 'Q2'"):
        answers([{"name": "Na", "Q1": "a"}, {"name": "Bo", "Q1": "a", "Q2": "b"}], questions)


def test_rows_in_memory_may_come_from_a_generator_and_hold_nan(questions):
    rows = ({"question_id": "Q1", "answer": 6.0, "score": s} for s in (float("nan"), 0))
    found = [(row.text.text, row.human) for row in answers(rows, questions)]
    assert found == [("6", None), ("6", HumanMark(0))]


def test_made_ids_are_distinct_and_follow_the_student(file, questions):
    path = file("学号,题号,作答\n007,Q1,a\n匿名,Q1,b\n007,Q1,c\n110101199003071234,Q2,d\n")
    ids = [row.id for row in answers(path, questions)]
    assert ids == ["007_Q1", "a2", "007_Q1_3", "110101199003071234_Q2"]


def test_the_users_mapping_wins_and_a_displaced_column_is_renamed(file, questions):
    path = file("item,answer,写的,status\nQ1,key,mine,late\n")
    sheet = read_answers(path, questions, {"question_id": "item", "answer": "写的"})
    assert sheet.columns == ("input_answer", "input_status")
    assert list(sheet.rows) == [Row("a1", "Q1", Text("mine"), cells=("key", "late"))]


def test_marks_by_point(file, questions):
    path = file("question_id,answer,score,score:算式,score:结果\nQ2,a,,2,0\nQ2,b,3,2,\nQ2,c,,,\n")
    marks = [row.human for row in answers(path, questions)]
    assert marks == [HumanMark(2, (2, 0)), HumanMark(3, (2, None)), None]


def test_texts(file, labels):
    sheet = read_texts(file("标题,类别,实体\n李娜夺冠,Sport,李娜\n股市,,\n"), labels)
    assert list(sheet.rows) == [
        Row("t1", "", Text("李娜夺冠", "李娜"), HumanLabel("sport")),
        Row("t2", "", Text("股市")),
    ]
    with pytest.raises(InputError, match="row 2, column 'label': 'art' is not in the labels"):
        list(read_texts(file("text,label\na,art\n"), labels).rows)


HEADER = "answer_id,question_id,answer,score,score:算式\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        (HEADER, "no rows under the header"),
        ("question_id,score\nQ1,1\n", "no column 'answer'. The headers in row 1 are"),
        ("item,said\nQ1,a\n", "no column 'question_id'"),
        ("题号,作答,答案\nQ1,a,b\n", "'作答' and '答案' could each be the column 'answer'"),
        (HEADER + "a,Q9,x,\n", "row 2, column 'question_id': 'Q9' is not in the questions"),
        (HEADER + "a,Q1,x,\n\na,Q1,y,\n", "row 4, column 'answer_id': the id 'a' is repeated"),
        (HEADER + "1.10101E+17,Q1,x,\n", "a spreadsheet has rounded this id"),
        (HEADER + "a,Q1,x,nan\n", "row 2, column 'score': 'nan' is not a number"),
        (HEADER + 'a,Q1,x,"1,250"\n', "could be a decimal or thousands"),
        (HEADER + "a,Q1,x,3\n", "3 is above the maximum of 2"),
        (HEADER + "a,Q1,x,-1\n", "-1 is below 0"),
        (HEADER + "a,Q1,x,,1\n", "question 'Q1' has no such point"),
        (HEADER + "a,Q2,x,,1\n", "the point '结果' has no mark"),
        (HEADER + "a,Q2,x,3,1\n", "the marks by point add up to 1"),
        (HEADER + "a,Q1,x,,,y\n", "row 2: there are more cells than headers"),
        (HEADER + 'a,Q1,"x,\nb,Q1,y,\n', "row 2: a quotation mark is not closed"),
        (HEADER + "Total,,,9\n", "column 'question_id': the cell is empty"),
        ("q\0u\0e\0\n", "not text in one known encoding"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(file, questions, text, message):
    with pytest.raises(InputError, match=rf"input\.csv.*{re.escape(message)}"):
        answers(file(text), questions)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.xls", "must be .csv"),
        ("a.xlsx", "cannot be read as xlsx"),
        ("a.jsonl", "row 1: not one"),
    ],
)
def test_a_file_of_another_kind_is_refused(file, questions, name, message):
    with pytest.raises(InputError, match=message):
        answers(file(CLEAN, name), questions)


def test_a_missing_file_or_mapping_is_refused(file, tmp_path, questions):
    with pytest.raises(InputError, match="No such file"):
        answers(tmp_path / "none.csv", questions)
    with pytest.raises(InputError, match="no column 'Reply'"):
        answers(file(CLEAN), questions, answer="Reply")
    with pytest.raises(InputError, match="cannot map a column to 'anser'"):
        answers(file(CLEAN), questions, anser="answer")


def test_a_long_answer_is_read_and_an_absurd_one_refused(file, questions):
    long = "x" * limits.CELL_CHARACTERS
    assert answers(file(f"question_id,answer\nQ1,{long}\n"), questions)[0].text.text == long
    for source in file(f"question_id,answer\nQ1,{long}xx\n"), [{"题号": "Q1", "作答": long + "x"}]:
        with pytest.raises(InputError, match="over the limit of 1,000,000 characters"):
            answers(source, questions)


@pytest.mark.parametrize("limit", ["FILE_BYTES", "ROWS", "COLUMNS", "ID_CHARACTERS"])
def test_limits(file, questions, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="over the limit"):
        answers(file(CLEAN), questions)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "question_id,answer\r" + 'Q1,"one\rtwo ""2""\r"\r\r' * 6),
        ("a.jsonl", '{"question_id": "Q1", "answer": "5\\" nail"}\n' * 7),
        ("a.csv", "name,Q1,Q2\n" + "Na,a,b\n" * 3),
    ],
)
def test_too_many_rows_are_refused_before_any_is_given(file, questions, monkeypatch, name, text):
    sheet = read_answers(file(text, name), questions)
    assert sheet.size == len(list(sheet.rows))
    monkeypatch.setattr(limits, "ROWS", 5)
    with pytest.raises(InputError, match="over the limit of 5 rows"):
        read_answers(file(text, name), questions)


def test_a_students_quotation_mark_swallows_no_rows(file, questions):
    header = "student_id\tquestion_id\tanswer\n"
    path = file(f'{header}1\tQ1\t"To be or not\n2\tQ1\tb\n3\tQ1\tit is 12"\n', "a.tsv")
    with pytest.raises(InputError, match="row 2: a quotation mark seems to join"):
        list(read_answers(path, questions).rows)
    code = file(f'{header}1\tQ1\t"if x:\n\t\treturn"\n', "b.tsv")
    assert len(list(read_answers(code, questions).rows)) == 1
