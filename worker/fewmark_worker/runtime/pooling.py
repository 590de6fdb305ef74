"""Turn the states of a text's tokens into one vector, in the ways of sentence-transformers."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor


def _at(states: Tensor, places: Tensor) -> Tensor:
    return states[torch.arange(len(states)), places]


def _sum(states: Tensor, weights: Tensor) -> Tensor:
    """In 64 bits, the sum is the same however much padding it takes in."""
    return (states * weights[..., None]).sum(1, dtype=torch.float64)


def _mean(states: Tensor, weights: Tensor) -> Tensor:
    return _sum(states, weights) / weights.sum(1, keepdim=True)


def _by_position(inside: Tensor) -> Tensor:
    return inside * torch.arange(1.0, inside.shape[1] + 1, device=inside.device)


MODES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "cls": lambda states, inside: _at(states, inside.int().argmax(1)),
    "max": lambda states, inside: states.masked_fill(~inside[..., None], -torch.inf).amax(1),
    "mean": _mean,
    "mean_sqrt_len_tokens": lambda states, inside: (
        _sum(states, inside) / inside.sum(1, keepdim=True).sqrt()
    ),
    "weightedmean": lambda states, inside: _mean(states, _by_position(inside)),
    "lasttoken": lambda states, inside: _at(states, _by_position(inside).argmax(1)),
}


def pool(states: Tensor, inside: Tensor, modes: Sequence[str]) -> Tensor:
    """Each mode's vector, side by side. `inside` flags the tokens that count, by text."""
    return torch.cat([MODES[mode](states, inside).float() for mode in modes], 1)
