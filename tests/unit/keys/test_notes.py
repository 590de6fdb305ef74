import pytest

from fewmark_shared.records import Tolerance
from fewmark_worker.keys.notes import Notes, read_notes


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("3/8 oe", Notes(("3/8",))),
        ("36 cao", Notes(("36",))),
        ("3/8 (or equivalent)", Notes(("3/8",))),
        ("kidney (accept nephron)", Notes(("kidney", "nephron"))),
        ("kidney; allow nephron or renal tubule", Notes(("kidney", "nephron", "renal tubule"))),
        ("kidney\nOR nephron", Notes(("kidney", "nephron"))),
        ("kidney (do not accept bladder)", Notes(("kidney",), refused=("bladder",))),
        ("kidney (not bladder)", Notes(("kidney",), refused=("bladder",))),
        ("kidney; reject bladder, liver", Notes(("kidney",), refused=("bladder", "liver"))),
        ("kidney (ignore left)", Notes(("kidney",), ignored=("left",))),
        (
            "3/8 (accept 0.375; do not accept 3:8; ignore units)",
            Notes(("3/8", "0.375"), ("3:8",), ("units",)),
        ),
        ("x=2(or 2.0)", Notes(("x=2", "x=2.0"))),
        ("蒸发（或汽化）", Notes(("蒸发", "汽化"))),
        ("蒸发（答汽化也得分）", Notes(("蒸发", "汽化"))),
        ("蒸發（答汽化也給分）", Notes(("蒸發", "汽化"))),
        ("蒸发（写沸腾不得分）", Notes(("蒸发",), refused=("沸腾",))),
    ],
)
def test_notes_to_the_marker_are_read(text, notes):
    assert read_notes(text) == notes


@pytest.mark.parametrize(
    "text",
    [
        *("reject H0", "Accept the project", "Valves allow blood to flow one way", "12 ft"),
        *("1939-1945", "7 to 9", "It is not soluble", "甲和乙都正确"),
    ],
)
def test_an_answer_that_reads_like_a_note_stays_whole(text):
    assert read_notes(text) == Notes((text,))


@pytest.mark.parametrize(
    ("text", "middle", "margin"),
    [
        ("8 (accept 7 to 9)", "8", 1),
        ("4.4 cm (allow 4.2-4.8 cm)", "4.5 cm", 0.3),
        ("any value between 40 and 44", "42", 2),
        ("answer in the range 40 to 44", "42", 2),
        ("40 to 44 inclusive", "42", 2),
        ("在40～44之间均可", "42", 2),
        ("52° (±2°)", "52°", 2),
        ("awrt 3.14", "3.14", 0.004999999),
    ],
)
def test_a_range_is_its_middle_and_a_tolerance(text, middle, margin):
    assert read_notes(text) == Notes((middle,), tolerance=Tolerance(margin))
