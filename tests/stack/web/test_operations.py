"""Plain jobs over HTTP, and the pages on jobs, models and workers."""

import csv
import io
import re
from datetime import timedelta
from typing import get_args

import pytest
from playwright.sync_api import expect
from sqlalchemy import func, update

from fewmark.client.inputs import job_request
from fewmark.exams import creation
from fewmark.files import read_questions
from fewmark.web.wording import entries
from fewmark_shared.methods import ModelKind
from fewmark_shared.queues import Action, Queue
from fewmark_shared.tables import JobKind, JobState, Task
from tests.stack.web.looks import check_looks

QUESTIONS = b"question_id,question,reference,max_score\nq,What is 6 x 7?,42,1\n"
ANSWERS = b"question_id,answer,score\nq,42,1\nq,41,0\nq,40,0\nq,42.0,\nq,7,\n"
FILES = {"questions": ("questions.csv", QUESTIONS), "answers": ("answers.csv", ANSWERS)}


def submit(admin, kind, files=FILES, headers=None, **fields):
    return admin.post(f"/api/jobs/{kind}", files=files, data=fields, headers=headers)


def test_a_job_is_submitted_once_however_often_it_is_sent(admin, client):
    key = {"Idempotency-Key": "one job"}
    first, again = (submit(admin, "grade", headers=key, max_error=0.02).json() for _ in range(2))
    assert (first["id"], first["max_error"]) == (again["id"], 0.02)
    other = FILES | {"answers": ("answers.csv", ANSWERS.replace(b"41", b"43"))}
    assert submit(admin, "grade", other, key, max_error=0.02).status_code == 422
    client.jobs.wait(first["id"])
    address = f"/api/jobs/{first['id']}"
    assert admin.get(address).json()["counts"] == {"human": 3, "auto": 2, "review": 0}
    results = csv.DictReader(io.StringIO(admin.get(f"{address}/results").text))
    assert [row["score"] for row in results] == ["1", "0", "0", "1", "0"]
    for state in ("done", "failed"):
        listed = [job["id"] for job in admin.get(f"/api/jobs?state={state}").json()["items"]]
        assert (first["id"] in listed) == (state == "done")
    assert admin.post(f"{address}/cancel").status_code == 409
    assert admin.delete(address).is_success
    assert admin.get(address).status_code == 404


def test_a_stored_classifier_knows_its_labels(admin, client):
    texts = ("t.csv", "words,label\nrefund me,money\nmy parcel is lost,post\nlate parcel,\n")
    files, columns = (
        {"texts": texts, "labels": ("l.csv", "label\nmoney\npost\n")},
        '{"text": "words"}',
    )
    client.jobs.wait(submit(admin, "train", files, name="desk", columns=columns).json()["id"])
    job = submit(admin, "classify", {"texts": texts}, model="desk", columns=columns).json()
    assert client.jobs.wait(job["id"]).model_version == "desk:1"


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        ("grade", {"encoder": "some/model"}, "encoder"),
        ("grade", {"lm": "some/model"}, "lm"),
        ("grade", {"trust_remote_code": "true"}, "trust_remote_code"),
        ("grade", {"marks": "marks.csv"}, "marks"),
        ("grade", {"model": "some/model"}, "names no model"),
        ("grade", {"judge": "not-added"}, "not-added"),
        ("grade", {"max_error": 2}, "max_error"),
        ("train", {"name": "a b"}, "cannot be a name"),
        ("classify", {}, "texts"),
    ],
)
def test_a_job_that_names_what_it_may_not_is_refused(admin, client, kind, fields, cause):
    before = max((job.id for job in client.jobs.list(1)), default=0)
    refused = submit(admin, kind, **fields)
    assert refused.status_code in (404, 422)
    assert cause in refused.json()["error"]
    assert [job for job in client.jobs.list() if job.id > before and not job.parent] == []


