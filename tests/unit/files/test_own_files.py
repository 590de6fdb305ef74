"""Every file that fewmark writes, it reads."""

import random

import openpyxl
import pytest
from msgspec.structs import replace

from fewmark.files import limits, read_answers, read_marks, write_for_marking, write_results
from fewmark_shared.errors import InputError
from fewmark_shared.evidence.general import Unprocessable
from fewmark_shared.records import HumanMark, Mark, Point, Question, Row, Text

FORMATS = ["csv", "tsv", "jsonl", "xlsx"]
PIECES = [
    *"'=+-@\",;\t\n\x1b #:.中😀…",
    "<r>",
    "</r>",
    "_x0041_",
    "007",
    "1/2",
    "1,250",
    "TRUE",
    "```",
]
PIECES += ["\u2028", "\ufeff", "é", "… [continued on the sheet Long texts: t0123456789abcdef]"]
HEADERS = ["checksum", "status", "export_score", "question", "名", "class", "=x", "total", "out_of"]
POINTS = ["a", "#2", "2", ".", "-", "x:", "算式", "=b", "b c"]


def comes_back(path, questions, rows, columns, results_of):
    marks = {q.id: tuple(0.5 for _ in q.points if len(q.points) > 1) for q in questions}
    pairs = []
    for i, row in enumerate(rows):
        points, why = marks[row.subject_id], (Unprocessable(row.text.text[:99]),)
        pairs.append((row, Mark(sum(points), 0.5, i % 2 == 0, why, points)))
    write_results(path, results_of(questions, pairs, columns))
    sheet = read_answers(path, questions)
    assert list(sheet.rows) == rows
    assert not sheet.edits


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("seed", range(12))
def test_awkward_exams_come_back_whole(tmp_path, results_of, extension, seed):
    rng = random.Random(seed)

    def text(long=0.0):
        return "".join(rng.choices(PIECES, k=9000 if rng.random() < long else rng.randrange(5)))

    questions = [
        Question(name, text(0.05), tuple(Point(p, (text(),), 1) for p in rng.sample(POINTS, size)))
        for name, size in (("Q1", 1), ("-q", 2), ("题" * 400, rng.randint(1, 3)))
    ]
    headers, given, about = rng.sample(HEADERS, 3), [], {}
    for i in range(8):
        question = rng.choice(questions)
        student = rng.choice([f"{text()}s", "s" * 499])
        row = {"question_id": question.id, "answer": text(0.2), "student_id": student}
        if i == 0 or rng.random() < 0.5:
            row |= {"score": rng.choice([0, 0.33, 1]), "marker": text()}
            row["comment"] = text(0.1)
        given.append(row | about.setdefault(student, {name: text(0.02) for name in headers}))
    sheet = read_answers(given, questions)
    rows, path = list(sheet.rows), tmp_path / f"marks.{extension}"
    comes_back(path, questions, rows, sheet.columns, results_of)

    write_for_marking(path, rows, {q.id: q for q in questions}, sheet.columns)
    blind = read_answers(path, questions)
    assert [(r.id, r.text, r.human) for r in blind.rows] == [(r.id, r.text, None) for r in rows]
    assert not blind.edits


@pytest.mark.parametrize("extension", FORMATS)
def test_a_thousand_questions_with_named_points(tmp_path, results_of, extension):
    questions = [
        Question(f"Q{i}", "", tuple(Point(f"{name} {i}", ("x",), 1) for name in "abc"))
        for i in range(1000)
    ]
    rows = [Row(f"a{i}", f"Q{i}", Text("x"), HumanMark(1, (0, 1, 0))) for i in (0, 999)]
    comes_back(tmp_path / f"marks.{extension}", questions, rows, (), results_of)


def test_an_input_as_wide_as_may_be(tmp_path, questions, results_of):
    columns = tuple(f"c{i}" for i in range(limits.COLUMNS - 2))
    rows = [Row("a", "Q1", Text("x"), cells=columns)]
    comes_back(tmp_path / "marks.csv", questions, rows, columns, results_of)


def test_a_long_answer_is_marked_in_the_workbook(tmp_path, questions, results_of):
    row, path = Row("a", "Q1", Text("😀 " * 20_000 + "end")), tmp_path / "marks.xlsx"
    comes_back(path, questions, [row], (), results_of)
    book = openpyxl.load_workbook(path)
    cells = [cell for sheet in book for line in sheet.values for cell in line]
    assert max(len(str(cell).encode("utf-16-le")) for cell in cells) <= 2 * 32_767
    book["Review"]["E2"] = 2
    book.save(path)
    assert list(read_answers(path, questions).rows) == [replace(row, human=HumanMark(2))]
    assert len(read_marks(path, questions, {}, dict).marks) == 1
    del book["Long texts"]
    book.save(path)
    with pytest.raises(InputError, match="'Long texts' has lost the rest"):
        read_answers(path, questions)
