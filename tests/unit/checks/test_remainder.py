import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewmark_worker.checks.remainder import read


def outcome(result):
    return "?" if result.doubt else "+" if result.share == 1 else "-"


@pytest.mark.parametrize("key", ["7 r 2", "7余2", "37 ÷ 5 = 7……2"])
@pytest.mark.parametrize(
    ("expected", "answers"),
    [
        ("+", ["7r2", "7 R 2", "7 rem. 2", "7 remainder 2.", "7 with a remainder of 2"]),
        ("+", ["7余2", "7餘2", "商7，余数2。", "７……２", "37÷5=7...2"]),
        ("-", ["7 r 3", "2 r 7", "6余7", "37 ÷ 5 = 6 r 7"]),
        ("?", ["", "7", "7.4", "7 2/5", "7 r 2 or 7 r 3", "38 ÷ 5 = 7 r 2"]),
    ],
)
def test_remainders_as_pupils_type_them(key, expected, answers):
    check = read(key, "Work out 37 ÷ 5.")
    assert {a: outcome(check.judge(a)) for a in answers} == dict.fromkeys(answers, expected)


@pytest.mark.parametrize("key", ["7", "7.2", "r = 2", "7r + 2", "38 ÷ 5 = 7 r 2", "余2"])
def test_a_key_of_another_kind_is_left_alone(key):
    assert read(key, "Work it out.") is None


@given(st.integers(0, 9999), st.integers(1, 99))
def test_only_the_true_remainder_is_right(dividend, divisor):
    quotient, rest = divmod(dividend, divisor)
    check = read(f"{dividend} ÷ {divisor} = {quotient} r {rest}", "")
    assert outcome(check.judge(f"{quotient}余{rest}")) == "+"
    assert outcome(check.judge(f"{quotient}余{rest + 1}")) == "-"
