"""The fine-tuning loop: seeded, cancellable, and resumable to the same result."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import msgspec
import numpy as np
import torch

from fewmark_shared.errors import ModelError
from fewmark_worker.artifacts import Artifact, Checkpoints
from fewmark_worker.method import Context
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


def usual_rate(lora_rank: int | None) -> float:
    """Training every weight, at rank 0, takes far smaller steps than an adapter or a prompt."""
    return 5e-5 if lora_rank == 0 else 1e-3


def train(
    network: torch.nn.Module,
    examples: Sequence[E],
    loss: Callable[[Sequence[E]], torch.Tensor],
    recipe: Recipe,
    context: Context,
) -> None:
    """Lower `loss`, the mean over a batch of examples, and leave `network` in eval mode.

    What requires a gradient is trained, and must be fp32. Progress runs from 0 to 1.
    """
    steps_an_epoch = math.ceil(len(examples) / recipe.batch_size)
    steps = recipe.epochs * steps_an_epoch
    run = _Run(network, recipe, f"{len(examples)}:{steps}/")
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


class _Position(msgspec.Struct, frozen=True):
    step: int
    scaler: dict[str, int | float]


class _Run:
    """All that changes in training. In a checkpoint, the names of its arrays start with `key`."""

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
                    raise ModelError(
                        "the GPU has too little memory to train this model: "
                        "use LoRA, or a smaller model"
                    ) from None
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
        positions, latest = _read(checkpoints)
        positions[self._key] = _Position(step, self._scaler.state_dict())
        arrays = {name: a for name, a in latest.arrays.items() if not name.startswith(self._key)}
        arrays |= {f"{self._key}weights/{n}": a for n, a in weights_of(self._network).items()}
        if not finished:
            arrays |= {
                f"{self._key}optimiser/{index}/{name}": tensor.cpu().numpy().copy()
                for index, state in self._optimiser.state_dict()["state"].items()
                for name, tensor in state.items()
            }
        checkpoints.save(Artifact(msgspec.json.encode(positions), arrays))

    def resume(self, checkpoints: Checkpoints) -> int:
        """Go back to the latest checkpoint, if there is one, and return the steps taken by then."""
        positions, latest = _read(checkpoints)
        if self._key not in positions:
            return 0
        put_weights(self._network, latest.arrays, f"{self._key}weights/")
        state = self._optimiser.state_dict()
        for path, array in latest.arrays.items():
            if path.startswith(f"{self._key}optimiser/"):
                index, name = path.split("/")[-2:]
                state["state"].setdefault(int(index), {})[name] = torch.tensor(array)
        self._optimiser.load_state_dict(state)
        if scaler := positions[self._key].scaler:  # Only a worker that computes in fp16 has one.
            self._scaler.load_state_dict(scaler)
        return positions[self._key].step


def _read(checkpoints: Checkpoints) -> tuple[dict[str, _Position], Artifact]:
    latest = checkpoints.latest() or Artifact(b"{}")
    return msgspec.json.decode(latest.meta, type=dict[str, _Position]), latest
