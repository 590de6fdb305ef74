"""The unpadded networks, against transformers' own."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel, BertModel

from fewmark_worker.runtime import adapters, unpadded
from fewmark_worker.runtime.device import has_onednn
from fewmark_worker.runtime.unpadded import Unpadded
from tests.support.random_models import TINY, masked_lm

pytestmark = pytest.mark.skipif(not has_onednn(), reason="they run on x86 processors alone")
SEQUENCES = st.lists(st.lists(st.integers(5, 999), min_size=1, max_size=40), min_size=1, max_size=9)


@pytest.fixture(scope="module")
def tokenizer(models, tmp_path_factory):
    return models.tokenizer(masked_lm(tmp_path_factory.mktemp("bert")))


def network_of(kind, tokenizer, **changes):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), **TINY, **changes)
    network = AutoModel.from_config(config).eval().requires_grad_(False)
    for name, weight in network.named_parameters():
        if name.endswith("bias"):
            weight.normal_(std=0.2)
    return network


def gap(ours, network, sequences):
    states = ours(sequences)
    assert not any(row[len(ids) :].any() for row, ids in zip(states, sequences, strict=True))
    own = (network(torch.tensor([ids])).last_hidden_state[0] for ids in sequences)
    return max((row[: len(one)] - one).abs().max() for row, one in zip(states, own, strict=True))


@pytest.mark.parametrize(("int8", "allowed"), [(False, 1e-4), (True, 0.1)])
@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "mpnet"])
def test_the_states_are_the_networks_own_and_owe_nothing_to_the_batch(
    tokenizer, kind, int8, allowed
):
    network = network_of(kind, tokenizer)
    assert unpadded.suits(network)
    ours = Unpadded(network, unpadded.calibration_ids(tokenizer) if int8 else ())

    @settings(max_examples=15)
    @given(SEQUENCES)
    def check(sequences):
        assert gap(ours, network, sequences) < allowed
        for ids, together in zip(sequences, ours(sequences), strict=True):
            torch.testing.assert_close(ours([ids])[0], together[: len(ids)], atol=1e-5, rtol=0)

    check()


@pytest.mark.parametrize(("int8", "allowed"), [(False, 1e-4), (True, 0.15)])
def test_an_adapter_counts(tokenizer, int8, allowed):
    base, sequences = network_of("bert", tokenizer), [[7, 8, 9, 10], [11, 12]]
    tuned = adapters.trainable(base, 4)
    assert not unpadded.suits(tuned)
    for weight in tuned.parameters():
        if weight.requires_grad:
            weight.data.normal_(std=0.1)
    ours = Unpadded(
        tuned.requires_grad_(False), unpadded.calibration_ids(tokenizer) if int8 else ()
    )
    assert gap(ours, tuned, sequences) < allowed < gap(ours, base, sequences) / 3


def test_any_other_network_is_left_to_transformers(tokenizer):
    class OwnCode(BertModel):
        pass

    others = [
        network_of("electra", tokenizer),
        network_of("bert", tokenizer, hidden_act="relu"),
        network_of("bert", tokenizer, is_decoder=True),
        OwnCode(network_of("bert", tokenizer).config).requires_grad_(False),
    ]
    assert not any(map(unpadded.suits, others))
