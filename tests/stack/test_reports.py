import json
import re

import pytest
from sklearn.metrics import cohen_kappa_score

from fewmark import InputError, NotFoundError

QUESTIONS = [
    {"question_id": "sum", "question": "Work out 6 × 7.", "reference": "6 × 7 = 42", "max_score": 1}
]


def answers(texts, scores=()):
    marks = dict(enumerate(scores))
    return [
        {"answer_id": f"a{n}", "question_id": "sum", "answer": text, "score": marks.get(n, "")}
        | {"class": "AB"[n % 2]}
        for n, text in enumerate(texts)
    ]


def report(client, job, folder, **options):
    client.report(job.id, folder / "report.html", **options)
    return (folder / "report.html").read_text("utf-8")


def basis(page):
    rows = re.findall(r'class="text">([\w -]+)<small>[^<]*</small><td>(\d+)<', page)
    return {source: int(count) for source, count in rows}


@pytest.fixture(scope="module")
def demo(client, exam):
    return client.grade(exam.questions, exam.answers)


def test_the_demo_exam_is_reported_in_its_language(run, demo, tmp_path):
    out = tmp_path / "report.html"
    run("report", demo.id, "--out", out)
    assert "<h1>阅卷报告" in out.read_text("utf-8")
    run("report", demo.id, "--out", out, "--language", "en")
    page = out.read_text("utf-8")
    assert basis(page) == {"Cross-validated": 16}
    assert "is false: the left side comes to" in page


def test_a_report_replaces_no_one_elses_file(client, demo, tmp_path):
    (tmp_path / "report.html").write_text("my notes")
    with pytest.raises(InputError, match="force it"):
        report(client, demo, tmp_path)
    with pytest.raises(InputError, match=r"ends in \.html"):
        client.report(demo.id, tmp_path / "marks.csv")
    with pytest.raises(NotFoundError):
        client.report(10**9, tmp_path / "other.html")
    assert "<h1>" in report(client, demo, tmp_path, force=True)


def test_later_marks_are_told_from_samples_and_appear_in_the_trail(client, run, tmp_path):
    rows = answers(["6×7=42", "41", "40", "42", "42.", "It is 42", "50", "51"], [1, 0, 0])
    job = client.grade(QUESTIONS, rows)
    by_id = {row["answer_id"]: row for row in rows}
    drawn = [row.id for row in client.jobs.draw_audit(job.id, 2)]
    client.jobs.audit(job.id, [by_id[name] | {"score": 1} for name in drawn])
    other = next(name for name in list(by_id)[3:] if name not in drawn)
    regrade = client.jobs.correct(job.id, [by_id[other] | {"score": 0, "marker": "M7"}]).regrade

    page = report(client, job, tmp_path, group="class")
    assert basis(page) == {"Audited": 2, "Cross-validated": 3, "Reviewed": 1}
    assert "Groups, by class" in page
    assert basis(report(client, regrade, tmp_path)) == {"Cross-validated": 6}
    refused = run("report", job.id, "-o", tmp_path / "x.html", "--group", "school", fails=True)
    assert "choose from 'class'" in refused.stderr

    told = run("explain", job.id, other).stdout
    assert "Mark: 0 of 1, given by a person." in told
    assert "[[1: " in told
    assert "M7" not in told
    full = json.loads(run("explain", job.id, other, "--json", "--for-marker").stdout)
    assert [event["by"] for event in full["history"]] == ["machine", "person", "machine"]
    assert full["history"][1]["marker"] == "M7"


def test_a_stored_version_is_held_against_marks_that_are_new_to_it(client, tmp_path):
    client.train(QUESTIONS, answers(["42", "6×7=42", "41", "40"], [1, 1, 0, 0]), name="reported")
    texts = [f"{n} + {42 - n} = 42" for n in range(1, 11)] + [str(n) for n in range(50, 60)]
    human = [1] * 7 + [0] * 12 + [1]
    marked = client.grade(QUESTIONS, answers(texts, human), model="reported")
    unmarked = client.grade(QUESTIONS, answers(texts), model="reported")

    page = report(client, marked, tmp_path)
    assert basis(page) == {"New to the model": 20}
    machine = [outcome.result.score for outcome in client.jobs.results(marked.id)]
    assert f"<b>{cohen_kappa_score(human, machine, weights='quadratic'):.3f}</b>" in page
    assert basis(report(client, unmarked, tmp_path)) == {"Cross-validated": 4}


def test_a_classification_is_reported_and_explained(client, run, tmp_path):
    things = ("kettle", "lamp", "phone", "radio")
    texts = [{"text": f"I was charged twice for the {t}", "label": "billing"} for t in things]
    texts += [{"text": f"The {t} has not arrived", "label": "delivery"} for t in things]
    texts += [{"text": "I was charged too much", "label": ""}]
    texts = [row | {"id": f"t{n}"} for n, row in enumerate(texts)]
    job = client.classify(texts, [{"label": "billing"}, {"label": "delivery"}])

    page = report(client, job, tmp_path)
    assert "<h1>Classification report" in page
    assert basis(page) == {"Cross-validated": 8}
    told = run("explain", job.id, "t8").stdout
    assert "Label: billing" in told
    assert "charged twice" not in told
