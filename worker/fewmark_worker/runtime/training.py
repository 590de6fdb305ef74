"""The fine-tuning loop: seeded, cancellable, and resumable to the same result."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
import torch
from msgspec import Struct

from fewmark_shared.errors import ModelError
from fewmark_worker.arrays import Arrays
from fewmark_worker.artifacts import Checkpoints, pack, unpack
from fewmark_worker.runtime.adapters import put_weights, weights_of
from fewmark_worker.runtime.device import device, fast_dtype

E = TypeVar("E")

LORA_RANK = 8

_WARM_UP = 0.1
_MAX_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Recipe:
    epochs: int
    learning_rate: float
    batch_size: int
    seed: int
    checkpoint_seconds: float = 60.0


class TrainingContext(Protocol):
    @property
    def progress(self) -> Callable[[float], None]: ...

    @property
    def checkpoints(self) -> Checkpoints | None: ...


def usual_rate(lora_rank: int | None) -> float:
    """Training every weight, at rank 0, takes far smaller steps than an adapter or a prompt."""
    return 5e-5 if lora_rank == 0 else 1e-3


def train(
    network: torch.nn.Module,
    examples: Sequence[E],
    loss: Callable[[Sequence[E]], torch.Tensor],
    recipe: Recipe,
    context: TrainingContext,
) -> None:
    """Lower `loss`, the mean over a batch of examples, and leave `network` in eval mode.

    What requires a gradient is trained, and must be fp32. Progress runs from 0 to 1.
    """
    try:
        _run_steps(network, examples, loss, recipe, context)
    except torch.OutOfMemoryError:  # For one example, or for AdamW's two moments of each weight.
        raise ModelError(
            "the GPU has too little memory to train this model: use LoRA, or a smaller model"
        ) from None


def _run_steps(
    network: torch.nn.Module,
    examples: Sequence[E],
    loss: Callable[[Sequence[E]], torch.Tensor],
    recipe: Recipe,
    context: TrainingContext,
) -> None:
    steps_an_epoch = math.ceil(len(examples) / recipe.batch_size)
    steps = recipe.epochs * steps_an_epoch
    run = _Run(network, recipe, f"{len(examples)}:{steps}")
    first = run.resume(context.checkpoints) if context.checkpoints else 0
    saved_at, has_checkpoint = time.monotonic(), first > 0
    network.train()
    for step in range(first, steps):
        epoch, batch = divmod(step, steps_an_epoch)
        if batch == 0 or step == first:
            order = np.random.default_rng([recipe.seed, epoch]).permutation(len(examples))
        rows = order[batch * recipe.batch_size : (batch + 1) * recipe.batch_size]
        run.take_step(loss, [examples[row] for row in rows], step, steps)
        done = step + 1
        due = time.monotonic() - saved_at >= recipe.checkpoint_seconds
        if context.checkpoints and (due or (done == steps and has_checkpoint)):
            run.save(context.checkpoints, done, finished=done == steps)
            saved_at, has_checkpoint = time.monotonic(), True
        context.progress(done / steps)
    network.eval()


class _Snapshot(Struct, frozen=True):
    step: int
    scaler: dict[str, int | float]
    weights: Arrays
    optimiser: dict[str, Arrays]


class _Run:
    """All that changes in training. `key` tells it from a fit's other runs in a checkpoint."""

    def __init__(self, network: torch.nn.Module, recipe: Recipe, key: str) -> None:
        self._network, self._recipe, self._key = network, recipe, key
        self._at_once = recipe.batch_size
        """Halved whenever memory runs out. The parts of a batch add up to the same step."""
        self._weights = [weight for weight in network.parameters() if weight.requires_grad]
        self._optimiser = torch.optim.AdamW(self._weights, fused=True)
        self._scaler = torch.amp.GradScaler(device().type, enabled=fast_dtype() == torch.float16)

    def take_step(
        self, loss: Callable[[Sequence[E]], torch.Tensor], batch: Sequence[E], step: int, steps: int
    ) -> None:
        rising = math.ceil(_WARM_UP * steps)
        schedule = min((step + 1) / rising, (steps - step) / (steps - rising + 1))
        self._optimiser.param_groups[0]["lr"] = self._recipe.learning_rate * schedule
        while True:
            try:
                self._find_gradients(loss, batch, step)
                break
            except torch.OutOfMemoryError:
                if self._at_once == 1:
                    raise
                self._at_once //= 2
                self._optimiser.zero_grad()
        self._scaler.unscale_(self._optimiser)
        torch.nn.utils.clip_grad_norm_(self._weights, _MAX_GRADIENT_NORM)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()

    def _find_gradients(
        self, loss: Callable[[Sequence[E]], torch.Tensor], batch: Sequence[E], step: int
    ) -> None:
        # Dropout is seeded by the step, so that a checkpoint needs no generator's state.
        torch.manual_seed(int(np.random.default_rng([self._recipe.seed, step]).integers(2**32)))
        for start in range(0, len(batch), self._at_once):
            part = batch[start : start + self._at_once]
            with torch.autocast(device().type, fast_dtype(), enabled=fast_dtype() != torch.float32):
                value = loss(part).to(device())
            if not value.isfinite():
                raise ModelError(f"training diverged at step {step + 1}: lower the learning rate")
            self._scaler.scale(value * (len(part) / len(batch))).backward()

    def save(self, checkpoints: Checkpoints, step: int, *, finished: bool) -> None:
        state = {} if finished else self._optimiser.state_dict()["state"]
        optimiser: dict[str, Arrays] = {
            str(index): {name: tensor.cpu().numpy().copy() for name, tensor in own.items()}
            for index, own in state.items()
        }
        own = _Snapshot(step, self._scaler.state_dict(), weights_of(self._network), optimiser)
        checkpoints.save(pack("training", _snapshots(checkpoints) | {self._key: own}))

    def resume(self, checkpoints: Checkpoints) -> int:
        """Go back to the latest checkpoint, if there is one, and return the steps taken by then."""
        if (snapshot := _snapshots(checkpoints).get(self._key)) is None:
            return 0
        put_weights(self._network, snapshot.weights)
        state = {
            int(index): {name: torch.tensor(array) for name, array in own.items()}
            for index, own in snapshot.optimiser.items()
        }
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})
        if snapshot.scaler:  # Only a worker that computes in fp16 has one.
            self._scaler.load_state_dict(snapshot.scaler)
        return snapshot.step


def _snapshots(checkpoints: Checkpoints) -> dict[str, _Snapshot]:
    """By run. A checkpoint of another release gives none, and training starts again."""
    with suppress(ModelError):
        if latest := checkpoints.latest():
            return unpack("training", latest, dict[str, _Snapshot])
    return {}
