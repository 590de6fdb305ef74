"""Follow each tutorial as it is written, and check what it tells the reader that they will see."""

import os
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from fewmark import Client
from tests.stack.commands import runner
from tests.support.csv_files import read, write
from tests.support.manual import DOCS, blocks

TUTORIALS = DOCS / "guides/tutorials"
# Model-labelled: the marks of students 01 to 30 of export.csv, and the labels of tickets 1 to 12.
TRAIN = "220220022220220220222022202222"
GLASS = "220102022000220120202021202012"
TICKETS = 2 * ["billing", "billing", "delivery", "delivery", "account", "account"]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """A client on a fewmark that was never used, in a copy of the tutorials' folder."""
    monkeypatch.chdir(shutil.copytree(TUTORIALS, tmp_path / "work"))
    monkeypatch.setenv("FEWMARK_HOME", os.fspath(tmp_path / "home"))
    with Client() as client:
        client.migrate()  # Keeps the stack from stopping after each command.
        yield client
        client.down()


def follow(page, person, capsys):
    """Run the page's `sh` and `python` blocks, and return all that they print.

    Each line of a `text` block must be in the output of the block before it, with anything in place
    of `…`. `person` is given each row of a new workbook's first sheet, and says what to type there.
    """
    run, printed = runner(os.environ["FEWMARK_HOME"]), []
    for language, block in blocks(page):
        if language == "sh":
            printed.append("".join(type_in(line, run, person) for line in block.splitlines()))
        elif language == "python":
            exec(block, {})
            printed.append(capsys.readouterr().out)
        elif language == "text":
            for line in block.splitlines():
                pattern = ".*".join(map(re.escape, line.split("…")))
                assert re.search(f"^{pattern}$", printed[-1], re.MULTILINE), (line, printed[-1])
    return "".join(printed)


def type_in(line, run, person):
    _, *words = shlex.split(line)
    printed = run(*words).stdout
    out = Path(words[words.index("--out") + 1] if "--out" in words else "")
    if words[0] == "init":
        write(out, [row | {"max_score": 2} for row in read(out)])
    elif out.suffix == ".xlsx":
        fill_in(out, person)
    return printed


def fill_in(path, person):
    book = openpyxl.load_workbook(path)
    header, *rows = book.worksheets[0].rows
    names = [cell.value for cell in header]
    column = next(names.index(n) for n in ("human_score", "human_label", "score") if n in names)
    for row in rows:
        row[column].value = person(dict(zip(names, (cell.value for cell in row), strict=True)))
    book.save(path)


def sheet(path, name):
    header, *rows = openpyxl.load_workbook(path)[name].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def teachers_mark(row):
    student = int(re.search(r"student(\d\d)", row["answer_id"])[1])
    return int((TRAIN if row["question_id"] == "Q1" else GLASS)[student - 1])


def teacher(row):
    skips = row["question_id"] == "Q1" and "machine_score" not in row
    return None if skips else teachers_mark(row)


def marker(row):
    """Confirms each guess, and gives 1 where there is none."""
    return row.get("machine_score", 1)


def test_a_teacher_gets_their_own_marks_into_the_gradebook(reader, capsys):
    follow(TUTORIALS / "teacher.md", teacher, capsys)

    marks = sheet("marks.xlsx", "Marks")
    automatic = [row for row in marks if row["status"] == "auto"]
    assert [row["score"] for row in automatic] == list(map(teachers_mark, automatic))
    assert len(automatic) > len(sheet("marks.xlsx", "Review"))
    assert {row["question_id"] for row in automatic} == {"Q1", "Q2"}
    by_answer = {row["answer"]: row["score"] for row in marks}
    assert (by_answer["240÷3=80"], by_answer["240 x 3 = 720 km/h"]) == (2, 0)

    assert len(sheet("final.xlsx", "Totals")) == 30
    unreviewed = {r["student_id"] for r in sheet("final.xlsx", "Marks") if r["status"] == "review"}
    totals = {
        f"student{number:02}@example.org": int(train) + int(glass)
        for number, (train, glass) in enumerate(zip(TRAIN, GLASS, strict=True), 1)
    }
    gradebook = {row["Email address"]: float(row["Quiz 1"]) for row in read(Path("gradebook.csv"))}
    assert gradebook == {email: totals[email] for email in totals.keys() - unreviewed}
    assert len(gradebook) >= 25
    assert "240÷3=80" in Path("feedback.html").read_text("utf-8")


def test_a_lead_can_account_for_every_mark(reader, capsys):
    printed = follow(TUTORIALS / "lead.md", marker, capsys)

    answers = read(Path("exam/answers.csv"))
    _, *suggested = openpyxl.load_workbook("round-1.xlsx").worksheets[0].values
    questions = {row["answer_id"]: row["question_id"] for row in answers}
    assert max(Counter(questions[row[0]] for row in suggested).values()) == 2
    report = Path("report.html").read_text()
    assert all(question in report for question in questions.values())

    first, second = sheet("marks.xlsx", "Marks"), sheet("marks-2.xlsx", "Marks")
    reviewed = {row["answer_id"] for row in first if row["status"] == "review"}
    assert reviewed
    assert reviewed <= {row["answer_id"] for row in second if row["status"] == "human"}
    assert all(row["explanation"] for row in second)

    automatic = {row["answer_id"]: row["score"] for row in second if row["status"] == "auto"}
    _, *drawn = openpyxl.load_workbook("audit.xlsx").worksheets[0].values
    wrong = sum(automatic[row[0]] != 1 for row in drawn)
    assert f"Audit: {wrong} wrong in 5 drawn" in printed


def test_an_analyst_sorts_tickets_and_keeps_the_model(reader, capsys):
    follow(TUTORIALS / "analyst.md", lambda row: TICKETS[int(row["id"]) - 1], capsys)

    first = sheet("sorted.xlsx", "Texts")
    assert first[6]["label"] == "billing"
    assert all(row["explanation"] and 0 <= row["confidence"] <= 1 for row in first)
    assert [row["label"] for row in read(Path("sorted-2.csv"))] == TICKETS
    again = [(row["label"], row["model_version"]) for row in read(Path("again.csv"))]
    assert again == [(label, "tickets:1") for label in TICKETS]


def test_an_operator_promotes_rolls_back_and_keeps_a_copy(reader, capsys):
    printed = follow(TUTORIALS / "operator.md", marker, capsys)

    assert all(word in printed for word in ("Flower", "password", "grading", "cpu", "QWK"))
    assert {row["model_version"] for row in sheet("marks.xlsx", "Marks")} == {"exam:1"}
    with Client() as client:
        client.restore("fewmark.zip", force=True)
        first, second = (client.models.show(name) for name in ("exam:1", "exam:2"))
        assert client.models.show("exam@production") == first
        assert second.samples == first.samples + len(sheet("marks.xlsx", "Review"))


def test_the_references_example_runs(client, home, monkeypatch, capsys):
    monkeypatch.setenv("FEWMARK_HOME", os.fspath(home))
    printed = follow(DOCS / "reference/commands.md", None, capsys)
    assert [line.split()[1] for line in printed.splitlines()] == ["2.0", "0.0"]
