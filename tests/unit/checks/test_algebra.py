from pathlib import Path

import pytest

from fewmark_shared.evidence.algebra import AlgebraAmbiguous, AlgebraNotRead, FalseLine
from fewmark_shared.evidence.arithmetic import NoResult, WorkingTooLarge, WrongForm
from fewmark_shared.explanations import explain
from fewmark_worker.checks.algebra import read, read_number


def listed_answers():
    question = key = ""
    for line in (Path(__file__).parent / "algebra_answers.txt").read_text("utf-8").splitlines():
        mark, text = line[:1], line[2:].replace("⏎", "\n")
        if mark == "Q":
            question = text
        elif mark == "K":
            key = text
        elif mark in ("+", "-", "?"):
            yield question, key, text, mark


def outcome(result):
    return "?" if result.doubt else "+" if result.share == 1 else "-"


def fact(result, kind):
    [found] = [each for each in result.evidence if isinstance(each, kind)]
    return found


@pytest.mark.parametrize(("question", "key", "answer", "expected"), list(listed_answers()))
def test_answers_as_pupils_type_them(question, key, answer, expected):
    result = read(key, question).judge(answer)
    assert outcome(result) == expected, explain(result.evidence, "en")


@pytest.mark.parametrize(
    "key",
    [
        *("photosynthesis", "cost", "x-ray", "N/A", "B", "(b)", "A, C", "(i), (iii)", "对"),
        *("CO2", "H₂O", "2Mg + O2 → 2MgO", "Fe + S = FeS", "C=O", "1s²2s²2p⁶", "Fe^{3+}", "2+"),
        *("O(n log n)", "3D", "B12", "4G", "0x1F", "1010 1100", "i++", "x = x + 1", "AaBb"),
        *("15:25", "3pm", "12/03/2021", "1939-1945", "192.168.0.1", "9:3:3:1"),
        *("5 m/s", "12 N", "5m", "v = 5 m/s", "I = 0.25A", "2 × 3 = 6 MWh", "3 secs", "pH = 7"),
        *("5", "x = 5", "3/4", "1,500", "0,5", "25 000", "2^5", "3e8", "5%", "9.8 ± 0.2"),
        *(
            "Rotation 90° about (0,0)",
            "x = 3 because the angles are equal",
            "2x = 8, x = 4, x = 5 = 6",
        ),
    ],
)
def test_a_key_of_another_kind_is_left_alone(key):
    assert read(key, "What is it?") is None


@pytest.mark.parametrize(
    ("key", "question", "kind", "demands"),
    [
        ("3(2x + 3)", "Factorise 6x + 9", "expression", ("factorised",)),
        ("x = 1 or x = 2", "Solve by factorising", "solutions", ()),
        ("(1, 5)", "求定义域。", "interval", ()),
        ("(1, 5)", "求顶点坐标。", "coordinates", ()),
        ("2, 8, 1", "Give the electronic structure of sodium", "list", ()),
        ("0.0032", "Write 3.2 × 10⁻³ as an ordinary number", "number", ("ordinary number",)),
    ],
)
def test_how_a_key_is_understood(key, question, kind, demands):
    check = read(key, question)
    assert (check.kind, check.demands) == (kind, demands)


def test_a_key_may_hold_working():
    check = read("(x - 3)(x + 2) = 0\nx = 3 or x = -2", "Solve x² - x - 6 = 0")
    assert check.accepts == ("x = 3 or x = -2",)


@pytest.mark.parametrize(
    ("key", "answer", "expected"),
    [
        ("-1", "exp(i*pi)", "?"),
        ("x = 5", "5 = x", "+"),
        ("x = 5", "3x + 5 = 20\n3x = 15\nx = 5", "+"),
        ("5", "2x = 10, x = 5", "+"),
        ("x = 5", "x < 5", "-"),
        ("x = 5", "3x = 25\nx = 25/3", "-"),
        ("5", "5x", "-"),
        ("5", "5√2", "-"),
        ("x = 5", "3x = 25\nx = 5", "?"),
        ("x = 5", "3x = 15", "?"),
        ("5", "5!", "?"),
        ("0.125", "1/8 = 0.124", "?"),
        ("77", "24 + 28 + 25 = 71", "?"),
        ("5", "5m", "?"),
        ("5", "5 or 6", "?"),
        ("5", "1/2 of 10", "?"),
        ("3", "log_2(8)", "?"),
        ("-585", "(585)", "?"),
        ("0.0031", "3.1 x 10-3", "?"),
    ],
)
def test_a_plain_number_with_an_answer_in_algebra(key, answer, expected):
    assert outcome(read_number(key, "Work it out.").judge(answer)) == expected


@pytest.mark.parametrize(("key", "question"), [("2x", ""), ("5 cm", ""), ("3.14", "to 2 d.p.")])
def test_read_number_takes_only_a_plain_number_with_no_demand_for_digits(key, question):
    assert read_number(key, question) is None


def test_the_first_false_line_is_named_where_it_stands():
    answer = "解：ｘ²－５ｘ＋６＝０\n(x+2)(x+3)=0\nx+2=0\nx=-2 或 x=-3"
    line = fact(read("x=2或x=3", "解方程").judge(answer), FalseLine)
    assert line.line == answer[slice(*line.spans[0])] == "(x+2)(x+3)=0"


def test_each_doubt_says_what_it_is():
    check = read("x/2 + 1", "Simplify")
    assert fact(check.judge("probably x/2+1"), AlgebraNotRead).texts == ("probably",)
    assert fact(check.judge("1/2x+1"), AlgebraAmbiguous).result == "1/2x+1"
    assert fact(check.judge("the answer is"), NoResult).expected == "x/2 + 1"
    assert fact(check.judge("x/4+x/4+1"), WrongForm).result == "x/4+x/4+1"


@pytest.mark.parametrize(
    "answer", ["(" * 99 + "x" + ")" * 99, "x^" * 99 + "x", "√" * 99 + "x", "x+" * 999, "9" * 200]
)
def test_an_answer_past_the_size_limits_goes_to_a_person(answer):
    result = read("x + 1", "").judge(answer)
    assert result.doubt and result.evidence == (WorkingTooLarge(),)


@pytest.mark.parametrize("answer", ["9^9^9^9", "99999999!", "(x+1)^99999999", "1/0", "1e999^99"])
def test_a_value_that_cannot_be_computed_goes_to_a_person(answer):
    assert read("x + 1", "").judge(answer).doubt
