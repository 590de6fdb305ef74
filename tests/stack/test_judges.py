"""Judges, through a real stack, against mocks on loopback."""

import json
import time
import zipfile
from types import SimpleNamespace
from uuid import uuid4

import pytest
from sqlalchemy import func, select

from fewmark import InputError, ModelError
from fewmark_shared.tables import JudgeReply, JudgeRequest
from tests.support.csv_files import read, write
from tests.support.judges import MockJudge, refusal

KEY = "sk-very-secret"


def fair(request):
    is_right = "tilt" in request.text.lower() and "tilt" in request.instructions
    return f"It {'names' if is_right else 'misses'} the tilt.\nMark: {2 * is_right}"


@pytest.fixture
def judge(client):
    with MockJudge(fair) as server:
        server.name = f"judge-{uuid4().hex[:8]}"
        client.judges.add(server.name, "a-model", server.url, api_key=KEY)
        yield server
        if server.name in [each.name for each in client.judges.list()]:
            client.judges.delete(server.name)


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    question = {"question_id": "q", "question": "Why are there seasons?", "max_score": 2}
    texts = [
        f"{cause} {ending}"
        for cause in ("The axis is tilted", "We get nearer to the sun", "Clouds come and go")
        for ending in ("", "in summer", "during the year", "as we orbit", "I think", "each year")
    ]
    answers = [
        {"answer_id": f"id-{i}", "student_id": f"pupil-{i}", "question_id": "q", "answer": text}
        for i, text in enumerate([*texts, texts[0], ""])
    ]
    return SimpleNamespace(
        questions=write(folder / "q.csv", [question | {"reference": "The tilt of the Earth."}]),
        answers=write(folder / "a.csv", answers),
    )


def count(client, table):
    with client.connection.transaction() as session:
        return session.scalar(select(func.count()).select_from(table))


def test_each_reply_is_paid_for_once_and_goes_with_its_exams(client, run, judge, quiz, tmp_path):
    before, out = count(client, JudgeReply), tmp_path / "marks.csv"
    words = (quiz.questions, quiz.answers, "--judge", judge.name, "--out", out)
    told = run("exams", "create", judge.name, *words).stderr
    assert f"127.0.0.1:{judge.server_port}" in told and "up to about 57 requests" in told
    # Each distinct answer that is not blank, and a control for each of the six that get marks.
    assert len(judge.requests) == 18 + 6 and f"{judge.name}: 24." in told
    assert not any(w in json.dumps(r.body) for r in judge.requests for w in ("id-", "pupil-"))

    client.exams.mark(judge.name, [{"answer_id": "id-7", "score": 0}])
    again = client.grade(quiz.questions, quiz.answers, judge=judge.name)
    assert len(judge.requests) == 24 and again.judge.requests == 0
    scores = [outcome.score for outcome in client.jobs.results(again.id)]
    assert scores == [float(row["score"]) for row in read(out)]
    client.exams.delete(judge.name)
    assert count(client, JudgeReply) == before + 24
    client.jobs.delete(again.id)
    assert count(client, JudgeReply) == before and not count(client, JudgeRequest)


def test_none_is_asked_unless_it_is_named(client, judge, quiz):
    client.train(quiz.questions, quiz.answers, name=judge.name, judge=judge.name)
    judge.requests.clear()
    late = [{"question_id": "q", "answer": "It is the tilt of our planet"}]
    for options in ({}, {"base": judge.name}, {"model": judge.name}):
        assert client.grade(quiz.questions, late, **options).judge is None
    assert not judge.requests
    late = [{"question_id": "q", "answer": "Because of the wind"}]
    client.grade(quiz.questions, late, model=judge.name, judge=judge.name)
    assert [request.text for request in judge.requests] == ["Because of the wind"]


def test_a_limit_holds_across_regrades_until_it_is_raised(client, run, judge, quiz):
    options = {"judge": judge.name, "judge_limit": 7}
    job = client.exams.create(judge.name, quiz.questions, quiz.answers, **options)
    assert "limit on requests is reached" in job.judge.problem
    client.exams.mark(judge.name, [{"answer_id": "id-7", "score": 0}])
    assert len(judge.requests) == 7
    assert "limit on requests is reached" in run("exams", "show", judge.name).stdout
    run("exams", "ask-judge", judge.name, "--judge-limit", "100")
    assert len(judge.requests) == 24 and not client.exams.show(judge.name).judge.problem


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(refusal(402, KEY), "quota is spent"), ("Let me think about that.", "do not plainly give")],
)
def test_a_judge_of_no_use_costs_one_message(client, judge, quiz, reply, cause):
    judge.reply = lambda _: reply
    job = client.grade(quiz.questions, quiz.answers, judge=judge.name)
    assert cause in job.judge.problem and job.judge.unanswered == 18
    assert (job.state, job.counts.review) == ("done", 19)


