"""Handing answers to markers and taking their marks, over the API."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import update

from fewmark.web import sweeping
from fewmark_shared.tables import Claim, Draft
from tests.stack.web.exams import SUM, Exam, as_csv, hedges, ok, standing, uploaded


def test_no_two_markers_hold_one_answer_until_a_claim_expires(site, admin, client):
    exam = Exam(admin, hedges(12))
    markers = [exam.marker(site, f"marker {i}") for i in range(4)]
    with ThreadPoolExecutor() as pool:
        held = list(pool.map(lambda http: exam.numbers(http, 3), markers))
    assert sorted(number for own in held for number in own) == list(range(12))
    assert exam.numbers(markers[0], 3) == held[0]
    waiting = exam.claim(admin)
    assert (waiting["answers"], waiting["with_others"], waiting["finished"]) == ([], 12, None)
    with client.connection.transaction() as session:
        earlier = Claim.expires_at - timedelta(minutes=6)
        session.execute(update(Claim).filter_by(marker="marker 1").values(expires_at=earlier))
    assert sorted(exam.numbers(admin, 5)) == sorted(held[1])
    assert exam.numbers(markers[1], 3) == []


def test_a_marker_reaches_only_their_questions_and_no_name(site, admin):
    exam, other = Exam(admin, hedges(2) + hedges(2, "b")), Exam(admin, hedges(1))
    marker = exam.marker(site, "narrow", questions=["a"])
    assert [each["name"] for each in ok(marker.get("/api/exams"))["items"]] == [exam.name]
    assert marker.get(other.page).status_code == 404
    assert exam.mark(marker, 2, 1).status_code == 404
    assert exam.mark(marker, 0, 1, final=True).status_code == 403
    assert marker.post(f"{exam.api}/questions/1/claims", json={}).status_code == 404
    assert marker.get(f"{exam.page}/mark?answer=0").status_code == 403
    seen = [str(exam.claim(marker, 2)), exam.mark(marker, 0, 3).text, exam.mark(marker, 0, 1).text]
    assert "above the maximum" in seen[1]
    paths = ok(admin.get("/openapi.json"))["paths"]
    for path in (path for path, operations in paths.items() if "get" in operations):
        address = path.replace("{exam}", exam.name).replace("{question}", "0")
        seen.append(marker.get(address.replace("{number}", "0")).text)
    tabs = ("", "/mark?question=0", "/team", "/key", "/answers", "/answers/0", "/students")
    seen += [marker.get(exam.page + tab).text for tab in tabs]
    assert "42 or 100" in "".join(seen)
    assert "pupil" not in "".join(seen)


def test_a_write_sent_twice_is_done_once_and_a_stale_one_is_refused(admin, client):
    exam, key = Exam(admin, hedges(2)), {"Idempotency-Key": "once"}
    body = {"marks": [{"number": 0, "score": 1}]}
    first = ok(admin.post(f"{exam.api}/marks", json=body, headers=key))
    ok(exam.mark(admin, 0, 2))
    assert ok(admin.post(f"{exam.api}/marks", json=body, headers=key)) == first
    assert admin.post(f"{exam.api}/marks", json=body | {"final": True}, headers=key).is_error
    assert exam.mark(admin, 0, 0, out_of=4).json()["code"] == "maximum_changed"
    namesake = exam.mark(admin, 0, 0, exam_created_at="2020-01-01T00:00:00Z")
    assert namesake.json()["code"] == "other_exam"
    outcome = standing(client, exam.name)[0]
    assert (outcome.score, outcome.decisions) == (2, 2)


def test_a_second_mark_is_blind_and_goes_to_someone_else(site, admin, client):
    exam = Exam(admin, hedges(1), double_marking=1, threshold=1)
    one, other = exam.marker(site, "first"), exam.marker(site, "second")
    assert exam.claim(one)["answers"][0]["suggestion"]
    ok(exam.mark(one, 0, 1))
    assert exam.numbers(one) == []
    (blind,) = exam.claim(other)["answers"]
    assert (blind["suggestion"], blind["marks"]) == (None, [])
    assert other.post(f"{exam.api}/answers/0/alike").json()["code"] == "mark_alone"
    ok(exam.mark(other, 0, None))
    ok(exam.mark(other, 0, 2))
    assert standing(client, exam.name)[0].score == 1.5
    assert exam.claim(one)["finished"] == "marked"
    ok(exam.mark(other, 0, None))
    assert exam.claim(other)["answers"] == [blind]


def test_a_seed_measures_its_marker_and_changes_no_mark(site, admin, client):
    exam = Exam(admin, hedges(3))
    ok(exam.mark(admin, 0, 2))
    marker = exam.marker(site, "seeded", seed_every=1)
    (seed,) = exam.claim(marker)["answers"]
    assert (seed["number"], seed["suggestion"], seed["marks"]) == (0, None, [])
    ok(exam.mark(marker, 0, 0))
    assert exam.numbers(marker) != [0]
    team = {each["name"]: each for each in ok(admin.get(f"{exam.api}/team"))["items"]}
    assert (team["seeded"]["seeds"], team["seeded"]["seeds_agreed"]) == (1, 0)
    outcome = standing(client, exam.name)[0]
    assert (outcome.score, outcome.status, outcome.decisions) == (2, "human", 1)


def test_a_blind_check_shows_nothing_of_the_machine(admin, client):
    key = [{"question_id": "a", "question": "Why?", "reference": "The axis is tilted."}]
    rows = [{"question_id": "a", "answer": "The axis is tilted."} for _ in range(100)]
    exam = Exam(admin, rows, [key[0] | {"max_score": 1}])
    batch = exam.claim(admin, 50)
    assert (batch["automatic"], batch["finished"]) == (100, None)
    assert [each["suggestion"] for each in batch["answers"]] == [None]  # One of each text.
    checks = [{"number": each["number"], "score": 1} for each in batch["answers"]]
    ok(admin.post(f"{exam.api}/marks", json={"marks": checks}))
    exam.learnt()
    assert exam.claim(admin)["finished"] == "trusted"


def test_a_guessed_encoding_is_shown_and_can_be_named(admin):
    rows = [{"question_id": "a", "answer": "答案是四十二，因為六乘以七等於四十二"}]
    files = {
        "rows": ("../../rows.csv", as_csv(rows).encode("big5")),
        "key": ("key.csv", as_csv([{"question_id": "a"} | SUM])),
    }
    draft = f"/api/drafts/{ok(admin.post('/api/drafts', files=files))['id']}"
    shown = ok(admin.get(draft))
    assert (shown["file_name"], "因為" in shown["guess"]["text"]) == ("rows.csv", True)
    ok(admin.patch(draft, json={"encoding": "utf-8"}))
    assert ok(admin.get(draft))["problem"].startswith("rows.csv: not utf-8")
    ok(admin.patch(draft, json={"encoding": "big5"}))
    assert ok(admin.get(draft))["reading"]["sample"][0]["text"]["text"] == rows[0]["answer"]
    late = f"{Exam(admin, hedges(1)).api}/rows"
    assert "因為" in admin.post(late, files={"rows": files["rows"]}).json()["error"]
    named = admin.post(late, files={"rows": files["rows"]}, data={"encoding": "big5"})
    assert ok(named)["added"] == 1


def test_an_upload_is_its_owners_and_is_deleted_after_a_day(site, admin, client):
    old, new = (uploaded(admin, hedges(1), [{"question_id": "a"} | SUM]) for _ in range(2))
    assert site.http("another lead", "lead").get(f"/api/drafts/{new}").status_code == 404
    with client.connection.transaction() as session:
        session.get_one(Draft, old).created_at -= timedelta(hours=25)
    sweeping.sweep(client.connection.database)
    assert [admin.get(f"/api/drafts/{each}").status_code for each in (old, new)] == [404, 200]


def test_a_seed_that_is_back_in_review_gets_a_real_mark(site, admin, client):
    exam = Exam(admin, hedges(2))
    ok(exam.mark(admin, 0, 2))
    marker = exam.marker(site, "seeded twice", seed_every=1)
    assert exam.numbers(marker) == [0]
    ok(exam.mark(marker, 0, 0))
    ok(exam.mark(admin, 0, None))
    for score in (0, 1):
        ok(exam.mark(marker, 0, score))
        outcome = standing(client, exam.name)[0]
        assert (outcome.status, outcome.score) == ("human", score)


def test_a_change_of_questions_keeps_the_claims_on_the_others(site, admin):
    exam = Exam(admin, hedges(1) + hedges(1, "b"))
    marker = exam.marker(site, "moved")
    assert [exam.claim(marker, 1, question)["answers"] != [] for question in (0, 1)] == [True] * 2
    ok(admin.post(f"{exam.api}/team", json={"name": "moved", "questions": ["a"]}))
    assert [exam.claim(admin, 1, question)["with_others"] for question in (0, 1)] == [1, 0]


def test_a_group_can_be_renewed_and_holds_no_skipped_answer(site, admin, client):
    rows = [{"question_id": "a", "answer": f"42 or 43{end}"} for end in ("", ", sir", ", maybe")]
    exam = Exam(admin, rows)
    marker = exam.marker(site, "slow reader")
    skipped, first = exam.numbers(marker, 2)
    ok(marker.post(f"{exam.api}/answers/{skipped}/skip"))
    (like,) = ok(marker.post(f"{exam.api}/answers/{first}/alike"))
    assert skipped not in like["numbers"]
    with client.connection.transaction() as session:
        earlier = Claim.expires_at - timedelta(minutes=6)
        session.execute(update(Claim).filter_by(marker="slow reader").values(expires_at=earlier))
    ok(marker.patch(f"{exam.api}/questions/0/claims"))
    assert exam.numbers(admin, 3) == [skipped]


def test_a_comment_stays_as_typed_and_is_hidden_from_a_second_marker(site, admin):
    exam = Exam(admin, hedges(1), double_marking=1)
    one, other = exam.marker(site, "commenter"), exam.marker(site, "blind")

    def comments(http):
        return [each["text"] for each in ok(http.get(f"{exam.api}/questions/0/comments"))["items"]]

    ok(one.post(f"{exam.api}/marks", json={"marks": [{"number": 0, "score": 1, "comment": "#1"}]}))
    assert (comments(one), comments(other)) == (["#1"], [])
    ok(exam.mark(other, 0, 1))
    assert comments(other) == ["#1"]


def test_a_leads_decision_is_not_among_the_marks_to_undo(admin):
    exam = Exam(admin, hedges(2))
    ok(exam.mark(admin, 0, 1))
    ok(exam.mark(admin, 1, 1, final=True))
    assert [each["number"] for each in ok(admin.get(f"{exam.api}/questions/0/marks"))["items"]] == [
        0
    ]


def test_a_flagged_answer_is_in_review_until_the_lead_has_seen_to_it(admin, client):
    exam = Exam(admin, [{"question_id": "a", "answer": "42", "student_id": s} for s in "xyz"])

    def statuses():
        """The same in the results, the counts, a search and the gradebook."""
        found = [outcome.status for outcome in standing(client, exam.name)]
        waiting = found.count("review")
        counts = client.jobs.show(client.exams.learnt(exam.name)).counts
        assert (counts.review, counts.auto) == (waiting, found.count("auto"))
        assert len(ok(admin.get(f"{exam.api}/answers?status=review"))["items"]) == waiting
        gradebook = admin.get(f"{exam.api}/gradebook?format=moodle")
        assert gradebook.headers["Students-Left-Out"] == str(waiting)
        return found

    assert statuses() == ["auto"] * 3
    for number in (0, 1):
        ok(admin.post(f"{exam.api}/answers/{number}/flag", json={}))
    assert statuses() == ["review", "review", "auto"]
    assert "A marker flagged this" in standing(client, exam.name)[0].explanation
    for page in (exam.page, f"{exam.page}/release"):
        text = admin.get(page).text
        assert "2 answers are in dispute or flagged" in text and "notice good" not in text
    ok(admin.delete(f"{exam.api}/answers/0/flag"))
    ok(exam.mark(admin, 1, 2, final=True))
    assert statuses() == ["auto", "human", "auto"]


def test_an_exams_lead_may_upload_more_than_a_marker(site, admin):
    exam = Exam(admin, hedges(1))
    late = {"rows": ("rows.csv", as_csv(hedges(2)) + "\n" * 2**20)}
    people = exam.marker(site, "only marks"), exam.marker(site, "co-lead", role="lead")
    assert [http.post(f"{exam.api}/rows", files=late).status_code for http in people] == [413, 200]
