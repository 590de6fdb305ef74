import pytest
from transformers import AutoModelForCausalLM

from fewmark_worker.grading.demonstrations.template import MarkingTemplate
from tests.support.random_models import causal_lm, masked_lm


@pytest.fixture(scope="package")
def lm(tmp_path_factory):
    return causal_lm(tmp_path_factory.mktemp("lm"))


@pytest.fixture(scope="package")
def encoder(tmp_path_factory):
    return masked_lm(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="package")
def tokenizer(models, lm):
    tokenizer = models.tokenizer(lm)
    tokenizer.add_tokens(["<think>"])  # Reserved, but not special, as in Qwen's vocabulary.
    return tokenizer


@pytest.fixture(scope="package")
def template(models, lm, tokenizer):
    network = models.network(AutoModelForCausalLM, lm)
    network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    return MarkingTemplate(tokenizer, network, with_markup=True)
