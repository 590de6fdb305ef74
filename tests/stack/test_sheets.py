"""What goes from a user's sheet through the database, and back into files."""

import os
import stat

import pytest

from fewmark import InputError
from fewmark.files import limits
from fewmark.jobs.info import Counts
from tests.support.csv_files import read, write


def test_a_zero_that_may_be_a_teachers_is_reviewed_and_a_comment_reaches_the_student(
    client, sums, tmp_path
):
    export, out = tmp_path / "canvas.csv", tmp_path / "marks.csv"
    export.write_text("id,7: What is 6 × 7?,1.0\n1,42,1\n2,42,0\n3,42,\n", "utf-8")
    job = client.grade(sums.questions, export, out)
    assert [row["status"] for row in read(out)] == ["human", "review", "auto"]
    assert job.counts == Counts(human=1, auto=1, review=1)
    assert [row.student_id for row in client.jobs.draw_audit(job.id)] == ["3"]

    rows = read(out)
    rows[0]["comment"] = "=Well <done>"
    regrade = client.jobs.correct(job.id, write(tmp_path / "back.csv", rows)).regrade
    assert client.explain(regrade.id, rows[0]["answer_id"]).comment == "=Well <done>"


def test_files_are_private_to_the_user(client, sums, tmp_path):
    umask = os.umask(0)
    try:
        (tmp_path / "old.csv").touch(0o644)
        job = client.grade(sums.questions, sums.answers, tmp_path / "marks.xlsx")
        client.jobs.write(job.id, tmp_path / "old.csv")
        client.report(job.id, tmp_path / "report.html")
        client.models.export(job.model_version, tmp_path / "model.zip")
        client.backup(tmp_path / "backup.zip")
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()] == [0o600] * 5


@pytest.mark.parametrize(("limit", "out"), [("ROWS", "marks.csv"), ("XLSX_ROWS", "marks.xlsx")])
def test_too_many_rows_leave_no_job_and_no_file(client, sums, tmp_path, monkeypatch, limit, out):
    before = [job.id for job in client.jobs.list()]
    monkeypatch.setattr(limits, limit, len(read(sums.answers)) - 1)
    with pytest.raises(InputError, match=r"(limit of|holds at most) \d+ rows"):
        client.grade(sums.questions, sums.answers, tmp_path / out)
    assert [job.id for job in client.jobs.list()] == before
    assert not list(tmp_path.iterdir())


def test_a_column_of_marks_that_finds_no_question_is_named(client, sums):
    answers = [{"name": "Na", "q": "42"}]
    marks = [answers[0] | {"q score": 1, "8": "13", "8 score": 1}]
    job = client.grade(sums.questions, answers, marks=marks)
    assert "the questions file lacks them: '8'" in job.layout
    assert "lacks them: '8'" in client.jobs.correct(job.id, marks).unmatched
