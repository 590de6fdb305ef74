"""A teacher, a team and an analyst, in Chromium."""

import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from fewmark_shared.evidence.classification import InUnlistedGroup
from fewmark_shared.records import Labelling, Text
from fewmark_shared.store import inputs
from fewmark_shared.tables import StoredResult
from tests.stack.web.exams import SUM, Exam, as_csv, hedges, ok, standing, uploaded
from tests.stack.web.looks import check_looks
from tests.stack.web.screen import on_screen, press
from tests.support.judges import MockJudge
from tests.support.manual import DOCS

TUTORIALS = DOCS / "guides/tutorials"
HOSTILE = '42 or 43 <img src=x onerror="alert(1)"></script>'


def file(rows):
    return {"name": "Class 7.csv", "mimeType": "text/csv", "buffer": as_csv(rows).encode()}


def test_a_teacher_goes_from_a_file_and_a_typed_key_to_finished_marks(visit, client):
    answers = ["42", "6 × 7 = 42", "41", HOSTILE, "42 or 44", "42 or 45"]
    rows = [{"name": f"pupil-{i}", "question": "a", "wrote": a} for i, a in enumerate(answers)]
    page = visit("/", "teacher", "lead")
    page.get_by_role("link", name="New exam").click()
    page.set_input_files("[name=rows]", file(rows))
    page.get_by_role("button", name="Continue").click()
    page.get_by_text("Choose the columns").click()
    page.locator("[data-column=answer]").select_option("wrote")
    expect(page.locator("#key .question")).to_have_count(0)
    page.locator("[data-column=question_id]").select_option("question")
    expect(page.locator("#key [name=question_id]")).to_have_value("a")
    page.locator("[name=reference]").fill("42")
    page.get_by_label("Marks", exact=True).fill("2")
    page.get_by_role("button", name="Check again").click()
    expect(page.locator(".understood")).to_contain_text("amount")
    expect(page.locator("#file .notice.good")).to_contain_text("6 answers")
    page.get_by_role("button", name="Start marking").click()
    page.get_by_role("link", name="Mark what is left").click()

    expect(page.locator("#left")).to_have_text("3 left")
    expect(page.locator("#key")).to_have_text("42")
    assert "pupil" not in page.content()
    first = press(page, "2")
    assert on_screen(page) != first
    press(page, "u")
    assert on_screen(page) == first
    press(page, "c", *"Choose one", "Enter", "m", *"0.5", "Enter")
    expect(page.locator("#left")).to_have_text("2 left")
    skipped = press(page, "s")
    last = press(page, "Shift+Digit1", "o", "1")
    expect(page.locator("#end")).to_contain_text("You skipped 1")
    page.keyboard.press("b")
    assert press(page, "0") == skipped
    expect(page.locator("#end")).to_contain_text("sure enough of the other 3")
    page.locator("#recent button").first.click()
    assert press(page, "2") == skipped
    expect(page.locator("#end-title")).to_have_text("Finished")
    assert page.locator("main img[src=x]").count() == 0
    page.keyboard.press("n")
    expect(page.get_by_role("link", name="Get the results")).to_be_visible()

    outcomes = standing(client, "Class-7")
    assert [each.score for each in outcomes[:3]] == [2, 2, 0]
    given = [outcomes[number].row.human for number in (first, last, skipped)]
    assert [(m.score, m.comment, m.this_student_only, m.marker) for m in given] == [
        (0.5, "Choose one", False, "teacher"),
        (1, "Choose one", True, "teacher"),
        (2, "", False, "teacher"),
    ]


def test_a_file_that_cannot_be_read_leads_back_to_choosing_one(visit):
    page = visit("/new")
    page.set_input_files("[name=rows]", file([{"a": 1}]) | {"buffer": b"question_id,answer\n"})
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#file")).to_contain_text("no rows under the header")
    expect(page.get_by_role("button", name="Start marking")).to_be_hidden()
    page.get_by_role("button", name="Choose another file").click()
    expect(page.get_by_role("heading", name="New exam")).to_be_visible()


def test_a_group_is_marked_by_point_less_those_taken_out(visit, admin, client):
    key = [
        {"question_id": "a", "point": name, "reference": reference, "max_score": 2}
        for name, reference in (("area", "6 × 7 = 42"), ("perimeter", "2 × (6 + 7) = 26"))
    ]
    endings = ("", ", I think", ", maybe", ", sir")
    rows = [{"question_id": "a", "answer": f"6 × 7 = 42 or 43; 26 or 27{e}"} for e in endings]
    exam = Exam(admin, rows, key)
    page = visit(f"{exam.page}/mark")
    on_screen(page)
    page.keyboard.press("g")
    expect(page.locator("#group input:checked")).to_have_count(3)
    check_looks(page)
    taken_out = page.locator("#group li").nth(1).inner_text()
    press(page, "ArrowDown", "Space", "2", "1")
    expect(page.locator("#answer")).to_have_text(taken_out)
    marks = [each.row.human for each in standing(client, exam.name) if each.row.human]
    assert [(mark.score, mark.points) for mark in marks] == [(3, (2, 1))] * 3


