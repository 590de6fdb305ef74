import pytest

from fewmark_worker.keys.labels import numbers_in, pieces, printed_labels


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("(1) 12 (2) 30 (3) 7", "(1) (2) (3)"),
        ("（1）12；（2）30", "(1) (2)"),
        ("①氧气 ②氢气", "(1) (2)"),
        ("⑴12 ⑵30", "(1) (2)"),
        ("（一）12 （二）30", "(1) (2)"),
        ("第一问：12 第二问：30", "(1) (2)"),
        ("第一問：12 第二問：30", "(1) (2)"),
        ("一、12 二、30", "(1) (2)"),
        ("1. iron\n2. zinc", "(1) (2)"),
        ("(a) 12 (b) 30", "(a) (b)"),
        ("a) 12 b) 30", "(a) (b)"),
        ("Part A: 12 Part B: 30", "(a) (b)"),
        ("(i) 12 (ii) 30 (iii) 7", "(i) (ii) (iii)"),
        ("（Ⅰ）12（Ⅱ）30", "(i) (ii)"),
        ("(a) (i) 4 (ii) 9 (iii) 5 (b) 30", "(a) (b)"),
        ("(1) 12 (2) 由(1)知，30", "(1) (2)"),
    ],
)
def test_the_outermost_run_of_labels_is_found(text, names):
    assert [label.name for label in printed_labels(text)] == names.split()


@pytest.mark.parametrize(
    "text",
    [
        *("", "(1) 12", "(2) 12 (3) 30", "(1) 12 (b) 30", "1.5 2.5", "f(1) = 3, f(2) = 8"),
        *("5 × (1) + 4 × (2)", "(x + 1) (x + 2)", "P(a) and P(b)", "由(1)得，由(2)得"),
    ],
)
def test_what_only_looks_like_labels_is_left_alone(text):
    assert printed_labels(text) == []


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("(2)", (("digit", 2),)),
        ("(a)(ii)", (("letter", 1), ("roman", 2))),
        ("(3) point 1", (("digit", 3),)),
        *((name, ()) for name in ("", "method", "step (2)", "(method)")),
    ],
)
def test_a_points_name_says_which_part_it_lies_in(name, numbers):
    assert numbers_in(name) == numbers


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("(a) 12 (b) 30 (c) 7", {1: "12", 2: "30", 3: "7"}),
        ("1) 12 2) 30 3) 7", {1: "12", 2: "30", 3: "7"}),
        ("①12②30③7", {1: "12", 2: "30", 3: "7"}),
        ("(c) 7 (a) 12", {1: "12", 3: "7"}),
        ("(b) 30", {2: "30"}),
        ("12 (b) 30", {1: "12", 2: "30"}),
        ("(a) (b) 30", {1: "", 2: "30"}),
        ("解：（1）12\n（2）30", {1: "12", 2: "30"}),
        ("1.137.24 2.可行", {1: "137.24", 2: "可行"}),
        ("(a) 12 (b) 30 (d) 7", {1: "12", 2: "30 (d) 7"}),
    ],
)
def test_an_answer_is_cut_at_its_own_labels(answer, expected):
    spans = pieces(answer, "letter", 3)
    assert {number: answer[a:b].strip() for number, (a, b) in spans.items()} == expected


@pytest.mark.parametrize("answer", ["", "12, 30, 7", "1.5 2.5", "2.5", "f(2) = 8", "48 (a) 12"])
def test_an_answer_without_labels_is_not_cut(answer):
    assert pieces(answer, "letter", 3) is None
