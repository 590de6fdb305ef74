import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModelForCausalLM

from fewmark_worker.grading.demonstrations.packing import pack
from fewmark_worker.grading.demonstrations.scorer import TREE_READERS, Scorer
from fewmark_worker.grading.demonstrations.template import MarkingTemplate
from fewmark_worker.runtime.adapters import trainable

prompts = st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=8).map(tuple), min_size=1)


@given(prompts, st.integers(0, 20))
def test_a_prompt_in_a_tree_sees_itself_alone(prompts, size):
    trees = pack(prompts, size)
    assert sorted(number for tree in trees for number in tree.paths) == [*range(len(prompts))]
    for tree in trees:
        assert len(tree.tokens) <= size or len(tree.paths) == 1
        visible = tree.visible(len(tree.tokens))
        for number, path in tree.paths.items():
            seen = visible[path[-1]].nonzero()[0]
            assert tuple(tree.tokens[at] for at in seen) == prompts[number]
            assert [tree.positions[at] for at in seen] == [*range(len(seen))]


@given(prompts)
def test_a_shared_prefix_is_laid_out_once(prompts):
    (tree,) = pack(prompts, sum(map(len, prompts)))
    assert len(tree.tokens) == len({p[: n + 1] for p in prompts for n in range(len(p))})


@pytest.mark.parametrize(
    ("kind", "window"),
    [*((kind, None) for kind in [*sorted(TREE_READERS), "bloom"]), ("mistral", 9)],
)
def test_label_logits_are_those_of_the_plain_network(models, lm, kind, window):
    tokenizer = models.tokenizer(lm)
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=2,
        initializer_range=0.3,
        pad_token_id=0,
        sliding_window=window,
    )
    base = AutoModelForCausalLM.from_config(config).eval()
    template = MarkingTemplate(tokenizer, base, with_markup=False)
    answers = ["b" * 200, "a", "ab", "ba" * 90, "a"]
    prompts = [template.prompt(answer, [], "the sum", ()).tokens for answer in answers]
    plain = torch.cat([base(torch.tensor([prompt])).logits[:, -1] for prompt in prompts])
    logits = Scorer(trainable(base, 2), template)(prompts)
    torch.testing.assert_close(logits, plain[:, list(template.label_ids)], atol=1e-3, rtol=0)
