"""Searching answers, scripts, the report, downloads and feedback."""

import csv
import io
from random import Random
from zipfile import ZipFile

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.stack.web.looks import check_looks

QUESTIONS = [
    {"question_id": "product", "question": "What is 6 × 7?", "reference": "42", "max_score": 2},
    {
        "question_id": "两问",
        "point": "sum",
        "question": "1+2, 2×4?",
        "reference": "3",
        "max_score": 1,
    },
    {"question_id": "两问", "point": "times", "question": "", "reference": "8", "max_score": 1},
]
HOSTILE = """42 <img src=x onerror="alert('x')"> 100%_\\"""
SCRIPTS = {
    ("s1", "Ann Ames"): ("42", "3 and 8"),
    ("s10", "王芳"): ("41", "3 and 9"),
    ("../S1", "Bo/b"): (HOSTILE, "3 and 8"),
    ("s3", "Cy Cole"): ("42", ""),
}


def rows():
    for (student, name), answers in SCRIPTS.items():
        for question, answer in zip(("product", "两问"), answers, strict=True):
            whose = {"student_id": student, "name": name, "class": f"9{'AB'[len(student) % 2]}"}
            yield whose | {"question_id": question, "answer": answer}


@pytest.fixture(scope="module")
def seen(client):
    """No test changes it. A person has marked answers 3 and 6, and 4 waits for review."""
    client.exams.create("期末", QUESTIONS, rows())
    ids = [each.row.id for each in client.exams.results("期末")]
    marks = [
        {"answer_id": ids[3], "score": 1, "comment": "Check 2×4.", "this_student_only": "yes"},
        {"answer_id": ids[6], "score": 2, "comment": "", "this_student_only": ""},
    ]
    client.exams.mark("期末", marks, marker="Ms Quill")
    return list(client.exams.results("期末"))


@pytest.fixture(scope="module")
def tickets(client):
    given = {"refund my order": "money", "parcel lost, refund it": "money|post", "hello": "(none)"}
    texts = [{"text": text, "label": label} for text, label in given.items()]
    texts.append({"text": "where is my parcel", "label": "post"})
    labels = [{"label": name} for name in ("money", "post", "mon", "bug")]
    client.exams.create("tagged", texts, labels=labels, multi_label=True)


def numbers(admin, exam="期末", **query):
    found = admin.get(f"/api/exams/{exam}/answers", params=query).json()
    return [each["number"] for each in found["items"]]


def test_any_search_finds_what_reading_every_result_finds(admin, seen):
    assert {each.status for each in seen} == {"human", "auto", "review"}
    random, found_some = Random(0), 0
    words = ["42", "ANN ames", "王", "9a", '="alert', "%_\\", "s1", "and 8", "text", "null", "%"]
    choices = {
        "text": words,
        "question": [0, 1],
        "status": ["human", "auto", "review"],
        "credit": ["full", "partial", "zero"],
    }

    def matches(outcome, text="", question=None, status=None, credit=None):
        row = outcome.row
        held = "\n".join((row.text.text, row.id, row.student_id, *row.cells)).lower()
        return (
            all(word in held for word in text.lower().split())
            and question in (None, ["product", "两问"].index(row.subject_id))
            and status in (None, outcome.status)
            and credit in (None, {0: "zero", 2: "full"}.get(outcome.score, "partial"))
        )

    queries = [{name: each} for name, values in choices.items() for each in values]
    queries += [random.choice(queries) | random.choice(queries) for _ in range(20)]
    for query in queries:
        expected = [n for n, each in enumerate(seen) if matches(each, **query)]
        assert numbers(admin, **query) == expected, query
        found_some += bool(expected)
    assert found_some > len(queries) / 2
    assert numbers(admin, limit=3, offset=6) == [6, 7]


def test_texts_are_found_by_each_of_their_labels_or_by_having_none(admin, tickets):
    found = {name: numbers(admin, "tagged", label=name) for name in ("money", "mon", "(none)")}
    assert found == {"money": [0, 1], "mon": [], "(none)": [2]}
    assert admin.get("/api/exams/tagged/feedback").json()["code"] == "no_students"


def test_a_script_has_its_students_answers_alone_with_their_history(admin, seen):
    def script(number):
        return admin.get(f"/api/exams/期末/answers/{number}/script")

    assert [each["answer"]["number"] for each in script(1).json()["answers"]] == [0, 1]
    found = script(2).json()
    assert found["totals"] == [{"attempt": "", "score": 1, "max_score": 4, "unreviewed": 0}]
    history = found["answers"][1]["account"]["history"]
    assert [each.get("marker") for each in history if each["by"] == "person"] == ["Ms Quill"]
    assert script(8).status_code == 404
    listed = admin.get("/api/exams/期末/students", params={"text": "9b"}).json()["items"]
    assert [(each["number"], each["identity"]["name"]) for each in listed] == [
        (2, "王芳"),
        (4, "Bo/b"),
    ]


def test_feedback_holds_nothing_of_anothers_and_no_guess(admin, seen):
    with ZipFile(io.BytesIO(admin.get("/api/exams/期末/feedback").content)) as archive:
        assert not any("/" in name for name in archive.namelist())
        pages = [archive.read(name).decode() for name in archive.namelist()]
    for number, ((_, name), page) in enumerate(zip(SCRIPTS, pages, strict=True)):
        assert [other for _, other in SCRIPTS if other in page] == [name]
        assert "Quill" not in page
        assert page == admin.get(f"/api/exams/期末/answers/{2 * number + 1}/feedback").text
    assert ["Check 2×4." in page for page in pages] == [False, True, False, False]
    assert ["Not yet marked" in page for page in pages] == [False, False, True, False]
    assert 'class="total"' not in pages[2]
    assert "<img" not in pages[2]
    assert not any(each.row.id in pages[0] for each in seen[2:])


