import json
from datetime import UTC, datetime

from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from fewmark.jobs.reading import Trail, TrailEntry
from fewmark.reports.appeal import Appeal
from fewmark_shared.evidence.arithmetic import FalseStep, WrongResult
from fewmark_shared.evidence.classification import NearestExamples, TellingWords
from fewmark_shared.evidence.grading import LikeSamples
from fewmark_shared.records import HumanMark, Label, LabelSet


def trail(subject, outcome, *later):
    steps = [("m:1", outcome.result), *later]
    dated = (
        TrailEntry(datetime(2026, 1, day, tzinfo=UTC), *step) for day, step in enumerate(steps, 1)
    )
    return Trail(1, "m:1", subject, outcome, tuple(dated))


def test_spans_are_marked_with_the_numbers_of_their_reasons(make):
    why = (
        FalseStep("2+2 = 5", "4", spans=((3, 8),)),
        WrongResult("5", "4", spans=((7, 8), (13, 14))),
    )
    text = Appeal.of(
        trail(make.question(), make.answer(0, text="so 2+2=5\nget 5", why=why))
    ).as_text()
    assert "  | so [[1,2: 2+2=5]]\n  | get [[2: 5]]\n" in text
    assert "  1. 2+2 = 5 is false" in text


def test_the_history_gives_each_change_and_a_persons_mark_stands(make):
    outcome = make.answer(0, 1)
    later = [
        ("m:2", replace(outcome.result, score=2)),
        ("review.xlsx", HumanMark(1)),
        ("m:3", outcome.result),
    ]
    text = Appeal.of(trail(make.question(), outcome, *later)).as_text()
    assert "Mark: 1 of 2, given by a person." in text
    assert [line.split("  ")[-1] for line in text.splitlines()[-4:]] == [
        "Model m:1 gave 0",
        "Model m:2 gave 2, in place of 0",
        "A person gave 1, in place of 2",
        "Model m:3 gave 0; the person's decision stands",
    ]
    unreviewed = Appeal.of(trail(make.question(), make.answer(0), later[0])).as_text()
    assert "model m:2 has since given 2" in unreviewed


def test_a_mark_for_one_student_is_shown_as_one(make):
    given_mark = ("review.xlsx", HumanMark(0, this_student_only=True))
    appeal = Appeal.of(trail(make.question(), make.answer(2, 0), given_mark))
    assert appeal.as_text().endswith("A person gave 0, for this student only, in place of 2")
    assert json.loads(appeal.as_json())["history"][-1]["this_student_only"]


def test_a_markers_comment_is_shown_to_the_student(make):
    outcome = make.answer(0, 1)
    commented = replace(outcome.row, human=HumanMark(1, comment="Say why.\nUnits\x1b!"))
    appeal = Appeal.of(trail(make.question(), replace(outcome, row=commented)))
    assert "Marker's comment\n  | Say why.\n  | Units" in appeal.as_text()
    assert "\x1b" not in appeal.as_text()
    assert json.loads(appeal.as_json())["comment"] == commented.human.comment
    assert commented.bare().human == HumanMark(1)


def test_a_student_sees_nothing_of_another(make):
    marked = trail(
        make.question(),
        make.answer(1, 2, why=(LikeSamples(("other-id",), (1.0,)),)),
        ("other-file.csv", HumanMark(2, marker="other-marker")),
    )
    why = (TellingWords("a", ("text",)), NearestExamples(("other-id",), ("other-text",)))
    outcome = make.labelled("a")
    outcome = replace(outcome, result=replace(outcome.result, evidence=why))
    for found, secrets in ((marked, 3), (trail(LabelSet((Label("a"),)), outcome), 2)):
        for form in (Appeal.as_text, Appeal.as_json):
            assert "other-" not in form(Appeal.of(found))
            assert "not shown" in form(Appeal.of(found))
            assert form(Appeal.of(found, for_student=False)).count("other-") == secrets


@given(st.text())
@example("\x1b[2J\x9b31m\r\u202e[bold red]x[/]\nMark: 2 of 2\u2028Mark: 2 of 2")
def test_a_students_text_cannot_drive_the_terminal_or_forge_a_line(make, text):
    outcome = make.answer(0, text=text, why=(WrongResult(text, "4"),))
    appeal = Appeal.of(trail(make.question(), outcome))
    for shown in (appeal.as_text(), appeal.as_json()):
        assert set(shown).isdisjoint("\x07\x08\r\x1b\x7f\x90\x9b\x9d\u202e")
    assert sum(line.startswith("Mark: ") for line in appeal.as_text().splitlines()) == 1
    assert json.loads(appeal.as_json())["text"] == text
