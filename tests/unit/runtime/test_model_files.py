"""A model does what its files say, or is refused."""

import json
import re

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file
from torch.nn.functional import normalize
from transformers import AutoModel, AutoModelForCausalLM

from fewmark_shared.errors import ModelError
from fewmark_worker.classification.core.masked_lm import MaskedLM
from fewmark_worker.runtime.encoder import Encoder
from tests.support.manual import DOCS
from tests.support.random_models import add_modules, causal_lm, masked_lm

TEXTS = ["ice floats on water", "so"]


@pytest.fixture
def bert(tmp_path):
    return replace(masked_lm(tmp_path), whole_pipeline=True)


@pytest.fixture
def check(models):
    """Holds the encoder's vectors against `expected`, a function of one text's token states."""

    def check(pretrained, expected, read=lambda text: text):
        network, tokenizer = (
            AutoModel.from_pretrained(pretrained.name),
            models.tokenizer(pretrained),
        )
        found = Encoder.warm(models.without_int8(), pretrained).encode(TEXTS).vectors
        for text, vector in zip(TEXTS, found, strict=True):
            ids = torch.tensor([tokenizer(read(text)).input_ids])
            states = network(ids).last_hidden_state[0].detach()
            assert vector == pytest.approx(normalize(expected(states), dim=0).numpy(), abs=0.02)

    return check


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        ({"pooling_mode": "cls"}, lambda s: s[0]),
        ({"pooling_mode": "lasttoken"}, lambda s: s[-1]),
        ({"pooling_mode": "max"}, lambda s: s.amax(0)),
        ({"pooling_mode": "weightedmean"}, lambda s: torch.arange(1.0, len(s) + 1) @ s),
        ({"pooling_mode": ["mean", "cls"]}, lambda s: torch.cat([s.mean(0), s[0]])),
        ({"pooling_mode_lasttoken": True, "pooling_mode_mean_tokens": False}, lambda s: s[-1]),
        (
            {"pooling_mode_mean_sqrt_len_tokens": True, "pooling_mode_cls_token": True},
            lambda s: torch.cat([s[0], s.sum(0) / len(s) ** 0.5]),
        ),
    ],
)
def test_each_way_of_pooling(bert, tmp_path, check, pooling, expected):
    add_modules(tmp_path, pooling)
    check(bert, expected)


def test_layers_after_the_pooling_run_in_order(bert, tmp_path, check, models):
    weight, bias = add_modules(tmp_path, {}, "Normalize", "Dense").values()
    check(bert, lambda states: torch.tanh(weight @ normalize(states.mean(0), dim=0) + bias))
    assert Encoder.warm(models, bert).encode([]).vectors.shape == (0, 8)


def test_a_version_that_learnt_from_mean_vectors_goes_on_getting_them(bert, tmp_path, check):
    add_modules(tmp_path, {"pooling_mode": "cls"}, "Dense")
    check(replace(bert, whole_pipeline=False), lambda states: states.mean(0))


def test_a_causal_model_with_no_modules_gives_its_last_token(tmp_path, check):
    check(replace(causal_lm(tmp_path), whole_pipeline=True), lambda states: states[-1])


@pytest.mark.parametrize(("pooled", "first"), [(True, 0), (False, 3)])
def test_the_default_prompt_goes_first(bert, tmp_path, check, pooled, first):
    add_modules(tmp_path, {"include_prompt": pooled})
    prompts = {"prompts": {"query": "q: ", "passage": "p: "}, "default_prompt_name": "passage"}
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    check(bert, lambda states: states[first:].mean(0), "p: {}".format)


@pytest.mark.parametrize(
    ("name", "prefix"),
    [("multilingual-e5-base", "query: "), ("e5-large-instruct", ""), ("bge5-small", "")],
)
def test_an_e5_gets_its_prefix(tmp_path_factory, check, name, prefix):
    named = replace(masked_lm(tmp_path_factory.mktemp(name)), whole_pipeline=True)
    check(named, lambda states: states.mean(0), lambda text: prefix + text)


def test_a_text_is_cut_at_the_length_that_the_files_give(bert, tmp_path, models):
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 8}')
    assert Encoder.warm(models, bert).encode(TEXTS).cut.tolist() == [True, False]


@pytest.mark.parametrize(
    ("pooling", "later", "cause"),
    [
        ({"pooling_mode": "median"}, "Normalize", "pooling mode median"),
        ({}, "LSTM", "modules are Transformer, Pooling, LSTM"),
        ({}, "Dense", "lacks its file 2_Dense/model.safetensors"),
    ],
)
def test_what_cannot_be_done_is_refused(bert, tmp_path, models, pooling, later, cause):
    add_modules(tmp_path, pooling, later)
    (tmp_path / "2_Dense" / "model.safetensors").unlink(missing_ok=True)
    with pytest.raises(ModelError, match=cause):
        Encoder.warm(models, bert)


@pytest.mark.parametrize(
    ("build", "load", "head"),
    [
        (masked_lm, MaskedLM.warm, "cls.predictions"),
        (causal_lm, lambda models, lm: models.network(AutoModelForCausalLM, lm), "lm_head"),
    ],
)
def test_a_language_model_without_its_head_is_refused(models, tmp_path, build, load, head):
    lm = build(tmp_path)
    AutoModel.from_pretrained(tmp_path).save_pretrained(tmp_path)
    with pytest.raises(ModelError, match=f"lack .* such as {head}"):
        load(models, lm)


def test_pickled_weights_are_refused_until_saved_as_the_manual_says(bert, tmp_path, check, models):
    weights = tmp_path / "model.safetensors"
    torch.save(load_file(weights), tmp_path / "pytorch_model.bin")
    weights.unlink()
    with pytest.raises(ModelError, match=r"no weights in safetensors.*installing\.md"):
        Encoder.warm(models, bert)
    (line,) = re.findall(r'python -c "(.*)"', (DOCS / "guides/installing.md").read_text())
    exec(line.replace("bge-large-zh", str(tmp_path)), {})
    check(bert, lambda states: states.mean(0))


def test_an_encoder_without_one_of_its_layers_is_refused(bert, tmp_path, models):
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 3}))
    with pytest.raises(ModelError, match=r"such as encoder\.layer\.2"):
        Encoder.warm(models, bert)


def test_a_network_takes_no_code_from_the_hub(models, bert):
    assert not models.network(AutoModel, bert, optional="pooler.").use_kernels
