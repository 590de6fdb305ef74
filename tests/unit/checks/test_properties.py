"""What must hold of any key and any answer."""

import string

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from fewmark_shared.evidence import AnyEvidence
from fewmark_shared.explanations import explain
from fewmark_worker.checks import chemistry, choice, terms
from fewmark_worker.checks.sentences.vocabulary import load_table

OPTIONS = "Which apply? A. iron B. neon C. zinc D. tin E. gold"
CHECKS = [
    choice.read("B", OPTIONS),
    choice.read("ACD", OPTIONS),
    choice.read("①③", "选序号"),
    choice.read("False", "True or false?"),
    terms.read("neutron", "Name the particle with no charge."),
    terms.read("Any two from: wind, solar, 风能", "Name two renewable resources."),
    chemistry.read("SO4^2-", "Give the formula."),
    chemistry.read("Na+, Cl-", "Which ions?"),
    chemistry.read("2H2 + O2 = 2H2O", ""),
    chemistry.read("2+", "What is the charge on the ion?"),
]
PIECES = [
    *"ABCDabx012()[]{}^_+-=/,.;:?$ \n·→⇌↑₂²⁺①×不是或对错選",
    *[
        "H2",
        "O2",
        "H2O",
        "Na",
        "Cl",
        "SO4",
        "e-",
        "(aq)",
        "->",
        "点燃",
        "\\mathrm",
        "\\xrightarrow",
    ],
    *[" not ", " or ", " and ", " because ", "true", "false", "neutron", "wind", "coal", "iron"],
    *["any two from", "任答两点", "A. ", " B. ", "İ", "ﬁ", "\ud800", "\x00"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=30)

REACTIONS = [
    ([(2, "Al"), (3, "Cl2")], [(2, "AlCl3")]),
    ([(1, "Ca(OH)2"), (2, "HNO3")], [(1, "Ca(NO3)2"), (2, "H2O")]),
    ([(2, "Fe^3+"), (2, "I^-")], [(2, "Fe^2+"), (1, "I2")]),
    ([(1, "NH4^+"), (1, "OH^-")], [(1, "NH3"), (1, "H2O")]),
    ([(1, "CO3^2-"), (2, "H^+")], [(1, "CO2"), (1, "H2O")]),
    ([(1, "MnO4^-"), (8, "H^+"), (5, "e^-")], [(1, "Mn^2+"), (4, "H2O")]),
    ([(1, "Cu^2+"), (4, "NH3")], [(1, "[Cu(NH3)4]^2+")]),
]


def assert_sound(result, answer):
    assert 0 <= result.share <= 1
    assert explain(result.evidence, "en")
    assert all(0 <= a < b <= len(answer) for fact in result.evidence for a, b in fact.spans)
    if "\ud800" not in answer:
        stored = msgspec.json.encode(result.evidence)
        assert msgspec.json.decode(stored, type=tuple[AnyEvidence, ...]) == result.evidence


@given(texts)
@settings(max_examples=400)
def test_any_answer_is_judged_with_evidence_that_points_into_it(answer):
    for check in CHECKS:
        assert_sound(check.judge(answer), answer)
    choice.verdict_of(answer)


@given(texts, texts | st.sampled_from([OPTIONS, "Give the formula of the ion.", "True or false?"]))
@settings(max_examples=400)
def test_any_key_is_refused_or_can_judge(key, question):
    for module in (choice, chemistry, terms):
        if check := module.read(key, question):
            assert all(check.accepts)
            assert check.judge("").doubt


@given(st.text("qzvkw", min_size=3, max_size=8), st.booleans())
def test_an_unknown_word_beside_the_key_leaves_a_doubt(word, before):
    keys = {0: "B", 1: "ACD", 4: "neutron", 5: "wind, solar", 6: "SO4^2-", 8: "2H2 + O2 = 2H2O"}
    for index, key in keys.items():
        assert CHECKS[index].judge(f"{word} {key}" if before else f"{key} {word}").doubt


@given(
    st.sets(st.sampled_from("ABCDE"), min_size=1),
    st.lists(st.sampled_from("ABCDE"), min_size=1, unique=True),
    st.sampled_from(["", " ", ",", "、", " and "]),
    st.sampled_from([str.upper, str.lower]),
)
def test_only_the_keys_letters_earn_the_marks(key, letters, separator, case):
    result = choice.read("".join(sorted(key)), OPTIONS).judge(case(separator.join(letters)))
    assert (result.share == 1 and not result.doubt) == (set(letters) == key)
    assert result.doubt or not set(letters) < key


def write(sides, arrow=" -> ", plus=" + ", caret="^"):
    return arrow.join(
        plus.join(f"{n if n > 1 else ''}{formula.replace('^', caret)}" for n, formula in side)
        for side in sides
    )


@given(st.data(), st.sampled_from(REACTIONS))
@settings(max_examples=300)
def test_an_equation_is_right_however_typed_and_wrong_once_unbalanced(data, reaction):
    check = chemistry.read(write(reaction), "Write the equation.")
    sides = [list(data.draw(st.permutations(side))) for side in reaction]
    style = [
        data.draw(st.sampled_from(options))
        for options in (["=", " → ", "-->", " -> ", "=="], ["+", " + "], ["^", ""])
    ]
    assert check.judge(write(sides, *style))[:3:2] == (1, False)
    side = data.draw(st.sampled_from(sides))
    side[0] = (side[0][0] + data.draw(st.integers(1, 3)), side[0][1])
    assert check.judge(write(sides, *style))[:3:2] == (0, False)


FAMILIES = [
    [member.replace("=", "~").split("~")[0].strip() for member in family.split(",")]
    for family in load_table("fewmark_worker.checks.terms", "families.toml")["families"]
]


def test_no_term_of_a_family_is_taken_for_another():
    for family in FAMILIES:
        for key, other in zip(family, family[1:] + family[:1], strict=True):
            if key != other:
                check = terms.read(key, "")
                assert (key, check.judge(key)[:3:2]) == (key, (1, False))
                assert (key, check.judge(other).share) == (key, 0)


@given(st.sampled_from([f for f in FAMILIES if len(f) > 1 and f[0].isascii()]), st.data())
@settings(max_examples=200)
def test_a_misspelling_of_one_term_never_earns_the_mark_for_another(family, data):
    key, other = data.draw(st.permutations(family))[:2]
    place = data.draw(st.integers(0, len(other) - 1))
    typed = other[:place] + data.draw(st.sampled_from(string.ascii_lowercase)) + other[place + 1 :]
    result = terms.read(key, "").judge(typed)
    assert typed == key or result.doubt or result.share == 0
