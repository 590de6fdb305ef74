"""The warm cache, batching, and the threshold for review."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig

from fewmark_worker.runtime.batching import in_batches, read_texts
from fewmark_worker.runtime.cache import WarmCache
from fewmark_worker.runtime.encoder import DEFAULT_ENCODERS, Encoder
from fewmark_worker.threshold import lowest_trusted
from tests.support.random_models import TINY, masked_lm


def test_the_cache_drops_the_least_recently_used_to_stay_in_budget():
    cache, loaded = WarmCache(10), []

    def use(name, size):
        cache.get(name, lambda: loaded.append(name), lambda _: size)

    for name in "abac":
        use(name, 4)
    assert (loaded, cache.keys()) == (["a", "b", "c"], ["a", "c"])
    use("huge", 11)
    assert cache.keys() == ["huge"]


def test_an_adapter_never_outlasts_the_network_that_it_holds():
    cache = WarmCache(10)

    def network(name):
        return cache.get(name, object, lambda _: 8)

    cache.get("adapter", lambda: network("first"), lambda _: 1)
    assert set(cache.keys()) == {"adapter", "first"}
    network("second")
    assert cache.keys() == ["second"]


@given(st.lists(st.integers(1, 500), min_size=1, max_size=60), st.integers(500, 4000))
def test_batches_come_back_in_order_however_little_memory_there_is(lengths, memory):
    def run(rows):
        if len(rows) * max(lengths[row] for row in rows) > memory:
            raise torch.OutOfMemoryError
        return torch.tensor(rows)

    assert in_batches(lengths, run).tolist() == list(range(len(lengths)))


def test_later_texts_are_tokenised_while_the_network_runs_and_all_come_back_in_order():
    texts = [str(number * 7919 % 1500) for number in range(1500)]
    running, overlapped, blocks = threading.Event(), threading.Event(), []

    def tokenise(some):
        if blocks and running.wait(30):
            overlapped.set()
        blocks.append(some)
        return [SimpleNamespace(ids=[int(text)], cut=text == "7") for text in some]

    def run(batch):
        running.set()
        assert overlapped.wait(30)
        return torch.tensor([text.ids for text in batch])

    found, cut = read_texts(texts, tokenise, run)
    assert found[:, 0].tolist() == [*map(int, texts)]
    assert np.flatnonzero(cut).tolist() == [texts.index("7")]


def test_the_encoder_stays_warm_says_what_it_cut_and_ignores_neighbours(models):
    encoder = Encoder.warm(models, DEFAULT_ENCODERS["en"])
    assert Encoder.warm(models, DEFAULT_ENCODERS["en"]) is encoder
    together = encoder.encode(["Ice floats.", "word " * 600])
    assert together.cut.tolist() == [False, True]
    assert together.vectors[0] == pytest.approx(
        encoder.encode(["Ice floats."]).vectors[0], abs=5e-3
    )


@pytest.mark.parametrize("kind", ["bert", "roberta", "mpnet"])
def test_a_model_with_few_positions_cuts_a_long_text(models, tmp_path, kind):
    config = AutoConfig.for_model(kind, max_position_embeddings=20, **TINY)
    encoded = Encoder.warm(models, masked_lm(tmp_path, config)).encode(["a b", "a b " * 30])
    assert encoded.cut.tolist() == [False, True]


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 50)), max_size=40), st.floats(0, 0.5))
def test_the_expected_error_of_the_automatic_rows_is_within_the_limit(batch, max_error):
    confidences, rows = np.array(batch).reshape(-1, 2).T
    automatic = confidences >= lowest_trusted(confidences, rows, max_error)
    assert ((1 - confidences) * rows)[automatic].sum() <= max_error * rows[automatic].sum() + 1e-9
    assert automatic[confidences >= 1 - max_error].all()
