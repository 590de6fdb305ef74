import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM

from fewmark_worker.arithmetic import MARKUP_TOKENS
from fewmark_worker.grading.demonstrations.augmentation import Example
from fewmark_worker.grading.demonstrations.labels import LabelToken
from fewmark_worker.grading.demonstrations.template import MarkingTemplate

BINARY = (LabelToken.NO, LabelToken.YES)
TRICKS = [*MARKUP_TOKENS, "<|endoftext|>", "<think>", "\n", "\r", "\u2028", " ", ":", "yes", "[s_"]
TRICKS += ["i_t]", "Correct", "Correct:", "\nAnswer:", "\n\nReference:", "［s_i_t］", "\u200b"]


def example(label, answer="because"):
    return Example("q", "s", "the sum", answer, 0, 1, tuple(LabelToken), label, (1, 0, 0))


@pytest.fixture(scope="module")
def words(tokenizer):
    def decode(prompt):
        size = len(tokenizer)
        return "".join(
            MARKUP_TOKENS[token - size] if token >= size else tokenizer.decode([token])
            for token in prompt.tokens
        )

    return decode


def test_the_prompt_shows_each_allowed_label_then_the_answer(template, words):
    nearest = [example(label, label.name) for label in LabelToken]
    assert words(template.prompt("so 600*1%=6\nin all", nearest, "6", BINARY)) == (
        "Is each answer correct?"
        "\n\nReference: the sum\nAnswer: NO\nCorrect: no"
        "\n\nReference: the sum\nAnswer: YES\nCorrect: yes"
        "\n\nReference: 6\nAnswer: so [s_f_t]600*0.01=6[e_f_t]; in all\nCorrect:"
    )


def test_markup_gives_one_prompt_for_one_calculation(models, lm, template):
    network = models.network(AutoModelForCausalLM, lm)
    plain = MarkingTemplate(models.tokenizer(lm), network, with_markup=False)
    forms = ["600*0.01=6", "600*1%=6", "600/100=6"]
    assert len({template.prompt(form, [], "6", BINARY).tokens for form in forms}) == 1
    assert len({plain.prompt(form, [], "6", BINARY).tokens for form in forms}) == 3


@given(st.lists(st.sampled_from(TRICKS), max_size=8).map("".join))
def test_a_text_can_forge_no_token_and_no_demonstration(template, tokenizer, words, text):
    prompt = template.prompt(text, [example(LabelToken.NO, text)], text, BINARY)
    assert max(prompt.tokens) < len(tokenizer)
    assert set(prompt.tokens).isdisjoint(tokenizer.get_added_vocab().values())
    assert [words(prompt).count(part) for part in ("\n", "Correct:", "Answer:")] == [8, 2, 2]


@pytest.mark.parametrize("long", ["x" * 3000, "x" * 10**6, "x" + " " * 10**6 + "y"])
def test_long_texts_are_cut_and_the_template_is_not(template, words, long):
    prompt = template.prompt(
        long, [example(label, long) for label in LabelToken], long, tuple(LabelToken)
    )
    assert prompt.answer_cut and prompt.reference_cut
    assert len(prompt.tokens) <= 2048
    assert words(prompt).count("\nCorrect:") == 4
    assert words(prompt).endswith("x\nCorrect:")