def test_marks_outlast_a_dropped_connection_and_a_closed_page(visit, admin, client):
    exam = Exam(admin, hedges(4))
    page = visit(exam.page)
    # The server commits the first mark, but its reply never comes back. A route is set before
    # its page loads, or a request that follows at once may slip past it.
    page.route("**/marks", lambda route: (route.fetch(), route.abort()))
    page.goto(f"{exam.page}/mark")
    first = on_screen(page)
    page.keyboard.press("1")
    second = on_screen(page)
    page.keyboard.press("2")
    expect(page.locator("#unsent")).to_contain_text("2 changes are kept")
    expect(page.locator("#saving")).to_have_text("Saving…")
    assert "✓" not in page.locator("#recent").inner_text()
    page.keyboard.press("s")
    expect(page.locator("#end-title")).to_contain_text("looking for the next")
    expect(page.get_by_role("link", name="Next question")).to_be_hidden()
    page.unroute_all(behavior="wait")
    page.context.set_offline(True)
    page.close()
    page.context.set_offline(False)
    again = page.context.new_page()
    again.goto(f"{exam.page}/mark?question=0")
    expect(again.locator("#left")).to_have_text("2 left")
    outcomes = standing(client, exam.name)
    assert [(outcomes[n].score, outcomes[n].decisions) for n in (first, second)] == [(1, 1), (2, 1)]


def test_a_team_disputes_and_flags_and_the_lead_decides(visit, site, admin, client):
    exam = Exam(admin, hedges(2) + hedges(1, "b"), double_marking=1)
    lead = visit(f"{exam.page}/team")
    lead.locator("#inviting").get_by_label("Name").fill("newcomer")
    lead.locator("#inviting").get_by_label("a", exact=True).check()
    lead.get_by_role("button", name="Invite").click()
    expect(lead.locator("#invitation")).to_be_visible()
    one = visit(lead.locator("#invitation code").inner_text(), None)
    one.get_by_label("Password").fill("a long enough password")
    one.keyboard.press("Enter")
    one.get_by_role("link", name=exam.name).click()
    expect(one.locator(".questions a")).to_have_text(["a"])
    one.get_by_role("link", name="Mark what is left").click()
    disputed = press(one, "2")
    flagged = press(one, "f", *"Copied?", "Enter")
    expect(one.locator("#end")).to_contain_text("1 is flagged")

    exam.marker(site, "colleague")
    other = visit(f"{exam.page}/mark?question=0", "colleague")
    assert on_screen(other) == disputed
    expect(other.locator("#suggestion")).to_be_hidden()
    press(other, "0")

    lead.goto(exam.page)
    expect(lead.locator("#standing")).to_contain_text("2 answers are in dispute or flagged")
    lead.get_by_role("link", name="Decide").click()
    for number in sorted((disputed, flagged)):
        expect(lead.locator("#answer")).to_have_attribute("data-number", str(number))
        said = re.compile("2.*newcomer.*0.*colleague" if number == disputed else "Copied")
        expect(lead.locator("#marking")).to_contain_text(said)
        lead.keyboard.press("1")
    expect(lead.get_by_role("row", name="newcomer")).to_contain_text("0% of 1")
    assert [(o.status, o.score) for o in standing(client, exam.name)[:2]] == [("human", 1)] * 2


@pytest.mark.parametrize("is_multi", [False, True])
def test_an_analyst_labels_texts(visit, client, is_multi):
    page, name = visit("/new"), f"tickets-{is_multi}"
    page.get_by_label("Label texts").check()
    page.set_input_files("[name=rows]", TUTORIALS / "tickets.csv")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("[name=label]").last).to_have_value("account")
    page.locator("#start [name=name]").fill(name)
    page.locator("#start [name=max_error]").select_option("0.01")
    page.get_by_label("several labels").set_checked(is_multi)
    page.get_by_role("button", name="Start labelling").click()
    page.get_by_role("link", name="Label what is left").click()
    on_screen(page)
    check_looks(page)
    for pressed in page.locator(".choice[aria-pressed=true] kbd").all_inner_texts():
        page.keyboard.press(pressed)
    found = press(page, "/", *"deliv", "Enter", *(["3", "Enter"] if is_multi else []))
    none = press(page, "0")
    outcomes = standing(client, name)
    assert outcomes[found].row.human.label == ("account|delivery" if is_multi else "delivery")
    assert outcomes[none].row.human.label == ""


