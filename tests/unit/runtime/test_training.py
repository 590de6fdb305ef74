from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load, save
from transformers import AutoModelForMaskedLM

from fewmark_shared.errors import JobError, ModelError
from fewmark_shared.options import Options
from fewmark_worker.artifacts import Artifact
from fewmark_worker.method import Context
from fewmark_worker.runtime.adapters import trainable, tuned, warm_network, weights_of
from fewmark_worker.runtime.training import Recipe, train
from tests.support.random_models import masked_lm

EXAMPLES = [torch.tensor([2, 5 + n, 6 + n, 3]) for n in range(10)]
IDS = torch.stack(EXAMPLES)
RECIPE = Recipe(epochs=3, learning_rate=0.01, batch_size=4, seed=1, checkpoint_seconds=0)


class Stored:
    """Checkpoints that pass through safetensors, as they do on their way to Postgres."""

    def __init__(self):
        self.stored = None

    def latest(self):
        return self.stored and Artifact(self.stored[0], load(self.stored[1]))

    def save(self, checkpoint):
        self.stored = (checkpoint.meta, save(dict(checkpoint.arrays)))


@pytest.fixture(scope="module")
def base(models, tmp_path_factory):
    return warm_network(models, AutoModelForMaskedLM, masked_lm(tmp_path_factory.mktemp("bert")))


@pytest.fixture
def context(models):
    return Context(Options(), models)


def loss_of(network, batch=EXAMPLES):
    ids = torch.stack(list(batch))
    return network(input_ids=ids, labels=ids).loss


def trained(base, rank, context, recipe=RECIPE):
    network = trainable(base, rank, recipe.seed)
    train(network, EXAMPLES, lambda batch: loss_of(network, batch), recipe, context)
    return weights_of(network)


def same(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[n], second[n]) for n in first)


def cancel_after(limit):
    def progress(share):
        if share > limit:
            raise JobError("cancelled")

    return progress


@pytest.mark.parametrize("rank", [0, 4])
def test_trained_weights_lower_the_loss_and_leave_the_base_alone(base, context, rank):
    before = base(input_ids=IDS).logits
    network = tuned(base, rank, trained(base, rank, context))
    assert loss_of(network) < loss_of(base) - 0.3
    assert torch.equal(base(input_ids=IDS).logits, before)


@pytest.mark.parametrize("rank", [0, 4])
def test_a_resumed_run_ends_as_an_undisturbed_one(base, context, rank):
    durable, shares = replace(context, checkpoints=Stored()), []
    with pytest.raises(JobError):
        trained(base, rank, replace(durable, progress=cancel_after(0.4)))
    resumed = trained(base, rank, replace(durable, progress=shares.append))
    assert shares == [step / 9 for step in range(5, 10)]
    assert same(resumed, trained(base, rank, context))


def test_a_finished_run_is_not_trained_again(base, context):
    durable = replace(context, checkpoints=Stored())
    first = trained(base, 4, durable)
    assert same(first, trained(base, 4, replace(durable, progress=cancel_after(0))))


def test_adapters_share_the_tensors_of_their_base(base, context):
    network = tuned(base, 4, trained(base, 4, context))
    addresses = {weight.data_ptr() for weight in network.parameters()}
    assert {weight.data_ptr() for weight in base.parameters()} < addresses


def test_weights_of_another_rank_are_refused(base):
    with pytest.raises(ModelError, match="do not fit"):
        tuned(base, 2, weights_of(trainable(base, 4)))


@pytest.mark.parametrize("memory", [0, 1, 3, 8])
def test_a_batch_too_large_for_memory_takes_the_same_step_in_parts(context, memory):
    def loss(batch):
        if len(batch) > memory:
            raise torch.OutOfMemoryError
        return (line.bias - torch.tensor(batch)).square().mean()

    line, examples = torch.nn.Linear(1, 1), [-4.0, 1.0, 1.0, 1.0, 1.0, 1.0, -2.0]
    line.bias.data.zero_()
    gradients = []
    line.bias.register_hook(gradients.append)
    if not memory:
        with pytest.raises(ModelError, match="too little memory"):
            train(line, examples, loss, replace(RECIPE, batch_size=7), context)
        return
    train(line, examples, loss, replace(RECIPE, batch_size=7, epochs=1), context)
    assert len(gradients) == -(-7 // memory)
    assert sum(gradients).item() == pytest.approx(2 / 7)


def test_divergence_is_an_error(base, context):
    with pytest.raises(ModelError, match="learning rate"):
        trained(base, 0, context, replace(RECIPE, learning_rate=1e30))


def test_no_memory_for_the_optimiser_is_explained(context, monkeypatch):
    def allocate(*_, **__):
        raise torch.OutOfMemoryError

    line = torch.nn.Linear(1, 1)
    monkeypatch.setattr(torch, "zeros_like", allocate)  # How AdamW makes its moments.
    with pytest.raises(ModelError, match="too little memory"):
        train(line, [1.0], lambda _: line.bias.square().mean(), RECIPE, context)
