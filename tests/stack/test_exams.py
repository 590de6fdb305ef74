"""An exam from its first job to its last: what to mark, late scripts, keys and teams."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select

from fewmark import Client, InputError, NotFoundError
from fewmark.local.stack import Stack
from fewmark_shared.store.database import Database
from fewmark_shared.tables import Task
from tests.support.csv_files import read, write

KEYS = {"p": "42", "q": "56"}


def questions(keys=KEYS, top=2):
    return [{"question_id": q, "reference": key, "max_score": top} for q, key in keys.items()]


def answers(texts, first=0):
    return [
        {"answer_id": f"{q}{i}", "question_id": q, "answer": text}
        for i, text in enumerate(texts, first)
        for q in KEYS
    ]


def marks(**scores):
    return [{"answer_id": row_id, "score": score} for row_id, score in scores.items()]


def standing(client, name):
    return {o.row.id: (o.score, o.status) for o in client.exams.results(name)}


@pytest.fixture
def name(client, request):
    """An exam of two sums, each answered 42, 56 and 56."""
    client.exams.create(request.node.name, questions(), answers(["42", "56", "56"]))
    return request.node.name


def test_an_exam_is_marked_to_the_end_by_its_commands(run, client, english, tmp_path):
    rows, sheet = read(english.answers), tmp_path / "next.csv"
    unmarked = [row | {"score": ""} for row in rows]
    copies = [row | {"answer_id": f"copy-{row['answer_id']}"} for row in unmarked]
    run("exams", "create", "whole", english.questions, write(tmp_path / "a.csv", unmarked + copies))
    run("exams", "next", "whole", "--count", 3, "--out", sheet)
    first = read(sheet)
    assert len({row["answer"] for row in first}) == len(first) == 3
    assert not {"machine_score", "explanation"} & set(first[0])
    run("exams", "mark", "whole", write(sheet, [row | {"score": 1} for row in first]))
    asked = {row["answer_id"] for row in first}
    while more := {row.id for row in client.exams.next("whole", 20)}:
        assert not more & asked
        client.exams.mark("whole", marks(**dict.fromkeys(more, 1)))
        asked |= more
    assert "Nothing is left" in run("exams", "next", "whole", "--out", sheet, "--force").stdout
    assert read(sheet) == [] and "answer_id" in sheet.read_text()
    run("exams", "results", "whole", "--out", tmp_path / "marks.csv")
    statuses = {row["answer_id"]: row["status"] for row in read(tmp_path / "marks.csv")}
    assert statuses == {r["answer_id"]: "auto" for r in unmarked + copies} | dict.fromkeys(
        asked, "human"
    )
    assert "whole" in run("exams", "list").stdout
    run("exams", "delete", "whole")
    with pytest.raises(NotFoundError):
        client.exams.show("whole")


def test_texts_are_an_exam_too(client):
    texts = [{"text": t} for t in ("ok", "OK", "The match ended in a draw", "Shares fell sharply")]
    client.exams.create("news", texts, labels=[{"label": "sport"}, {"label": "money"}])
    assert [row.id for row in client.exams.next("news") if row.id in ("t1", "t2")] in (
        ["t1"],
        ["t2"],
    )
    for marker, label in (("A", "sport"), ("B", "money")):
        done = client.exams.mark("news", [{"id": "t3", "label": label}], marker=marker)
    assert done.disputed == ("t3",) and client.exams.next("news", 1)[0].id == "t3"
    client.exams.mark("news", [{"id": "t3", "label": "sport"}], lead=True)
    late = [{"text": "A late goal won the cup"}]
    assert [client.exams.add("news", late).added for _ in range(2)] == [1, 0]
    renamed = [{"label": "games"}, {"label": "money"}]
    with pytest.raises(InputError, match="'sport' is not one of the labels"):
        client.exams.questions("news", renamed)
    for marker, label in (("A", "sport"), ("B", "money"), ("C", "sport")):
        client.exams.mark("news", [{"id": "t4", "label": label}], marker=marker)
    client.exams.questions("news", renamed, old_marks="withdraw")
    assert not any(o.row.human for o in client.exams.results("news"))
    assert {o.label for o in client.exams.results("news")} <= {"games", "money", ""}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"name": "job-1"}, "cannot be a name"),
        ({"name": "a b"}, "cannot be a name"),
        ({"name": "x", "double_marking": 20}, "from 0 to 1"),
        ({"name": "x", "threshold": -1}, "from 0 up"),
    ],
)
def test_an_exam_that_cannot_be_is_refused(client, given, cause):
    with pytest.raises(InputError, match=cause):
        client.exams.create(questions_or_texts=questions(), answers=answers(["1"]), **given)


def test_a_name_is_for_one_exam(client):
    job = client.exams.create("once", questions(), answers(["1"]), key="once")
    assert client.exams.create("once", questions(), answers(["1"]), key="once").id == job.id
    with pytest.raises(InputError, match="already an exam"):
        client.exams.create("once", questions(), answers(["1"]))


def test_only_the_question_that_changed_is_learnt_and_marked_again(client, home, name):
    before = [o for o in client.exams.results(name) if o.row.subject_id == "p"]
    client.exams.mark(name, marks(q0=1))
    client.exams.mark(name, marks(q1=2))
    job = client.jobs.show(client.exams.learnt(name))
    with closing(Database(Stack(home).database_url)) as database, database.transaction() as session:
        tasks = session.execute(select(Task.action, Task.rows).where(Task.job_id == job.id)).all()
    assert sorted(tasks) == [("apply", 3), ("fit", 3)] and job.done == job.total == 6
    assert [o for o in client.exams.results(name) if o.row.subject_id == "p"] == before
    client.exams.mark(name, marks(p0=2))
    version = client.exams.show(name).exam.model_version
    assert (client.models.show(version).subjects, client.models.show(version).samples) == (2, 3)
    applied = client.grade(questions(), answers(["56", "7"]), model=version)
    assert client.exams.delete(name) == [version]
    assert [o.score for o in client.jobs.results(applied.id)] == [0, 2, 0, 0]


def test_marks_that_arrive_during_a_fit_share_the_next(client, home):
    client.exams.create("busy", questions(), answers(map(str, range(8))))
    first = client.exams.learnt("busy")

    def hand_in(number):
        with Client(home=home) as marker:
            return marker.exams.mark("busy", marks(**{f"p{number}": 0})).added

    with ThreadPoolExecutor(8) as markers:
        assert list(markers.map(hand_in, range(8))) == [1] * 8
    found = client.exams.show("busy")
    assert found.exam.is_learnt and found.counts.human == 8
    assert found.exam.job - first < 8


def test_late_scripts_keep_every_mark_and_the_version(run, client, name, tmp_path):
    client.exams.mark(name, marks(p1=1))
    before, earlier = standing(client, name), client.exams.show(name).exam
    late = [row | {"room": "B"} for row in answers(["42", "56", "56", "42"])]
    assert "Rows added: 2" in run("exams", "add", name, write(tmp_path / "late.csv", late)).stdout
    assert standing(client, name) == before | {"p3": (2, "auto"), "q3": (0, "auto")}
    assert client.exams.show(name).exam.model_version == earlier.model_version
    client.exams.write(name, tmp_path / "marks.csv")
    assert [row["room"] for row in read(tmp_path / "marks.csv")] == [""] * 6 + ["B"] * 2
    assert len(list(client.jobs.results(earlier.job))) == 6
    sources = [step.source for step in client.jobs.trail(earlier.job, "p0").steps]
    assert sources.count(earlier.model_version) == 1


def test_a_changed_answer_is_told_from_an_id_that_is_taken(client):
    row = {"student_id": "007", "question_id": "p", "answer": "42"}
    client.exams.create("retyped", questions(), [row])
    with pytest.raises(InputError, match=r"'007_p' differs from the exam's.*the right one$"):
        client.exams.add("retyped", [row | {"answer": "24"}])
    with pytest.raises(InputError, match="'007_p' is taken"):
        client.exams.add("retyped", [row | {"answer_id": "007_p", "student_id": "008"}])


def test_a_corrected_key_keeps_marks_and_says_what_changed(run, client, name, tmp_path):
    client.exams.mark(name, marks(p0=2, q1=2))
    change = client.exams.questions(name, questions({"p": "56"}))
    assert change.questions == ("p",)
    assert [(new.row.id, old.score, new.score) for old, new in change.changed] == [
        ("p1", 0, 2),
        ("p2", 0, 2),
    ]
    assert [(m.id, m.human, m.machine) for m in change.doubtful] == [("p0", 2, 0)]
    assert standing(client, name)["p0"] == (2, "human")
    back = run("exams", "questions", name, write(tmp_path / "questions.csv", questions()))
    assert "2 of the machine's marks" in back.stdout and "look wrong" not in back.stdout


@pytest.mark.parametrize(
    ("old_marks", "expected"),
    [("scale", (5, "human")), ("keep", (1, "human")), ("withdraw", (10, "auto"))],
)
def test_a_changed_maximum_asks_what_to_do_with_old_marks(client, old_marks, expected):
    first = client.exams.create(old_marks, questions(), answers(["42"]), marks=marks(p0=1))
    with pytest.raises(InputError, match="changes from 2 to 10"):
        client.exams.questions(old_marks, questions(top=10))
    change = client.exams.questions(old_marks, questions(top=10), old_marks=old_marks)
    assert change.withdrawn == ("p0",) * (old_marks == "withdraw")
    assert "p0" not in [new.row.id for _, new in change.changed]
    assert standing(client, old_marks)["p0"] == expected
    assert next(iter(client.jobs.results(first.id))).score == 1


def test_a_changed_maximum_neither_opens_a_dispute_nor_settles_one(client):
    client.exams.create("settled", questions(top=4), answers(["42", "56", "7"]), threshold=1)
    commented = [row | {"comment": "Units?"} for row in marks(p0=3, p1=4, p2=4)]
    client.exams.mark("settled", commented, marker="Ann")
    client.exams.mark("settled", marks(p0=2, p1=1, p2=2), marker="Bo")
    client.exams.mark("settled", marks(p1=3), marker="Cy")

    def people():
        rows = (o.row.human for o in client.exams.results("settled") if o.row.subject_id == "p")
        return [human and (pytest.approx(human.score), human.comment) for human in rows]

    for top, old_marks, factor in ((1, "scale", 0.25), (6, "scale", 1.5), (20, "keep", 1.5)):
        client.exams.questions("settled", questions({"p": "42"}, top), old_marks=old_marks)
        assert people() == [(2.5 * factor, "Units?"), (3.5 * factor, "Units?"), None]
    client.exams.mark("settled", marks(q0=0), marker="Ann")
    late = client.exams.mark("settled", marks(p0=0, p2=1.5, q0=1.5), marker="Di")
    assert late.disputed == ("q0",)
    assert people() == [(3.75, "Units?"), (5.25, "Units?"), (2.25, "")]


def test_marks_by_an_old_key_or_after_the_lead_are_named(run, client, tmp_path):
    sheet = tmp_path / "next.csv"
    client.exams.create("behind", questions(), answers(["42"]), double_marking=1)
    client.exams.mark("behind", marks(p0=2, q0=0), marker="Ann")
    client.exams.next("behind", out=sheet, marker="Bo")
    client.exams.questions("behind", questions({"p": "48"}))
    write(sheet, [row | {"score": 2} for row in read(sheet)])
    done = run("exams", "mark", "behind", sheet, "--marker", "Bo")
    assert "older key for these rows: p0." in done.stderr
    assert client.exams.mark("behind", marks(q0=1), lead=True).overruled == ()
    assert client.exams.mark("behind", marks(q0=0), marker="Cy").overruled == ("q0",)


def test_double_marking_is_blind_and_ends_in_a_third_mark_or_the_lead(run, client, tmp_path):
    client.exams.create(
        "team", questions(top=4), answers(["42", "56"]), double_marking=1, threshold=1
    )
    with pytest.raises(InputError, match="marker's name"):
        client.exams.mark("team", marks(p0=4))
    client.exams.mark("team", marks(p0=4, p1=0, q0=0), marker="Ann")
    assert client.exams.next("team", marker="ann") == []
    client.exams.next("team", out=tmp_path / "second.csv", marker="Bo")
    second = read(tmp_path / "second.csv")
    assert {(row["score"], row["marker"], row["as_written"]) for row in second} == {("", "", "#1")}
    given = {"p0": 3, "p1": 2, "q0": 4}
    done = client.exams.mark(
        "team", [r | {"score": given[r["answer_id"]]} for r in second], marker="Bo"
    )
    assert done.disputed == ("p1", "q0")
    found = client.exams.show("team")
    assert (found.counts.review, found.people.count, found.people.accuracy) == (2, 3, 0)
    assert client.models.show(found.exam.model_version).samples == 1
    leans = [(marker.name, marker.marked, round(marker.lean * 12)) for marker in found.markers]
    assert leans == [("Ann", 3, -5), ("Bo", 3, 5)]
    assert "Ann: 0, Bo: 4" in run("exams", "show", "team").stdout
    client.exams.mark("team", marks(p1=2), marker="Cy")
    run("exams", "mark", "team", write(tmp_path / "lead.csv", marks(q0=1)), "--lead")
    scores = {row_id: standing(client, "team")[row_id] for row_id in given}
    assert scores == {"p0": (3.5, "human"), "p1": (2, "human"), "q0": (1, "human")}
    assert json.loads(run("exams", "show", "team", "--json").stdout)["disputes"] == []
    history = client.explain(client.exams.learnt("team"), "q0").as_text()
    assert "differs from another" in history and "lead decided on 1" in history


def test_a_share_of_marks_needs_a_second(client):
    rows = [row | {"score": 0} for row in answers(map(str, range(20)))]
    client.exams.create("share", questions(), rows, double_marking=0.25)
    found = client.exams.show("share")
    assert found.awaiting_second == found.counts.review == pytest.approx(10, abs=2)


def test_a_comment_is_used_again_by_its_number_and_a_mark_is_withdrawn(run, client, name):
    client.exams.mark(name, [{"answer_id": "p1", "score": 0, "comment": "That is 7 × 8."}])
    client.exams.mark(name, [{"answer_id": "p2", "score": 0, "comment": "#1"}], marker="Ann")
    assert client.explain(client.exams.learnt(name), "p2").comment == "That is 7 × 8."
    assert [(each.number, each.uses) for each in client.exams.show(name).comments] == [(1, 2)]
    with pytest.raises(InputError, match="no comment #2"):
        client.exams.mark(name, [{"answer_id": "p0", "score": 2, "comment": "#2"}])
    run("exams", "withdraw", name, "p1", "p2", "--marker", "Ann")
    assert [standing(client, name)[row_id][1] for row_id in ("p1", "p2")] == ["human", "auto"]


def test_copies_of_a_contradicted_mark_wait_for_a_second_copy(client):
    client.exams.create("slip", questions(), answers(["42"] * 4), marks=marks(p0=0))
    assert [row.id for row in client.exams.next("slip")] == ["p1"]
    client.exams.mark("slip", marks(p1=0))
    assert client.exams.next("slip") == [] and standing(client, "slip")["p3"] == (0, "auto")


def test_possible_copies_are_listed_for_the_lead(client):
    long = " ".join(f"word{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(60))
    client.exams.create("copied", questions({"p": "42"}), answers([long, "42", f"{long} too"])[::2])
    assert [each.ids for each in client.exams.show("copied").possible_copies] == [("p0", "p2")]
