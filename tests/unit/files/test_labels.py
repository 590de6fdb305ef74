"""The empty label and several labels, on their way out to a file and back."""

import pytest

from fewmark import InputError, files
from fewmark.results import Results, RowOutcome
from fewmark_shared.records import HumanLabel, Label, Labelling, LabelSet, Row, Text
from tests.support.csv_files import read, write

NAMES = [{"label": name} for name in ("pin", "card", "lost")]
ONE = LabelSet(tuple(Label(row["label"]) for row in NAMES))
SEVERAL = LabelSet(ONE.labels, multi_label=True)


def humans(source, labels):
    return [row.human and row.human.label for row in files.read_rows(source, [labels], {}).rows]


def texts(*cells):
    return [{"text": f"text {n}", "label": cell} for n, cell in enumerate(cells)]


def test_labels_are_read_in_any_order_case_and_spacing():
    given = texts("PIN | card|pin", "lost｜card", "(None)", "（无）", "")
    assert humans(given, SEVERAL) == ["card|pin", "card|lost", "", "", None]


def test_none_is_read_as_the_app_words_it_unless_a_label_has_that_name():
    assert humans(texts("None of these", "都不是"), ONE) == ["", ""]
    listed = LabelSet((*ONE.labels, Label("None of these")))
    assert humans(texts("none of these"), listed) == ["None of these"]


@pytest.mark.parametrize(
    ("names", "expected"), [("a b Other", "Other"), ("a b c", ""), ("a other", "")]
)
def test_a_persons_none_is_the_label_that_the_machine_gives_such_texts(names, expected):
    labels = LabelSet(tuple(map(Label, names.split())))
    assert labels.validated(HumanLabel("")).label == expected


@pytest.mark.parametrize(
    ("cell", "labels", "cause", "remedy"),
    [
        ("pin|card", ONE, "holds several labels", "multi_label"),
        ("pin|cash", SEVERAL, "'cash' is not in the labels file", ""),
        ("pin|(none)", SEVERAL, r"or be \(none\) alone", ""),
        ("|", SEVERAL, "must name labels", ""),
    ],
)
def test_a_cell_that_is_no_answer_is_refused(cell, labels, cause, remedy):
    with pytest.raises(InputError, match=f"column 'label': .*{cause}") as refusal:
        humans(texts(cell), labels)
    assert refusal.value.remedy == remedy


def test_a_name_may_hold_the_separator_only_where_a_text_has_one_label():
    listed = [*NAMES, {"label": "in|out"}]
    assert humans(texts("in|out"), files.read_labels(listed)) == ["in|out"]
    with pytest.raises(InputError, match="parts a text's labels"):
        files.read_labels(listed, multi_label=True)


@pytest.fixture
def written(tmp_path):
    """The machine finds no label for the first row, and a person none for the second."""

    def outcome(n, machine, human):
        row = Row(str(n), "", Text(f"text {n}"), None if human is None else HumanLabel(human))
        return RowOutcome(
            row, Labelling(machine, 0.9, False, ()), "en", None, int(human is not None)
        )

    outcomes = [outcome(0, "", None), outcome(1, "pin", ""), outcome(2, "card|pin", None)]
    path = tmp_path / "out.csv"
    files.write_results(path, Results(1, "v:1", {"": SEVERAL}, (), lambda: iter(outcomes)))
    return path


def test_an_untouched_file_gives_back_only_the_persons_empty_label(written):
    rows = read(written)
    assert [row["label"] for row in rows] == ["", "", "card|pin"]
    assert (rows[0]["machine_label"], rows[1]["human_label"]) == ("(none)", "(none)")
    assert humans(written, SEVERAL) == [None, "", None]


@pytest.mark.parametrize(
    ("row", "column", "cell", "expected"),
    [
        (0, "label", "lost", "lost"),
        (0, "human_label", "(none)", ""),
        (1, "label", "lost|pin", "lost|pin"),
        (1, "human_label", "", None),
        (2, "label", "(none)", ""),
        (2, "label", "pin|card", None),
    ],
)
def test_an_edit_is_told_from_what_was_written(written, row, column, cell, expected):
    rows = read(written)
    rows[row][column] = cell
    assert humans(write(written, rows), SEVERAL)[row] == expected
