"""Layers that several methods share."""

from typing import Any

import torch
from torch import Tensor, nn

from isnn.nn.kernels import column_moments, norm_backward


def classifier(inputs: int, width: int, classes: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.BatchNorm1d(width), nn.ReLU(), nn.Linear(width, classes))


def glorot(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(rows, columns)))


def dropout_scale(rate: float, training: bool) -> float:
    """Return what the entries that are kept are multiplied by. The rate is rounded to 1/256."""
    return 256 / (256 - min(round(256 * rate), 255)) if training else 1.0


def dropout_mask(values: Tensor, rate: float) -> Tensor:
    """Return 1 for each entry that is kept, and 0 for the others.

    On the CPU, one 64-bit draw decides eight entries, which is many times as fast as torch's draw for each.
    """
    dropped = min(round(256 * rate), 255)
    if not values.is_cpu:
        return torch.empty_like(values).bernoulli_(1 - dropped / 256)
    words = torch.empty(-(-values.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
    return words.view(torch.uint8)[: values.numel()].view(values.shape).ge_(dropped).to(values.dtype)


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    scale = dropout_scale(rate, training)
    return values if scale == 1 else values * dropout_mask(values, rate).mul_(scale)


class _GraphNorm(torch.autograd.Function):
    """Each pass over the nodes costs as much as any other, so the sums come from batch normalisation's kernels."""

    @staticmethod
    def forward(
        ctx: Any, values: Tensor, weight: Tensor, bias: Tensor, mean_scale: Tensor, rows: Tensor | None
    ) -> Tensor:
        mean, variance = column_moments(values)
        inverse = (variance + (mean * (1 - mean_scale)).square() + 1e-5).rsqrt()
        ctx.save_for_backward(values, mean, inverse, weight, mean_scale, rows)
        gain, wanted = weight * inverse, values if rows is None else values.index_select(0, rows)
        return torch.addcmul(bias - mean * mean_scale * gain, wanted, gain)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, None]:
        values, mean, inverse, weight, mean_scale, rows = ctx.saved_tensors
        count = len(values)
        centre = mean * mean_scale
        wanted = values if rows is None else values.index_select(0, rows)
        to_weight, to_bias = norm_backward(gradient, wanted, weight, centre, inverse)
        # The gradient of (values - centre) is gradient * gain + (values - centre) * slope, and `total` is its sum.
        gain = weight * inverse
        slope = -gain * inverse * to_weight / count
        total = gain * to_bias + slope * count * (mean - centre)
        to_values = torch.addcmul(-mean_scale * total / count - centre * slope, values, slope)
        if rows is None:
            to_values.addcmul_(gradient, gain)
        else:
            to_values.index_add_(0, rows, gradient * gain)
        return to_values, to_weight, to_bias, -mean * total, None


class GraphNorm(nn.Module):
    """torch-geometric's GraphNorm for a single graph, without its scatters and with a closed-form gradient."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))
        self.mean_scale = nn.Parameter(torch.ones(width))

    def forward(self, values: Tensor, rows: Tensor | None = None) -> Tensor:
        """All nodes count towards the mean and the variance, also where only some `rows` are asked for."""
        return _GraphNorm.apply(values.contiguous(), self.weight, self.bias, self.mean_scale, rows)
