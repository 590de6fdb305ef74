import tomllib
from pathlib import Path

import pytest

from fewmark_shared.explanations import explain
from fewmark_worker.checks import chemistry, choice, terms
from fewmark_worker.checks.sentences.questions import asks_for_reasons

KINDS = {"choice": choice, "chemistry": chemistry, "terms": terms}
CASES = [
    pytest.param(module, case, id=f"{name}-{index}")
    for name, module in KINDS.items()
    for index, case in enumerate(
        tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))["case"]
    )
]


@pytest.mark.parametrize(("module", "case"), CASES)
def test_answers_as_pupils_type_them(module, case):
    check = module.read(case["key"], case["question"])
    expected = {
        answer: outcome
        for outcome, answers in case.items()
        if outcome not in ("key", "question")
        for answer in answers
    }
    results = {answer: check.judge(answer) for answer in expected}
    assert {a: "doubt" if r.doubt else f"{r.share:g}" for a, r in results.items()} == expected
    assert all(explain(result.evidence, "zh") for result in results.values())


@pytest.mark.parametrize(
    ("kind", "key", "question"),
    [
        ("choice", "C", "Give the symbol of carbon."),
        ("choice", "b", "Simplify b²/b"),
        ("choice", "DC", "Which kind of current does a cell supply?"),
        ("choice", "ab", "(a) Simplify a × b. (b) Find c."),
        ("choice", "a + b", "Which expression gives the total?"),
        ("choice", "A*", "What is the top grade?"),
        ("choice", "AB", "What is her blood group?"),
        ("choice", "Fe", "Which element is in haemoglobin?"),
        ("choice", "x", "What is 2x - x?"),
        ("choice", "F", "Which letter stands for force in the formula?"),
        ("choice", "NO", "Give the formula of nitrogen monoxide."),
        ("choice", "right", "Which way does it turn?"),
        ("choice", "E", "Pick one. A. red B. blue C. green"),
        ("choice", "不正确，应当费用化", "判断是否正确。"),
        ("choice", "B or C", "Pick one. A. red B. blue C. green"),
        ("choice", "A. Soil warms faster.", "Which graph is the soil's? Why?"),
        *(("chemistry", key, "What does it stand for?") for key in ("CPU", "NO", "IO", "USB")),
        ("chemistry", "B", "Which element is a gas? A iron B neon C zinc"),
        ("chemistry", "CFC", "Which gas harms the ozone layer?"),
        ("chemistry", "P = IV", "Give the formula for power."),
        ("chemistry", "V = 2H", "Make V the subject of the formula."),
        ("chemistry", "12 N", "What is the reaction force?"),
        ("chemistry", "N", "Give the symbol for the unit of force."),
        ("chemistry", "B12", "Which vitamin is it?"),
        ("chemistry", "H1N1", "Which virus was it?"),
        ("chemistry", "O+", "What is her blood group?"),
        ("chemistry", "-2", "Work out 3 - 5."),
        ("chemistry", "No", "Is it a metal?"),
        ("terms", "sqrt(x)", ""),
        ("terms", "12 cm", ""),
        ("terms", "They were caught and shot", ""),
        ("terms", "heat moves from the hot end to the cold end", ""),
        ("terms", "增大；增大", ""),
        ("terms", "wind", "Name three resources."),
    ],
)
def test_a_key_of_another_kind_is_not_claimed(kind, key, question):
    assert KINDS[kind].read(key, question) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("不正确。应确认收入=100×(1-20%)=80（万元）", (False, "不正确")),
        ("(3)项目可行（1分）。理由：净现值大于0。", (True, "可行")),
        ("净现值小于0，所以该项目不可行", (False, "不可行")),
        ("甲公司的会计处理不正确，正确的处理是费用化", (False, "不正确")),
        ("错，应确认80万", (False, "错")),
        ("不对 研究阶段不能资本化", (False, "不对")),
        ("Incorrect. The correct amount is 80.", (False, "Incorrect")),
        ("Reject the project, as its NPV is negative", (False, "Reject")),
        ("The project should not be accepted.", (False, "not be accepted")),
        ("Yes: 3 × 4 = 12", (True, "Yes")),
        ("不应接受该项目", (False, "不应接受")),
        ("判断是否正确", None),
        ("甲方案可行，乙方案不可行", None),
        ("There are no particles", None),
        ("80万元", None),
        ("600 × (1 - 20%) = 480", None),
        ("Solve for (x) and (y)", None),
    ],
)
def test_the_verdict_of_a_sentence(text, expected):
    verdict = choice.verdict_of(text)
    assert (verdict and (verdict.positive, text[slice(*verdict.span)])) == expected


def test_a_doubt_names_what_was_not_read():
    answer = "Ｎｅｕｔｒｏｎ and some quarks"
    result = terms.read("neutron", "Name the particle.").judge(answer)
    assert [answer[slice(*fact.spans[0])] for fact in result.evidence] == [
        answer[:7],
        "some quarks",
    ]
    assert "“some quarks”" in explain(result.evidence, "en")


def test_a_span_points_into_the_answer_as_it_was_typed():
    answer = r"it is $\mathrm{H}_{2}\mathrm{O}_2$."
    (fact,) = chemistry.read("H2O", "Give the formula.").judge(answer).evidence
    assert answer[slice(*fact.spans[0])] == r"H}_{2}\mathrm{O}_2"


def test_a_demand_for_reasons_is_noticed():
    questions = ["判断并说明理由", "True or false? Explain.", "True or false?"]
    assert [asks_for_reasons(question) for question in questions] == [True, True, False]
