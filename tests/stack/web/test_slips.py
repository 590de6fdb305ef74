"""The marking screen, in Chromium, when a marker slips or has several tabs open."""

from playwright.sync_api import expect

from tests.stack.web.exams import Exam, hedges, ok, standing
from tests.stack.web.looks import check_looks
from tests.stack.web.screen import on_screen, press


def scores(client, exam):
    return [each.row.human and each.score for each in standing(client, exam.name)]


def test_a_mark_waits_while_someone_else_is_logged_in(visit, site, admin, client):
    exam = Exam(admin, hedges(2))
    exam.marker(site, "next user")
    page = visit(f"{exam.page}/mark?question=0")
    number = on_screen(page)
    page.context.add_cookies([site.cookie("next user")])
    page.keyboard.press("1")
    link = page.locator("#unsent").get_by_role("link", name="Log in")
    expect(link).to_be_visible()
    assert link.get_attribute("href").endswith("/mark%3Fquestion%3D0")
    assert scores(client, exam) == [None, None]
    page.context.add_cookies([site.cookie("admin")])
    expect(page.locator("#saving")).to_have_text("Saved")
    assert standing(client, exam.name)[number].row.human.marker == "admin"


def test_marks_that_another_tab_is_refused_are_not_shown_as_saved(visit, site, admin):
    exam = Exam(admin, hedges(3) + hedges(1, "b"))
    exam.marker(site, "two tabs")
    page = visit(exam.page, "two tabs")
    page.route("**/marks", lambda route: route.fulfill(status=400, body="Invalid host header"))
    page.goto(f"{exam.page}/mark?question=0")
    on_screen(page)
    for key in "12":
        page.keyboard.press(key)
    expect(page.locator("#unsent")).to_contain_text("2 changes are kept")
    ok(admin.post(f"{exam.api}/team", json={"name": "two tabs", "questions": ["b"]}))
    page.context.new_page().goto("/")
    expect(page.locator("#refused")).to_contain_text("2 marks were not saved")
    expect(page.locator("#recent li")).to_have_count(0)
    page.goto("/")
    check_looks(page)
    page.locator("#refused").get_by_role("button").click()
    expect(page.locator("#refused")).to_be_hidden()


def test_a_groups_mark_is_changed_for_all_of_it(visit, admin, client):
    exam = Exam(
        admin, [{"question_id": "a", "answer": f"42 or 43{e}"} for e in ("", ", sir", ", ma")]
    )
    page = visit(f"{exam.page}/mark")
    on_screen(page)
    page.keyboard.press("g")
    expect(page.locator("#group input:checked")).to_have_count(2)
    press(page, "2")
    page.locator("#recent button").click()
    press(page, "1")
    assert scores(client, exam) == [1] * 3


def test_a_double_click_marks_one_answer_and_undo_after_a_skip_takes_none(visit, admin, client):
    exam = Exam(admin, hedges(3))
    page = visit(f"{exam.page}/mark")
    number = on_screen(page)
    page.locator(".choice", has_text="2").dblclick()
    expect(page.locator("#saving")).to_have_text("Saved")
    expect(page.locator("#marking button:focus")).to_have_count(0)
    press(page, "s", "u")
    expect(page.locator("#toast")).to_contain_text("Only marks can be undone")
    assert scores(client, exam) == [2 if each == number else None for each in range(3)]