def test_downloads_are_the_clients_own_files(admin, client, seen, tmp_path):
    client.exams.write("期末", tmp_path / "own.csv")
    sent = admin.get("/api/exams/期末/results?format=csv")
    assert sent.content == (tmp_path / "own.csv").read_bytes()
    book = openpyxl.load_workbook(io.BytesIO(admin.get("/api/exams/期末/results").content))
    assert "Totals" in book.sheetnames
    for query, left_out in (("", 1), ("&unreviewed=true", 0)):
        sent = admin.get(f"/api/exams/期末/gradebook?format=moodle{query}")
        assert sent.headers["students-left-out"] == str(left_out)
        assert len(list(csv.reader(io.StringIO(sent.text)))) == 1 + len(SCRIPTS) - left_out


def test_the_mark_sheet_has_names_and_no_guess(admin, seen):
    sent = admin.get("/api/exams/期末/totals", headers={"Accept-Language": "zh-CN"})
    assert list(openpyxl.load_workbook(io.BytesIO(sent.content)).active.values) == [
        ("学生", "name", "class", "product", "两问", "总分"),
        ("s1", "Ann Ames", "9A", 2, 2, 4),
        ("s10", "王芳", "9B", 0, 1, 1),
        ("../S1", "Bo/b", "9B", None, 2, "尚未评完"),
        ("s3", "Cy Cole", "9A", 2, 0, 2),
    ]


@pytest.mark.parametrize(("on_team", "status"), [(True, 403), (False, 404)])
def test_only_the_exams_leads_see_any_of_it(site, admin, seen, on_team, status):
    name = f"looker {on_team}"
    other = site.http(name, "marker" if on_team else "lead")
    if on_team:
        assert admin.put(f"/api/exams/期末/team/{name}", json={"role": "marker"}).is_success
    described = admin.get("/openapi.json").json()["paths"]
    paths = [
        path for path, has in described.items() if has.get("get", {}).get("tags") == ["results"]
    ]
    pages = ("answers", "answers/0", "students", "report", "release")
    assert paths
    for path in (*paths, *(f"/exams/期末/{page}" for page in pages)):
        address = path.format(exam="期末", number=0)
        assert (
            other.get(address, params={"format": "moodle"} if "book" in path else {}).status_code
            == status
        ), path


def test_a_lead_finds_an_answer_changes_its_mark_and_downloads_the_gradebook(client, visit):
    client.exams.create("changed", QUESTIONS, rows())
    page = visit("/exams/changed/release")
    with page.expect_download():
        page.get_by_role("button", name="Moodle").click()
    expect(page.get_by_text("1 student was left out")).to_be_visible()

    page.get_by_role("link", name="Answers", exact=True).click()
    with page.expect_navigation():
        page.get_by_label("Status").select_option("review")
    expect(page.locator(".found > li")).to_contain_text([HOSTILE])
    page.get_by_role("button", name="Change").click()
    check_looks(page)
    page.keyboard.type("1.5")
    page.get_by_label("Comment for the student").fill("No pictures.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Nothing matches.")).to_be_visible()

    page.goto("/exams/changed/answers/4")
    expect(page.locator("#answer-4 .history")).to_contain_text("The lead decided on 1.5 (admin)")
    expect(page.locator("#answer-4 .history")).not_to_contain_text("job-")
    page.locator("#answer-5").get_by_role("button", name="Change").click()
    page.get_by_label("times / 1").fill("0")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".total")).to_contain_text("2.5 / 4")

    page.goto("/exams/changed/release")
    with page.expect_download() as sent:
        page.get_by_role("button", name="Moodle").click()
    assert sent.value.suggested_filename == "changed-moodle.csv"
    (line,) = [
        r for r in csv.reader(sent.value.path().read_text().splitlines(True)) if "S1" in r[0]
    ]
    assert (line[1], "No pictures." in line[2]) == ("2.5", True)


def test_an_analyst_changes_a_texts_labels(visit, tickets):
    page = visit("/exams/tagged/answers?text=where", width=390)
    expect(page.get_by_role("link", name="Students")).to_have_count(0)
    page.get_by_role("button", name="Change").click()
    check_looks(page)
    page.get_by_role("checkbox", name="bug").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".found .tag")).to_have_text(["bug", "post"])
    page.goto("/exams/tagged/report")
    expect(page.frame_locator("#report").locator("#labels")).to_contain_text("(no label)")


@pytest.mark.parametrize(("language", "width"), [("en", 1280), ("zh", 390)])
def test_each_page_is_accessible_and_fits(visit, seen, language, width):
    page = visit("/exams/期末/report?group=class", language=language, width=width)
    expect(page.frame_locator("#report").locator("#groups")).to_contain_text("9B")
    page.wait_for_function("() => report.height >= report.contentDocument.body.scrollHeight")
    check_looks(page)
    for address in ("answers", "answers/4", "students", "release"):
        assert page.goto(f"/exams/期末/{address}").ok
        check_looks(page)
    page.goto("/api/exams/期末/feedback?format=html")
    check_looks(page)
    assert page.pdf().count(b"/Type /Page\n") == len(SCRIPTS)


def test_a_report_that_cannot_be_made_says_why(visit, seen):
    expect(visit("/exams/期末/report?group=age").get_by_role("status")).to_contain_text("'age'")


def test_a_script_of_thousands_of_answers_is_refused(admin, client):
    same = {"student_id": "x", "question_id": "product", "answer": "42"}
    client.exams.create("one-id", QUESTIONS[:1], [same | {"attempt": n} for n in range(2001)])
    assert "2,001 rows" in admin.get("/api/exams/one-id/answers/0/script").json()["error"]
