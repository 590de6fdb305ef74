import operator
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from fewmark_shared.explanations import explain
from fewmark_shared.records import Point, Question
from fewmark_worker.arithmetic import Rules, markup, negatives, values
from fewmark_worker.arithmetic.read.statements import read

APPLY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
SIGNS = {
    "+": ["+", " + ", "＋", " plus ", "加"],
    "-": ["-", " - ", "−", "－", " minus ", "&minus;", "减去"],
    "*": ["*", "×", " x ", r"\times ", "&times;", "·", " times ", "乘以"],
    "/": ["/", "÷", r" \div ", "&divide;", " divided by ", "除以"],
}
BRACKETS = ["()", "（）", "[]", "【】", (r"\left(", r"\right)")]
FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


@st.composite
def numbers(draw):
    n = draw(st.integers(1, 99_999))
    return draw(
        st.sampled_from(
            [
                (str(n), n),
                (f"{n:,}", n),
                (str(n).translate(FULL_WIDTH), n),
                (f"{n}%", Fraction(n, 100)),
                (f"{n}.5", n + Fraction(1, 2)),
                (f"{n}e2", n * 100),
                (f"{n % 30 + 1}²", (n % 30 + 1) ** 2),
            ]
        )
    )


@st.composite
def sums(draw, depth=2):
    """Working in some notation, and its value."""
    sides = []
    for _ in range(2):
        if depth > 1 and draw(st.booleans()):
            (text, value), (opening, closing) = (
                draw(sums(depth - 1)),
                draw(st.sampled_from(BRACKETS)),
            )
            sides.append((opening + text + closing, value))
        else:
            sides.append(draw(numbers()))
    (left, a), (right, b) = sides
    sign = draw(st.sampled_from("+-*/" if b else "+-*"))
    return left + draw(st.sampled_from(SIGNS[sign])) + right, APPLY[sign](Fraction(a), b)


@given(sums(), st.sampled_from(["=", " = ", "＝", "\n= "]), st.integers(0, 9))
@settings(max_examples=300)
def test_true_equations_verify_and_their_negatives_do_not(working, equals, seed):
    text = f"{working[0]}{equals}{working[1]}"
    assert [step.true for step in read(text).steps] == [True]
    wrong = negatives(text, 3, seed)
    assert wrong
    assert wrong == negatives(text, 3, seed)
    for negative in wrong:
        assert not all(step.true for step in read(negative).steps)


@given(sums())
def test_markup_keeps_the_value(working):
    marked = markup(f"{working[0]}={working[1]}")
    (step,) = read(marked[7:-7]).steps
    assert abs(step.left.face - working[1]) <= abs(working[1]) / 10**6


PIECES = [
    *"0169.,+-*/^=()%√π{}$ \n①万元借贷或不",
    "\\frac",
    "<b>",
    "&amp;",
    "²",
    "x",
    " is ",
    "dr ",
    "cash",
]


@given(*[st.lists(st.sampled_from(PIECES), max_size=25).map("".join)] * 2)
@settings(max_examples=400)
def test_any_text_can_be_a_reference_or_an_answer(reference, answer):
    points = (Point("a", (reference,), 2), Point("b", ("6万元",), 2))
    for found in Rules(Question("q", "", points)).judge(answer):
        assert all(0 <= x <= 1 for x in (*found.findings, found.confidence, found.share))
        assert all(0 <= a <= b <= len(answer) for fact in found.evidence for a, b in fact.spans)
        assert bool(explain(found.evidence, "zh")) == bool(found.evidence)


def test_markup_aligns_the_papers_example():
    forms = ["600*0.01=6", "600*1%=6", "600/100=6", "０.０１×６００＝６"]
    assert {markup(f"利息={form}(万元)。") for form in forms} == {
        "利息=[s_f_t]600*0.01=6[e_f_t]万元。"
    }
    assert markup("1 hour + 30 min = 90 min") == "1 hour + 30 min = 90 min"
    assert markup("So 2 + 3 = 5 in 2021") == "So [s_i_t]3+2=5[e_i_t] in 2021"


def test_values_are_shared_across_notations():
    assert values("3/5 of 120 = 72") == values("120÷5×3=72") > values("120+5×3=72")


def test_there_are_no_negatives_without_a_true_equation():
    assert negatives("6万元", 3, 0) == negatives("2+2=5", 3, 0) == []