@pytest.mark.parametrize("reply", [refusal(402), "Lovely weather."])
def test_requests_under_way_when_it_stops_asking_are_counted(client, judge, quiz, reply):
    judge.reply = lambda request: time.sleep(int(request.text[-1]) / 30) or reply
    answers = [{"question_id": "q", "answer": f"Because of cloud number {n}"} for n in range(99)]
    job = client.grade(quiz.questions, answers, judge=judge.name)
    assert job.judge.requests == len(judge.requests) < len(answers) == job.judge.unanswered


def test_a_judge_that_keeps_failing_does_not_hold_up_each_new_mark(client, judge, quiz):
    judge.reply = lambda _: refusal(503)
    client.exams.create(judge.name, quiz.questions, quiz.answers, judge=judge.name)
    judge.requests.clear()
    client.exams.mark(judge.name, [{"answer_id": "id-7", "score": 0}])
    regrade = client.jobs.show(client.exams.learnt(judge.name))
    assert not judge.requests and "HTTP status 503" in regrade.judge.problem
    judge.reply = fair
    client.exams.ask_judge(judge.name)
    assert len(judge.requests) == 24


def test_an_exam_tells_of_missing_replies_until_every_question_has_them(client, judge, quiz):
    questions = [row | {"question_id": name} for name in "ab" for row in read(quiz.questions)]
    answers = [
        {"answer_id": f"{name}{i}", "question_id": name, "answer": f"It is cloud {name}{i}"}
        for name in "ab"
        for i in range(2)
    ]
    judge.reply = lambda _: refusal(402)
    client.exams.create(judge.name, questions, answers, judge=judge.name)
    judge.reply = fair
    client.exams.mark(judge.name, [{"answer_id": "a0", "score": 0}])
    assert not client.jobs.show(client.exams.learnt(judge.name)).judge.problem
    assert "quota is spent" in client.exams.show(judge.name).judge.problem
    client.exams.mark(judge.name, [{"answer_id": "b0", "score": 0}])
    client.exams.learnt(judge.name)
    assert not client.exams.show(judge.name).judge.problem


def test_the_key_reaches_its_server_and_nowhere_else(client, run, home, judge, tmp_path):
    assert [answer.mark for answer in client.judges.test(judge.name)] == [0] * 4
    assert {request.authorization for request in judge.requests} == {f"Bearer {KEY}"}
    judge.reply = lambda _: refusal(401, f"Incorrect API key: {KEY}")
    with pytest.raises(ModelError, match="refuses the API key") as raised:
        client.judges.test(judge.name)
    client.backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        saved = b"".join(map(backup.read, backup.namelist())).decode(errors="replace")
    logs = "".join(path.read_text() for path in (home / "logs").iterdir())
    assert judge.url in saved and KEY not in f"{saved}{logs}{raised.value}{client.judges.list()}"
    (file,) = (home / "judge-keys").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    run("judges", "delete", judge.name)
    assert not file.exists()


def test_a_loose_key_gets_points_that_can_be_pasted_back(client, judge):
    judge.reply = lambda _: "2 | the axis is tilted\n1 | summer days are longer"
    loose = {"question_id": "q", "reference": "Tilt, and so longer days in summer", "max_score": 3}
    exact = {"question_id": "sum", "reference": "42", "max_score": 2}
    proposed, untouched = client.check([loose, exact], judge=judge.name)
    assert len(judge.requests) == 1 and len(proposed.points) == 1 and not untouched.proposal
    (confirmed,) = client.check([loose | {"reference": proposed.proposal}])
    assert [(p.max_score, *p.accepted) for p in confirmed.points] == [
        (2, "the axis is tilted"),
        (1, "summer days are longer"),
    ]


@pytest.mark.parametrize(
    "url", ["localhost/v1", "http://me:secret@127.0.0.1/v1", "http://127.0.0.1/v1?key=secret"]
)
def test_a_url_that_is_not_whole_or_holds_a_secret_is_refused(client, url):
    with pytest.raises(InputError, match="URL") as raised:
        client.judges.add("bad", "a-model", url)
    assert "secret" not in str(raised.value)


def test_its_labels_teach_the_classifier_and_are_paid_for_once(client, judge):
    """The labels' names mean nothing, so only the judge can say which is which."""
    topics = {
        "kind A": ("The striker scored", "Our team won the cup", "The referee stopped the match"),
        "kind B": ("Heavy rain is coming", "Snow fell on the hills", "The storm brought cold wind"),
    }
    times = "today", "on Monday", "last night", "this weekend", "again", "in the north", "at noon"
    truth = {f"{t} {when}": name for name, own in topics.items() for t in own for when in times}
    texts, labels = [{"text": text} for text in truth], [{"label": name} for name in topics]
    judge.reply = lambda request: truth[request.text]
    job = client.exams.create(judge.name, texts, labels=labels, judge=judge.name)
    outcomes = list(client.jobs.results(job.id))
    assert {outcome.row.text.text: outcome.label for outcome in outcomes} == truth
    client.exams.mark(judge.name, [{"id": outcomes[0].row.id, "label": outcomes[0].label}])
    asked = [request.text for request in judge.requests]
    assert 0 < len(asked) == len(set(asked))
