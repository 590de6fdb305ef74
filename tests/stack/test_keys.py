"""What the commands say about keys."""

import json
import re

from tests.support.csv_files import write

PARTS = {
    "question_id": "parts",
    "question": "(a) What is 6 × 7? (b) What is 9 + 4?",
    "reference": "(a) 42 (b) 13",
    "max_score": 2,
}


def test_check_shows_each_part_and_refuses_a_bad_file(run, tmp_path):
    questions = write(tmp_path / "questions.csv", [PARTS])
    shown = run("check", questions).stdout
    assert "(b): amount [1]\n    Accepts: 13" in shown
    assert "shared evenly" in shown
    [key] = json.loads(run("check", questions, "--json").stdout)
    assert [point["results"] for point in key["points"]] == [["42"], ["13"]]
    write(questions, [PARTS | {"max_score": "two"}])
    assert "max_score" in run("check", questions, fails=True).stderr


def test_check_tries_the_keys_on_answers_in_a_guessed_or_named_encoding(run, tmp_path):
    prose = {"question_id": "why", "question": "", "reference": "光被空氣散射", "max_score": 1}
    questions = write(tmp_path / "questions.csv", [PARTS, prose])
    texts = ["(a) 42 (b) 14"] * 2 + ["(a) 42 (b) 13", ""]
    answers = tmp_path / "answers.csv"
    rows = "".join(f"s{i},{text},藍光的波長比較短,x\n" for i, text in enumerate(texts))
    answers.write_text(f"name,parts,why,extra\n{rows}", "big5")
    done = run("check", questions, answers)
    assert "big5, which is a guess. From line 2:\n    s0,(a) 42 (b) 14,藍光的波長" in done.stderr
    assert "the questions file lacks them: 'extra'" in done.stderr
    assert "full marks 1 | fewer marks 2 | blank 1\n    2 × “(a) 42 (b) 14”" in done.stdout
    named = run("check", questions, answers, "--encoding", "cp950", "--json")
    assert "guess" not in named.stderr
    key = json.loads(named.stdout)[1]
    assert key["points"][0]["accepted"] == ["光被空氣散射"]
    assert (key["trial"]["undecided"], key["trial"]["commonest"][0]["count"]) == (4, 4)


def test_grade_prints_the_doubts_about_its_keys(run, tmp_path):
    plain = PARTS | {"question_id": "plain", "question": "What is 6 × 7?", "reference": "42"}
    odd = plain | {"question_id": "odd", "reference": "42 ⊕"}
    questions = write(tmp_path / "questions.csv", [PARTS, plain, odd])
    given = {"parts": "(a) 42 (b) 14", "plain": "42", "odd": "42"}
    answers = write(
        tmp_path / "answers.csv", [{"question_id": q, "answer": a} for q, a in given.items()]
    )
    summary = run("grade", questions, answers, "--out", tmp_path / "marks.csv").stdout
    doubts = dict(re.findall(r"^(parts|plain|odd) +(.*)", summary, re.MULTILINE))
    assert list(doubts) == ["parts", "odd"]
    assert "shared evenly" in doubts["parts"]
    assert "“⊕” was not understood" in doubts["odd"]


def test_a_suspected_key_is_named_until_a_person_confirms_it(client):
    questions = [PARTS | {"question": "What is 6 × 8?", "reference": "42"}]
    answers = [{"question_id": "parts", "answer": "48", "score": ""} for _ in range(6)]
    job = client.grade(questions, answers)
    assert job.counts.review == 6
    assert ["key may be wrong" in doubt.explanation for doubt in job.key_doubts] == [True]
    answers[0]["score"] = 0
    job = client.grade(questions, answers)
    assert (job.counts.review, job.key_doubts) == (0, ())
