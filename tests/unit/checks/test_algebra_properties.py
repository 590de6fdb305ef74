"""SymPy is the oracle here: it shares no code with the check."""

import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fewmark_shared.explanations import explain
from fewmark_worker.checks.algebra import read, read_number

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)
x, y = sympy.symbols("x y")
small = st.integers(-9, 9).filter(bool)
linear = st.builds(lambda a, b, unknown: a * unknown + b, small, small, st.sampled_from([x, y]))
products = st.lists(linear, min_size=2, max_size=3).map(lambda parts: sympy.Mul(*parts))
printers = st.sampled_from([sympy.sstr, sympy.latex, lambda e: sympy.sstr(e).replace("**", "^")])

PIECES = [
    *"xyne012359.,;:+-*/^=<>≤≠()[]{}|!_ \n²√π±∞∪∈°½或",
    *(" or ", " and ", " so ", " is ", "sin", "log", "10", "99", "1e999", "cm", "的3次方", "x1="),
    *(r"\frac", r"\sqrt", r"\{", r"\}", r"\begin{pmatrix}", r"\end{pmatrix}", "\\\\", "&"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=20)
CHECKS = [
    read(key, "Simplify, factorise and solve.")
    for key in ("2(x+1)", "x=1 or x=2", "x=1, y=2", "1<x≤5", "(1,2)", "y=2x+1", "2√3", "x:2y")
]


def is_right(result):
    return result.share == 1 and not result.doubt


def is_wrong(result):
    return result.share == 0 and not result.doubt


@seeded
@given(products, linear, printers)
def test_a_product_equals_its_expansion_and_no_other(product, slip, write):
    check = read(write(sympy.expand(product)), "Give it in x and y, in any equivalent form.")
    assert is_right(check.judge(write(product)))
    assert is_wrong(check.judge(write(sympy.expand(product + slip))))


@seeded
@given(products, printers)
def test_only_the_demanded_form_is_right(product, write):
    factorised, expanded = write(sympy.factor(product)), write(sympy.expand(product))
    assert is_wrong(read(factorised, "Factorise fully.").judge(expanded))
    assert is_wrong(read(expanded, "Expand and simplify.").judge(factorised))
    assert is_right(read(factorised, "Factorise fully.").judge(sympy.latex(sympy.factor(product))))


@seeded
@given(small, small, small, st.sampled_from(["<", "<=", ">", ">="]))
def test_a_quadratic_inequality_is_its_solution(scale, low, high, sign):
    assume(low < high)
    quadratic = sympy.expand(scale * (x - low) * (x - high))
    solution = sympy.solveset(sympy.Rel(quadratic, 0, sign), x, sympy.S.Reals)
    check = read(sympy.latex(solution), "Give the solution set in any equivalent form.")
    assert is_right(check.judge(f"{quadratic} {sign} 0"))
    assert is_wrong(check.judge(f"{quadratic + 1} {sign} 0"))


@seeded
@given(st.lists(small, min_size=2, max_size=3, unique=True), st.randoms(use_true_random=False))
def test_roots_are_right_in_any_order_and_only_all_together(roots, random):
    check = read(" or ".join(f"x = {root}" for root in roots), "Solve.")
    random.shuffle(roots)
    assert is_right(check.judge(", ".join(map(str, roots))))
    assert not is_right(check.judge(", ".join(map(str, roots[1:]))))
    assert not is_right(check.judge(", ".join(map(str, [*roots, 11]))))


@settings(seeded, max_examples=400)
@given(texts, texts)
def test_any_text_gets_a_result_that_can_be_explained(key, answer):
    for check in filter(None, [*CHECKS, read(key, answer), read_number(key, "")]):
        result = check.judge(answer)
        assert explain(result.evidence, "zh")
        spans = [span for fact in result.evidence for span in fact.spans]
        assert all(0 <= start < end <= len(answer) for start, end in spans)
