import pytest
import torch
from transformers import AutoConfig, AutoModelForMaskedLM

from fewmark_shared.errors import InputError
from fewmark_worker.classification.core.masked_lm import MaskedLM
from fewmark_worker.classification.core.templates import PromptTemplate
from fewmark_worker.classification.core.verbalizer import Verbalizer, masks_for, word_vectors

TEMPLATE = PromptTemplate.parse("[x]，[e]是[mask_c]，这是一条[mask]新闻。")
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "pad_token_id": 0}


@pytest.mark.parametrize(
    "kind", ["bert", "roberta", "xlm-roberta", "distilbert", "albert", "electra", "modernbert"]
)
def test_word_scores_are_the_networks_own_logits(lm, kind):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=len(lm.tokenizer), **SMALL)
    network = AutoModelForMaskedLM.from_config(config).eval().requires_grad_(False)
    other = MaskedLM(lm.tokenizer, network)
    other.decoder.bias.data.normal_()
    clozes = other.clozes([TEMPLATE.fill("股市"), TEMPLATE.fill("更长的一条标题")], 2)
    vectors, biases = word_vectors(other, ["资产", "资本"], 2)
    scores = other.states(clozes)[0].cpu() @ vectors.T + biases
    logits = other.network(torch.tensor([clozes[0].ids])).logits[0, clozes[0].answer]
    wanted = torch.stack([logits[[0, 1], tokens].sum() for tokens in other.spell(["资产", "资本"])])
    torch.testing.assert_close(scores[0], wanted, atol=1e-4, rtol=0)


def test_every_token_of_a_word_counts_whatever_its_length(lm):
    words = ["资", "资产", "资本", "产资", "资产负债表", "资产负债率"]
    vectors, _ = word_vectors(lm, words, masks_for(lm, words))
    assert len(vectors.unique(dim=0)) == len(words)


def test_a_word_gains_nothing_by_its_length(lm):
    vectors, _ = word_vectors(lm, ["资", "资资", "资资资资资"], 3)
    torch.testing.assert_close(vectors, vectors[:1].expand(3, -1))


def test_levelling_evens_out_lengths_and_leaves_words_of_one_length_alone(lm):
    verbalizer = Verbalizer(lm, [["体育"], ["财经"], ["房地产"]], 3)
    states = torch.randn(20, 96, generator=torch.Generator().manual_seed(0)) + 1
    before = verbalizer(states)
    verbalizer.level(states, each_word=False)
    after = verbalizer(states)
    torch.testing.assert_close(after[:, 0] - after[:, 1], before[:, 0] - before[:, 1])
    torch.testing.assert_close(after[:, :2].mean(), after[:, 2].mean())


def test_a_long_text_is_cut_and_never_the_template(lm):
    prompts = [TEMPLATE.fill(text, [("李娜", "")]) for text in ("长", "长" * 5000)]
    short, long = lm.clozes(prompts, 2, 3)
    assert (short.cut, long.cut) == (False, True)
    assert len(long.ids) <= 512
    assert long.ids[long.text.stop :] == short.ids[short.text.stop :]
    assert {long.ids[i] for i in [*long.answer, *long.concepts[0]]} == {lm.tokenizer.mask_token_id}


def test_a_template_that_cannot_fit_is_refused(lm):
    with pytest.raises(InputError, match="template is longer"):
        lm.clozes([PromptTemplate.parse("[x][mask]" + "长" * 600).fill("")], 1)


def test_a_literal_mask_is_text(lm):
    (cloze,) = lm.clozes([TEMPLATE.fill("[MASK] [SEP]", [("[MASK]", "")])], 2, 1)
    assert cloze.ids.count(lm.tokenizer.mask_token_id) == 3
    assert cloze.ids.count(lm.tokenizer.sep_token_id) == 1
