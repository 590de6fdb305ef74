"""Blind checks, what the summary says of them, and marking as well as a second marker."""

from itertools import product

import pytest

from fewmark import InputError
from fewmark.jobs.audit import upper_bound

KEY = [{"question_id": q, "reference": "Metal conducts heat well.", "max_score": 1} for q in "pq"]
CLAIMS = {
    "metal conducts the heat": 1,
    "metal is a good conductor of heat": 1,
    "heat is conducted by the metal": 1,
    "it is shiny": 0,
    "the kitchen is warm": 0,
    "your hand is cold": 0,
}
OPENINGS = ["", "Because ", "I think ", "It is because ", "The reason is that "]
ENDINGS = ["", " here", " you see", " of course", " today"]
TRUTH = {
    f"{question}{number}": (question, opening + claim + ending, CLAIMS[claim])
    for question in "pq"
    for number, (claim, opening, ending) in enumerate(product(CLAIMS, OPENINGS, ENDINGS))
}
ANSWERS = [{"answer_id": i, "question_id": q, "answer": text} for i, (q, text, _) in TRUTH.items()]


def true_marks(ids):
    return [{"answer_id": row_id, "score": TRUTH[row_id][2]} for row_id in ids]


def test_checks_come_among_the_reviews_and_bound_the_error(run, client):
    client.exams.create("checked", KEY, ANSWERS)
    checks = set()
    while rows := client.exams.next("checked", 10):
        automatic = {o.row.id for o in client.exams.results("checked") if o.status == "auto"}
        if blind := automatic.intersection(row.id for row in rows):
            due = client.exams.show("checked").trust
            assert due.due >= len(blind) and due.bound is None and "not measured" in str(due)
        checks |= blind
        client.exams.mark("checked", true_marks(row.id for row in rows))
    found = client.exams.show("checked")
    trust, counts = found.trust, found.counts
    assert counts.review == trust.due == trust.wrong == 0 and counts.auto > counts.human
    assert len(checks) > 0 and 5 < trust.checked < 30 and 0 < trust.expected_error <= 0.05
    assert trust.bound == upper_bound(trust.checked + counts.auto, trust.checked, 0)
    assert f"at most {trust.bound:.1%}" in run("exams", "show", "checked").stdout

    marked = [o.row.id for o in client.exams.results("checked") if o.status == "human"]
    slip = [row | {"score": 1 - row["score"]} for row in true_marks([min(checks)])]
    client.exams.mark("checked", slip, lead=True)
    after = client.exams.show("checked").trust
    assert min(checks) in marked and after.wrong == 1


def test_a_lead_is_told_what_a_second_markers_standard_would_save(run, client):
    rows = [row for row in ANSWERS if row["question_id"] == "p"]
    client.exams.create("standard", KEY[:1], rows, max_error=0.001)
    twice = true_marks(row["answer_id"] for row in rows[::4])
    client.exams.mark("standard", twice, marker="Ann")
    assert client.exams.show("standard").second_marker is None
    others = [
        row | {"score": 1 - row["score"]} if n % 10 == 9 else row for n, row in enumerate(twice)
    ]
    client.exams.mark("standard", others, marker="Bo")
    before = client.exams.show("standard")
    offer = before.second_marker
    assert offer.max_error == round(3 / len(twice), 2)
    assert f"exams max-error standard {offer.max_error}" in run("exams", "show", "standard").stdout
    with pytest.raises(InputError, match="share from 0"):
        client.exams.max_error("standard", 1.5)
    run("exams", "max-error", "standard", offer.max_error)
    after = client.exams.show("standard")
    assert before.counts.review - after.counts.review == pytest.approx(offer.rows, rel=0.1)
    assert offer.rows > 50 and after.second_marker is None


def test_a_marked_text_is_not_asked_for_again_and_few_checks_give_no_bound(client):
    copies = [
        {"answer_id": f"{n}-{claim}", "question_id": "p", "answer": claim}
        for n in range(30)
        for claim in CLAIMS
    ]
    client.exams.create("copies", KEY[:1], copies)
    asked = []
    while rows := client.exams.next("copies", 10):
        asked += [row.text.text for row in rows]
        client.exams.mark(
            "copies", [{"answer_id": r.id, "score": CLAIMS[r.text.text]} for r in rows]
        )
    trust = client.exams.show("copies").trust
    assert sorted(asked) == sorted(CLAIMS)
    assert (trust.due, trust.bound) == (0, None) and trust.checked <= len(CLAIMS)
