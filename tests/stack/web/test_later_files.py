"""Late scripts and marks from a file, given to an exam that the app has set up."""

from io import BytesIO
from uuid import uuid4

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.stack.web.exams import SUM, Exam, as_csv, hedges, ok, standing, uploaded


def send(exam, route, rows):
    field = "sheet" if route == "sheets" else "rows"
    return exam.lead.post(f"{exam.api}/{route}", files={field: ("late.csv", as_csv(rows))})


def test_late_scripts_are_read_by_the_columns_that_were_chosen(admin, client):
    rows = [{"Roll": 11 + i, "Question": "a", "answer": "42"} for i in range(2)]
    columns = {"student_id": "Roll", "question_id": "Question", "score": "Teacher"}
    draft, name = (
        uploaded(admin, [rows[0] | {"Teacher": 2}], [{"question_id": "a"} | SUM]),
        f"rolls-{uuid4().hex[:8]}",
    )
    assert admin.patch(f"/api/drafts/{draft}", json={"columns": columns}).is_success
    ok(admin.post("/api/exams", json={"draft": draft, "name": name}))
    ok(admin.post(f"/api/exams/{name}/rows", files={"rows": ("late.csv", as_csv(rows))}))
    assert [each.row.student_id for each in standing(client, name)] == ["11", "12"]
    own = {
        "answer_id": "12_a",
        "question_id": "a",
        "question": "6 × 7?",
        "answer": "42",
        "score": 1,
    }
    sheet = {"sheet": ("marks.csv", as_csv([own]))}
    assert ok(admin.post(f"/api/exams/{name}/sheets", files=sheet))["added"] == 1


def test_a_class_is_not_added_again_under_other_ids(admin):
    rows = [{"学号": 1, "姓名": name, "班级": group, "a": "42"} for name, group in ("李A", "吴B")]
    exam = Exam(admin, rows[:1], [{"question_id": "a"} | SUM])
    assert "student '1' under another id" in send(exam, "rows", rows).json()["error"]
    assert ok(send(exam, "rows", [rows[1] | {"学号": 2}]))["added"] == 1


def test_a_file_without_ids_can_be_given_again_as_it_grows(admin):
    rows = [{"question_id": "a", "answer": text} for text in ("42", "41", "42", "40")]
    exam = Exam(admin, rows[:2])
    files = rows[:2], rows[:3], [rows[0] | {"answer": "39"}], rows[:3], rows
    assert [ok(send(exam, "rows", each))["added"] for each in files] == [0, 1, 1, 0, 1]


def test_an_old_export_undoes_no_decision(admin, client):
    rows = [{"Name": "Ann", "a": "42 or 43", "a score": 1}]
    exam = Exam(admin, rows, [{"question_id": "a"} | SUM])
    ok(exam.mark(admin, 0, 2, final=True))
    assert len(ok(send(exam, "sheets", rows))["outdated"]) == 1
    assert standing(client, exam.name)[0].score == 2


def test_a_corrected_sheet_replaces_its_own_marks(admin, client):
    row = {"Name": "Ann", "a": "42 or 43"}
    exam = Exam(admin, [row], [{"question_id": "a"} | SUM], threshold=1)
    for score in (1, 2):
        ok(send(exam, "sheets", [row | {"a score": score}]))
    assert standing(client, exam.name)[0].score == 2


def test_a_student_whose_id_was_blank_is_not_added_again(admin):
    rows = [
        {"学号": n, "姓名": name, "a": "42"} for n, name in ((11, "李"), (12, "吴"), ("", "王"))
    ]
    exam = Exam(admin, rows, [{"question_id": "a"} | SUM])
    assert "'王' under another id" in send(exam, "rows", [rows[2] | {"学号": 13}]).json()["error"]


def test_the_page_says_when_a_sheet_makes_a_dispute(visit, site, admin):
    exam = Exam(admin, hedges(1))
    ok(exam.mark(exam.marker(site, "disagrees"), 0, 1))
    page = visit(f"{exam.page}/settings")
    sheet = {"name": "m.csv", "mimeType": "text/csv", "buffer": b"answer_id,score\npupil-0_a,2\n"}
    page.set_input_files("[name=sheet]", sheet)
    page.get_by_role("button", name="Upload").last.click()
    expect(page.locator("#sheets [data-if-any]:visible")).to_have_text(
        ["Now in dispute, for you to decide: 1"]
    )


def test_the_mark_sheet_lists_an_answer_of_nobodys(admin):
    rows = [
        {"student_id": name, "question_id": "a", "answer": "42"} for name in ("Li", "anonymous")
    ]
    book = load_workbook(BytesIO(admin.get(f"{Exam(admin, rows).api}/totals").content))
    assert list(book.active.values)[1:] == [("Li", 2, 2), ("(no student) a2", 2, 2)]
