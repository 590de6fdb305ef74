"""Frozen linear layers for x86 processors, by oneDNN. A row's output depends on that row alone."""

import torch
from torch import Tensor
from torch.nn.functional import gelu

_USUAL_ROWS = 1024
# Without VNNI, two products are summed in 16 bits: 8-bit weights leave 7 for the inputs.
_WEIGHT_STEPS = _INPUT_STEPS = 127
_LEAST_REACH = 0.05


class PrepackedLinear:
    """A linear layer whose weights are laid out for the kernel once, and not at every call."""

    def __init__(self, weight: Tensor, bias: Tensor, *, activates: bool = False) -> None:
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
        self._bias = bias
        self._then = ("gelu", (), "none") if activates else ("none", (), "")

    def __call__(self, rows: Tensor) -> Tensor:
        found: Tensor = torch.ops.mkldnn._linear_pointwise(
            rows, self._weight, self._bias, *self._then
        )
        return found


class Int8Linear:
    """A linear layer in 8-bit integers, which takes half the time of fp32.

    Each row is rounded between its own extremes, and not the batch's. A few columns are always far
    larger than the rest and would take up all the steps, so the `typical` rows show which to
    shrink, and their weights grow to match (SmoothQuant: Xiao and others 2023).
    """

    def __init__(
        self, weight: Tensor, bias: Tensor, typical: Tensor, *, activates: bool = False
    ) -> None:
        reaches = (t.abs().amax(0).clamp(min=_LEAST_REACH) for t in (weight, typical))
        self._shrink = torch.div(*reaches).sqrt()
        grown = weight / self._shrink
        self._steps = grown.abs().amax(1) / _WEIGHT_STEPS + torch.finfo().tiny
        whole = (grown / self._steps[:, None]).round()
        shape = [_USUAL_ROWS, weight.shape[1]]
        self._weight = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), shape)
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        self._sums, self._bias, self._activates = whole.sum(1) * self._steps, bias, activates

    def __call__(self, rows: Tensor) -> Tensor:
        rows = rows * self._shrink
        low = rows.amin(1, keepdim=True)
        step = (rows.amax(1, keepdim=True) - low) / _INPUT_STEPS + torch.finfo().tiny
        whole = rows.sub_(low - step / 2).div_(step).to(torch.uint8)
        found: Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 0, self._weight, self._steps, self._zeros,
            None, 1.0, 0, torch.float32, "none", (), "",
        )  # fmt: skip
        found.mul_(step).addcmul_(low, self._sums).add_(self._bias)
        return gelu(found) if self._activates else found
