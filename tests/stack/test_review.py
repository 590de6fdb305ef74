"""The marking lead's loop: suggest, mark, grade, review, retrain, audit."""

import re
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark import InputError, JobError
from fewmark.jobs.audit import upper_bound
from fewmark.jobs.contradictions import ContradictedMark
from tests.support.csv_files import read, write


def edited(path, changes, name="edited.csv"):
    rows = [row | changes.get(row["answer_id"], {}) for row in read(path)]
    return write(path.with_name(name), rows)


def test_one_answer_of_each_kind_is_suggested_and_goes_back_in_as_a_mark(run, english, tmp_path):
    kinds = [
        "The axis of the Earth is tilted, so sunlight falls more directly in summer",
        "In winter our planet is much further away from the Sun",
    ]
    endings = [".", ", I think.", ", as we learnt.", ", of course.", " each year.", ", I believe."]
    texts = [kind + ending for kind in kinds for ending in endings]
    rows = [{"answer_id": i, "question_id": "seasons", "answer": t} for i, t in enumerate(texts)]
    unmarked = write(tmp_path / "a.csv", rows)
    picks, out = tmp_path / "picks.csv", tmp_path / "marks.csv"
    run("suggest", english.questions, unmarked, "--count", 2, "--out", picks)
    chosen = read(picks)
    assert sorted(int(row["answer_id"]) // len(endings) for row in chosen) == [0, 1]
    assert {row["score"] for row in chosen} == {""}
    marks = {row["answer_id"]: {"score": "1"} for row in chosen}
    run("grade", english.questions, unmarked, "--marks", edited(picks, marks), "--out", out)
    assert {row["answer_id"] for row in read(out) if row["status"] == "human"} == set(marks)


def test_only_changed_or_confirmed_marks_are_learnt_from(client, sums, tmp_path):
    out, again = tmp_path / "marks.csv", tmp_path / "again.csv"
    job = client.grade(sums.questions, sums.answers, out)
    untouched = client.jobs.correct(job.id, out)
    assert (untouched.added, untouched.regrade) == (0, None)

    changes = {"000": {"score": "1"}, "001": {"human_score": "1"}}
    corrected = client.jobs.correct(job.id, edited(out, changes), out=again)
    assert (corrected.added, corrected.regrade.parent) == (2, job.id)
    version = client.models.show(corrected.regrade.model_version)
    assert (version.samples, version.parent) == (2, job.model_version)
    assert {r["answer_id"] for r in read(again) if r["status"] == "human"} == set(changes)

    first = next(iter(client.jobs.results(job.id)))
    assert (first.score, first.result.score, first.status) == (1, 0, "human")
    steps = client.jobs.trail(corrected.regrade.id, "000").steps
    assert [step.source for step in steps] == [job.model_version, "edited.csv", version.version]


def test_a_regrade_reports_the_marks_that_changed(run, client, sums, tmp_path):
    texts = ["41", "41", "41", "42"]
    rows = [{"answer_id": i, "question_id": "q", "answer": t} for i, t in enumerate(texts)]
    job = client.grade(sums.questions, rows, tmp_path / "marks.csv")
    agreeing = {"0": {"score": "1"}, "2": {"score": "1"}}
    report = run("jobs", "correct", job.id, edited(tmp_path / "marks.csv", agreeing))
    assert "1 changed" in report.stdout
    (change,) = client.jobs.changes(client.jobs.list(1)[0].id)
    assert (change.after.row.id, change.before.score, change.after.score) == ("1", 0, 1)
    same = client.jobs.correct(job.id, [{"answer_id": "3", "score": 1}]).regrade
    assert "None of the machine's marks" in run("jobs", "changes", same.id).stderr


def test_correcting_a_stored_versions_marks_keeps_its_samples(client, english):
    model = client.train(english.questions, english.answers, name="kept").model_version
    rows = [
        {"answer_id": i, "question_id": "seasons", "answer": f"Magnets, {i}."} for i in range(6)
    ]
    job = client.grade(english.questions, rows, model=model)
    regrade = client.jobs.correct(job.id, [row | {"score": 2} for row in rows]).regrade
    version = client.models.show(regrade.model_version)
    assert (version.samples, version.parent) == (8 + 6, model)
    assert client.models.show("kept").version == model


def test_an_old_copy_of_the_sheet_undoes_no_correction(client, english, tmp_path):
    out = tmp_path / "marks.csv"
    job = client.grade(english.questions, english.answers, out)
    sample = next(row["answer_id"] for row in read(out) if row["human_score"] == "2")
    client.jobs.correct(job.id, edited(out, {sample: {"score": "1", "human_score": "1"}}))
    assert client.jobs.correct(job.id, out).outdated == (sample,)
    assert client.jobs.trail(job.id, sample).outcome.score == 1


def test_a_markers_sheet_sent_again_undoes_no_moderation(client, sums):
    job, row = client.grade(sums.questions, sums.answers), read(sums.answers)[0]
    regrade = client.jobs.correct(job.id, [row | {"score": 1}]).regrade
    client.jobs.correct(regrade.id, [row | {"score": 0}])
    assert client.jobs.correct(job.id, [row | {"score": 1}]).outdated == ("000",)
    with pytest.raises(JobError, match=f"human marks with job {job.id}"):
        client.jobs.delete(regrade.id)
    assert client.jobs.trail(job.id, "000").outcome.row.human.score == 0


def test_a_mark_stays_for_one_student_until_a_sheet_says_otherwise(client, sums):
    row = read(sums.answers)[1] | {"score": 0}
    job = client.grade(sums.questions, sums.answers, marks=[row])
    for said, added, stands in (("yes", 1, True), (None, 0, True), ("", 1, False)):
        sheet = [row if said is None else row | {"this_student_only": said}]
        correction = client.jobs.correct(job.id, sheet)
        job = correction.regrade or job
        human = client.jobs.trail(job.id, "001").outcome.row.human
        assert (correction.added, human.this_student_only) == (added, stands)


@pytest.mark.parametrize("remedy", [{"score": 1}, {"this_student_only": "yes"}])
def test_a_contradicted_mark_is_named_until_it_is_settled(run, client, sums, remedy):
    wrong, right = (row | {"score": 0} for row in read(sums.answers)[:2])
    job = client.grade(sums.questions, sums.answers, marks=[wrong, right])
    copies = [row for row in client.jobs.results(job.id) if row.row.text.text == "42"]
    assert [(row.score, row.status) for row in copies] == [(0, "human")] + [(1, "review")] * 19
    assert client.jobs.show(job.id).contradicted == (ContradictedMark("001", "q", 0),)
    assert re.search(r"(?s)001 +q +0.*this_student_only", run("jobs", "show", job.id).stdout)
    client.jobs.correct(job.id, [right | remedy])
    assert client.jobs.show(job.id).contradicted == ()


def test_a_mark_for_one_student_teaches_nothing(client, sums):
    penalised = [row | {"score": 0, "this_student_only": "yes"} for row in read(sums.answers)[1:3]]
    job = client.grade(sums.questions, sums.answers, marks=penalised)
    copies = [row for row in client.jobs.results(job.id) if row.row.text.text == "42"]
    assert [(row.score, row.status) for row in copies] == [(0, "human")] * 2 + [(1, "auto")] * 18
    assert client.models.show(job.model_version).samples == 0


def test_further_marks_are_read_under_the_users_headers_or_refused(client, sums):
    rows, columns = [row | {"first": ""} for row in read(sums.answers)], {"score": "first"}
    for marks in ([rows[0] | {"first": 1}], [read(sums.answers)[0] | {"score": 1}]):
        assert client.grade(sums.questions, rows, marks=marks, columns=columns).counts.human == 1
    with pytest.raises(InputError, match="holds no mark"):
        client.grade(sums.questions, rows, marks=sums.answers, columns=columns)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"answer_id": "x", "answer": "42"}, "no row with id 'x'"),
        ({"answer_id": "002", "answer": "7"}, "another question or text"),
    ],
)
def test_another_exams_marks_are_refused_whole(client, sums, row, message):
    job = client.grade(sums.questions, sums.answers)
    good = {"answer_id": "001", "question_id": "q", "answer": "42", "score": 0}
    with pytest.raises(InputError, match=message):
        client.jobs.correct(job.id, [good, good | row])
    assert client.jobs.show(job.id).counts.human == 0