def test_a_bad_file_is_named_as_its_sender_knows_it(admin):
    files = FILES | {"answers": ("mine.csv", b"question_id,answer,score\nq,42,9\n")}
    assert submit(admin, "grade", files).json()["error"].startswith("mine.csv")


def test_only_an_admin_sees_or_does_any_of_it(site, admin):
    lead, tags = site.http("not an operator", "lead"), (["jobs"], ["models"], ["workers"])
    described = admin.get("/openapi.json").json()["paths"].items()
    routes = [(m, path) for path, has in described for m in has if has[m]["tags"] in tags]
    assert routes
    pages = ("/jobs", "/jobs/new", "/jobs/1", "/models", "/models/1", "/workers")
    for method, path in (*routes, *(("get", page) for page in pages)):
        assert lead.request(method, re.sub(r"{.*?}", "1", path)).status_code == 403, path


def test_every_kind_state_and_stage_has_its_words():
    prefixes = {"job_kind": JobKind, "job": JobState, "job_stage": Action, "model": ModelKind}
    prefixes["worker_queue"] = Queue
    wanted = {f"{prefix}_{each}" for prefix, kind in prefixes.items() for each in get_args(kind)}
    assert wanted - entries("").keys() == set()


def test_an_operator_trains_retrains_compares_promotes_and_rolls_back(client, sums, visit):
    page = visit("/jobs/new?action=train")
    page.get_by_label("The model's name").fill("times")
    for field, (name, content) in FILES.items():
        file = {"name": name, "mimeType": "text/csv", "buffer": content}
        page.locator(f"[name={field}]").set_input_files(file)
    check_looks(page)
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("link", name="times:1").click()
    page.get_by_role("button", name="Promote").click()
    expect(page.locator(".in-use")).to_have_text("times:1")

    client.exams.create("next-year", sums.questions, sums.answers)
    client.exams.mark("next-year", [{"answer_id": "000", "score": 0}])
    page.reload()
    page.get_by_label("On people's work").select_option("next-year")
    page.get_by_label("Build on").select_option("")
    page.get_by_role("button", name="Retrain").click()
    page.get_by_role("link", name="times:2").click()
    assert client.models.show("times:2").samples == 1
    page.get_by_role("button", name="Compare with times:1").click()
    expect(page.locator(".outcome").first).to_contain_text("times:2 agrees with people on 100.0%")
    check_looks(page)
    page.get_by_role("button", name="Promote").click()
    page.get_by_role("button", name="Roll back to times:1").click()
    expect(page.locator(".in-use")).to_have_text("times:1")
    assert client.models.show("times@production").version == "times:1"


def test_a_job_that_waits_is_cancelled_and_taken_up_again(admin, client, sums, visit):
    with client.connection.transaction() as session:
        request = job_request(sums.answers, read_questions(sums.questions), {}, kind="grade")
        job = creation.create(session, request, 1)
        session.execute(
            update(Task).filter_by(job_id=job).values(not_before=func.now() + timedelta(days=1))
        )
    for address in ("answers", "students", "report", "release"):
        assert "No results yet" in admin.get(f"/exams/job-{job}/{address}").text
    page = visit("/jobs?state=queued", language="zh", width=390)
    check_looks(page)
    page.get_by_role("button", name="取消").click()
    expect(page.get_by_text("没有任务")).to_be_visible()
    assert admin.get(f"/api/exams/job-{job}/results").json()["code"] == "results_behind"
    page.goto(f"/jobs/{job}")
    page.get_by_role("button", name="重试").click()
    expect(page.get_by_role("link", name="浏览")).to_be_visible()
    check_looks(page)
    for address in ("/models", f"/models/job-{job}", "/workers"):
        assert page.goto(address).ok
        check_looks(page)
    expect(page.locator("#system")).to_contain_text("worker-local")
    page.get_by_role("button", name="启动 Flower").click()
    expect(page.get_by_role("link", name="打开 Flower")).to_have_attribute(
        "href", client.connection.stack.monitor().url
    )
