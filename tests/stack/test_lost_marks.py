"""The ways in which a person's mark could be lost between files and jobs."""

from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from fewmark import Client, InputError

QUESTIONS = [{"question_id": "q", "question": "What is 6 × 7?", "reference": "42", "max_score": 2}]
ANSWERS = [
    {"answer_id": name, "question_id": "q", "answer": text, "score": score}
    for name, text, score in (("a", "41", 0), ("b", "40", ""), ("c", "42", ""))
]


def outcome(client, job, row_id):
    found = client.jobs.trail(job.id, row_id).outcome
    return found.status, found.row.human and found.score


def edited(path, name, **cells):
    """A copy of a workbook, with these cells of its first answer changed."""
    book = openpyxl.load_workbook(path)
    header = [cell.value for cell in book["Marks"][1]]
    for column, value in cells.items():
        book["Marks"].cell(2, header.index(column) + 1).value = value
    book.save(path.with_name(name))
    return path.with_name(name)


@pytest.fixture
def workbook(client, tmp_path):
    return client.grade(QUESTIONS, ANSWERS, tmp_path / "marks.xlsx"), tmp_path / "marks.xlsx"


@pytest.mark.parametrize("order", [1, -1])
def test_an_untouched_copy_of_a_workbook_undoes_no_change(client, workbook, order):
    job, path = workbook
    copies = [edited(path, "changed.xlsx", human_score=2), edited(path, "left.xlsx")][::order]
    assert outcome(client, client.grade(QUESTIONS, ANSWERS, marks=copies), "a") == ("human", 2)
    for copy in copies:
        job = client.jobs.correct(job.id, copy).regrade or job
    assert outcome(client, job, "a") == ("human", 2)


def test_two_files_or_two_corrections_that_differ_are_a_dispute(client, home):
    sheets = [[ANSWERS[1] | {"score": score}] for score in (2, 0)]
    assert outcome(client, client.grade(QUESTIONS, ANSWERS, marks=sheets), "b") == ("review", None)
    job = client.grade(QUESTIONS, ANSWERS)

    def correct(sheet):
        with Client(home=home) as own:
            return own.jobs.correct(job.id, sheet).disputed

    with ThreadPoolExecutor(2) as both:
        assert sorted(both.map(correct, sheets)) == [(), ("b",)]
    assert outcome(client, job, "b") == ("review", None)
    assert "disagree" in client.jobs.trail(job.id, "b").outcome.explanation


def test_both_markers_may_be_in_one_file(client):
    rows = [row | {"marker": ""} for row in ANSWERS[::2]]
    both = [ANSWERS[1] | {"score": score, "marker": who} for who, score in (("A", 2), ("B", 0))]
    jobs = [client.grade(QUESTIONS, rows + both), client.grade(QUESTIONS, ANSWERS, marks=both)]
    jobs.append(client.jobs.correct(client.grade(QUESTIONS, ANSWERS).id, both).regrade)
    for job in jobs:
        (dispute,) = client.exams.show(f"job-{job.parent or job.id}").disputes
        assert (job.total, dispute.marks) == (3, (("A", 2), ("B", 0)))


def test_a_workbook_from_before_the_maximum_was_raised_is_refused(client, workbook):
    job, path = workbook
    raised, old = [QUESTIONS[0] | {"max_score": 10}], edited(path, "old.xlsx", human_score=2)
    client.exams.questions(f"job-{job.id}", raised, old_marks="scale")
    for attempt in (
        lambda: client.grade(raised, old),
        lambda: client.grade(raised, ANSWERS, marks=old),
        lambda: client.exams.mark(f"job-{job.id}", old),
    ):
        with pytest.raises(InputError, match="out of 2, but question 'q' has the maximum 10"):
            attempt()


def test_a_corrected_key_drops_no_mark_from_the_file_that_it_replaces(client, workbook, tmp_path):
    (job, path), corrected = workbook, [QUESTIONS[0] | {"reference": "41"}]
    job = client.grade(corrected, [ANSWERS[0] | {"score": 2}, *ANSWERS[1:]], path)
    sheet = [ANSWERS[1] | {"score": 1}]
    latest = client.jobs.correct(job.id, sheet, out=path).regrade
    with pytest.raises(InputError, match="row with id 'b', and they would be dropped") as refusal:
        client.grade(QUESTIONS, ANSWERS, path)
    assert refusal.value.details["exam"] == f"job-{job.id}"
    assert client.jobs.list(1)[0].id == latest.id
    assert client.grade(QUESTIONS, ANSWERS, path, marks=sheet).counts.human == 2


@pytest.mark.parametrize("emptied", [["human_score"], ["score"], ["score", "human_score"]])
def test_an_emptied_mark_is_withdrawn(client, workbook, emptied):
    job, path = workbook
    done = client.jobs.correct(job.id, edited(path, "emptied.xlsx", **dict.fromkeys(emptied)))
    assert (done.added, done.withdrawn, done.regrade.counts.human) == (0, 1, 0)
    assert client.models.show(done.regrade.model_version).samples == 0
    assert client.jobs.correct(done.regrade.id, path).outdated == ("a",)
    assert outcome(client, job, "a") == ("auto", None)


def test_a_mark_that_awaits_its_second_is_changed_on_either_sheet(client, tmp_path):
    client.exams.create("either", QUESTIONS, ANSWERS, double_marking=1, out=tmp_path / "m.xlsx")
    client.exams.mark("either", edited(tmp_path / "m.xlsx", "main.xlsx", human_score=1))
    client.exams.write("either", tmp_path / "m.xlsx")
    book = openpyxl.load_workbook(tmp_path / "m.xlsx")
    assert book["Review"]["E2"].value == 1
    book["Review"]["E2"] = 2
    book.save(tmp_path / "review.xlsx")
    client.exams.mark("either", tmp_path / "review.xlsx")
    first = next(iter(client.exams.results("either")))
    assert (first.score, first.awaits) == (2, "second")
