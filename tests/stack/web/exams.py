"""Exams for the app's tests, made and marked over HTTP."""

import csv
import io
from uuid import uuid4

from tests.support.deployment import until

SUM = {"question": "What is 6 × 7?", "reference": "42", "max_score": 2}


def as_csv(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def hedges(count, question="a"):
    """Distinct answers that the rules alone send to review, so that no model is loaded."""
    return [
        {"student_id": f"pupil-{i}", "question_id": question, "answer": f"42 or {100 + i}"}
        for i in range(count)
    ]


def ok(response):
    assert response.is_success, response.text
    return response.json()


def uploaded(http, rows, key, **fields):
    files = {"rows": ("rows.csv", as_csv(rows)), "key": ("key.csv", as_csv(key))}
    return ok(http.post("/api/drafts", files=files, data=fields))["id"]


class Exam:
    def __init__(self, lead, rows, key=None, kind="grading", **options):
        self.lead, self.name = lead, f"exam-{uuid4().hex[:8]}"
        self.page, self.api = f"/exams/{self.name}", f"/api/exams/{self.name}"
        ids = dict.fromkeys(row.get("question_id") for row in rows)
        draft = uploaded(lead, rows, key or [{"question_id": q} | SUM for q in ids], kind=kind)
        ok(lead.post("/api/exams", json={"draft": draft, "name": self.name, **options}))
        self.learnt()

    def learnt(self):
        def is_learnt():
            progress = ok(self.lead.get(f"{self.api}/progress"))
            assert not progress["job"] or not progress["job"]["error"]
            return progress["is_learnt"]

        until(is_learnt)

    def marker(self, site, name, **part):
        http = site.http(name)
        ok(self.lead.post(f"{self.api}/team", json={"name": name, **part}))
        return http

    def claim(self, http, count=1, question=0):
        return ok(http.post(f"{self.api}/questions/{question}/claims", json={"count": count}))

    def numbers(self, http, count=1):
        return [answer["number"] for answer in self.claim(http, count)["answers"]]

    def mark(self, http, number, score, **more):
        body = {"marks": [{"number": number, "score": score}], **more}
        return http.post(f"{self.api}/marks", json=body)


def standing(client, name):
    """Each row's outcome, in order, as the command line would give it."""
    return list(client.exams.results(name))
