import pytest

from fewmark_shared.errors import InputError
from fewmark_shared.options import Options
from fewmark_worker.classification.core.templates import PromptTemplate, written_out
from fewmark_worker.classification.prompting.variants import VARIANTS, templates_for

KNOWLEDGEABLE = PromptTemplate.parse("[x]，[e]是[c]，这是一条[mask]新闻。")


@pytest.mark.parametrize(
    ("facts", "clauses"),
    [
        ([], ""),
        ([("李娜", "运动员")], "李娜是运动员，"),
        ([("李娜", "运动员"), ("武汉", "城市")], "李娜是运动员，武汉是城市，"),
    ],
)
def test_the_entity_clause_stands_once_for_each_entity(facts, clauses):
    prompt = KNOWLEDGEABLE.fill("标题", facts)
    assert written_out(prompt, "体育") == f"标题，{clauses}这是一条[体育]新闻。"


def test_the_text_is_never_repeated_with_the_entity_clause():
    template = PromptTemplate.parse("[x] [e] is a [c], topic: [MASK].")
    prompt = template.fill("Hi.", [("A", "b"), ("C", "d")])
    assert written_out(prompt, "t") == "Hi. A is a b, C is a d, topic: [t]."


def test_a_probe_without_an_entity_asks_about_the_pronoun():
    prompt = PromptTemplate.parse("[x]，[e]是[mask]。").fill("标题", [], "这")
    assert written_out(prompt, "游戏") == "标题，这是[游戏]。"


def test_slots_in_a_users_text_stay_text():
    prompt = KNOWLEDGEABLE.fill("[mask][e]", [("[x]", "[mask]")])
    assert [piece.kind for piece in prompt].count("mask") == 1


@pytest.mark.parametrize("method", VARIANTS)
@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_method_has_four_sets_that_a_user_could_have_written(method, language):
    shipped = [templates_for(Options(method=method, template=n), language) for n in "1234"]
    assert len({concept for _, concept in shipped}) == 4
    for label, concept in shipped:
        own = Options(method=method, template=label, concept_template=concept)
        assert templates_for(own, language) == (label, concept)


@pytest.mark.parametrize(
    ("method", "template", "cause"),
    [
        ("ptc", "5", "no template set 5"),
        ("ptc", "no slots", r"\[x\] exactly once"),
        ("ptc", "[x] [mask] [mask]", r"\[mask\] exactly once"),
        ("ptc", "[x], [e], [mask]", r"cannot use \[e\]"),
        ("ptckt", "[x], [e], [mask]", r"needs \[c\]"),
        ("dpmt", "[x], [e] is [mask_c] so [mask]", "put a comma"),
    ],
)
def test_a_bad_template_is_refused_with_its_cause(method, template, cause):
    with pytest.raises(InputError, match=cause):
        templates_for(Options(method=method, template=template), "en")