def test_an_audit_is_blind_and_bounds_the_error_once_it_is_whole(run, client, sums, tmp_path):
    job, sheet = client.grade(sums.questions, sums.answers), tmp_path / "audit.csv"
    assert "have not measured it" in run("jobs", "show", job.id).stdout
    run("jobs", "audit", job.id, "--count", 10, "--out", sheet)
    drawn = read(sheet)
    assert len(drawn) == 10
    assert not {"machine_score", "explanation", "confidence"} & set(drawn[0])
    marks = [row | {"score": int(row["answer"] == "42")} for row in drawn]
    marks[0]["score"] = 1 - marks[0]["score"]

    assert client.jobs.audit(job.id, marks[:6]).bound is None
    assert {row.id for row in client.jobs.draw_audit(job.id)} == {r["answer_id"] for r in marks[6:]}
    audit = client.jobs.audit(job.id, marks)
    assert (audit.population, audit.drawn, audit.wrong) == (job.counts.auto, 10, 1)
    assert audit.bound == upper_bound(job.counts.auto, 10, 1)
    assert "have not measured it" not in run("jobs", "show", job.id).stdout
    with pytest.raises(JobError, match="has been audited"):
        client.jobs.draw_audit(job.id)


def test_an_audit_of_a_double_marked_exam_takes_its_markers_name(run, client, sums, tmp_path):
    client.exams.create("audited", sums.questions, sums.answers, double_marking=1)
    job, sheet = client.jobs.list(1)[0].id, tmp_path / "audit.csv"
    (row,) = client.jobs.draw_audit(job, 1, sheet)
    run("jobs", "audit", job, "--marks", edited(sheet, {row.id: {"score": 1}}), "--marker", "Ann")
    assert "Ann" in run("explain", job, row.id, "--for-marker").stdout


def test_the_bound_for_a_large_job_is_clopper_and_pearsons():
    assert upper_bound(10**7, 59, 0) == pytest.approx(1 - 0.05 ** (1 / 59), abs=1e-5)


@given(st.integers(1, 60), st.data())
def test_the_bound_is_below_the_truth_in_at_most_one_audit_in_twenty(population, data):
    errors, drawn = data.draw(st.integers(0, population)), data.draw(st.integers(1, population))
    misleading = sum(
        comb(errors, wrong) * comb(population - errors, drawn - wrong)
        for wrong in range(min(errors, drawn) + 1)
        if upper_bound(population, drawn, wrong) < errors / population
    )
    assert misleading * 20 <= comb(population, drawn)