def test_a_group_that_fits_no_label_becomes_one(visit, admin, client):
    texts = ["Invoice", "Parcel", "Do you have jobs?", "Are you hiring?"]
    rows = [{"text": text, "label": ""} for text in texts]
    exam = Exam(admin, rows, [{"label": "billing"}, {"label": "delivery"}], "classification")
    grouped = Labelling("", 0.5, True, (InUnlistedGroup(1, ("careers",), 0.9),))
    keys = [inputs.key_of("", Text(text)) for text in texts[2:]]
    with client.connection.transaction() as session:
        among = StoredResult.key.in_(keys)
        session.execute(update(StoredResult).where(among).values(result=grouped, review=True))
    page = visit(exam.page)
    check_looks(page)
    page.get_by_label(texts[3]).uncheck()
    with page.expect_navigation():
        page.get_by_role("button", name="Make it a label").click()
    given = [each.row.human and each.label for each in standing(client, exam.name)]
    assert given == [None, None, "careers", None]


def test_a_judge_is_chosen_with_notice_and_its_reason_is_passed_on(visit, admin, client):
    key = {"question_id": "a", "question": "Why are there seasons?", "max_score": 2}
    key["reference"] = "The axis is tilted, so the angle of the sunlight changes through the year."
    rows = [{"question_id": "a", "answer": "We lean over as we go round."}]
    points = "1 | The axis is tilted\n1 | The angle of the sunlight changes"

    def reply(request):
        if "Mark:" not in request.instructions:
            return points
        return f"It <b>names</b> the tilt.\nMark: {int('seasons' in request.instructions)}"

    with MockJudge(reply) as judge:
        client.judges.add("reader", "mock", judge.url)
        page = visit(f"/drafts/{uploaded(admin, rows, [key])}")
        expect(page.locator("#judges")).to_contain_text("up to about 3 requests")
        assert judge.requests == []
        page.get_by_role("button", name="propose points").click()
        page.get_by_role("button", name="in the key's place").click()
        expect(page.locator("[name=reference]")).to_have_value(re.compile(r"tilted \[1]\n"))
        page.locator("[name=reference]").fill(key["reference"])
        page.get_by_role("radio", name="reader").check()
        page.locator("#start [name=name]").fill("judged")
        page.get_by_role("button", name="Start marking").click()
        page.get_by_role("link", name="Mark what is left").click()
        expect(page.locator("#reason")).to_have_text("It <b>names</b> the tilt.")
        press(page, "r", "1")
        assert standing(client, "judged")[0].comment == "It <b>names</b> the tilt."
        client.judges.delete("reader")


@pytest.mark.parametrize(("language", "button"), [("en", "Ask the judge"), ("zh", "再次询问")])
def test_a_lead_has_a_judge_asked_again_past_its_limit(visit, admin, client, language, button):
    name = f"frugal-{language}"
    key = [{"question_id": "a", "reference": "The axis is tilted.", "max_score": 2}]
    rows = [{"question_id": "a", "answer": f"It is the {word}."} for word in ("sun", "sea", "air")]
    with MockJudge(lambda _: "0") as judge:
        client.judges.add(name, name, judge.url)
        client.exams.create(name, key, rows, judge=name, judge_limit=1)
        page = visit(f"/exams/{name}", language=language, width=390)
        expect(page.locator("[name=judge_limit]")).to_have_value("2")
        check_looks(page)
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("button", name=button)).to_have_count(0)
        assert len(judge.requests) == len(rows)
        client.judges.delete(name)


def test_a_corrected_key_asks_what_becomes_of_the_marks(visit, admin, client):
    exam = Exam(admin, hedges(2))
    ok(exam.mark(admin, 0, 1))
    page = visit(f"{exam.page}/key")
    page.get_by_label("Marks", exact=True).fill("4")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("What people have given").select_option("scale")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#toast")).to_have_text("Saved")
    page.goto(f"{exam.page}/settings")
    page.set_input_files("[name=rows]", file(hedges(3)))
    page.get_by_role("button", name="Upload").first.click()
    expect(page.locator("#rows")).to_contain_text("Added: 1")
    outcomes = standing(client, exam.name)
    assert (outcomes[0].score, len(outcomes)) == (2, 3)


@pytest.mark.parametrize(("language", "width"), [("en", 390), ("zh", 1280)])
def test_every_page_fits_and_can_be_read(visit, admin, language, width):
    exam = Exam(admin, [row | {"answer": row["answer"] + " " + "x" * 90} for row in hedges(3)])
    ok(admin.post(f"{exam.api}/answers/0/flag", json={"note": "Odd"}))
    draft = uploaded(admin, hedges(3), [{"question_id": "a"} | SUM])
    page = visit("/", language=language, width=width)
    tabs = ("/key", "/team", "/settings", "/mark?answer=0", "/mark", "")
    for path in ("/", "/new", f"/drafts/{draft}", *(exam.page + tab for tab in tabs)):
        assert page.goto(path).ok, path
        if "/mark" in path:
            on_screen(page)
            expect(page.locator("#key")).to_be_in_viewport()
        assert page.locator("html").get_attribute("lang") == language
        check_looks(page)
    page.emulate_media(media="print")
    expect(page.locator(".top, .tabs").locator("visible=true")).to_have_count(0)
    expect(page.locator(".questions")).to_be_visible()
    check_looks(page)
