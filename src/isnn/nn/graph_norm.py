"""GraphNorm (Cai et al., 2021) on a single graph: weight · (x − s μ) / √(mean((x − s μ)²) + ε) + bias.

Here μ is each column's mean, and s is `mean_scale`. The gradient is written out, with two of torch's undocumented
kernels for batch normalisation. In plain autograd, GLASS takes 1.15 times as long on PPI-BP. A test compares both
passes with torch-geometric's layer, and so shows whether a new torch has changed a kernel.
"""

from typing import Any

import torch
from torch import Tensor, nn

_EPSILON = 1e-5


class GraphNorm(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))
        self.mean_scale = nn.Parameter(torch.ones(width))

    def forward(self, values: Tensor, rows: Tensor | None = None) -> Tensor:
        """All nodes count towards the mean and the variance, also where only some `rows` are asked for."""
        return _GraphNorm.apply(values.contiguous(), self.weight, self.bias, self.mean_scale, rows)


class _GraphNorm(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, values: Tensor, weight: Tensor, bias: Tensor, mean_scale: Tensor, rows: Tensor | None
    ) -> Tensor:
        mean, variance = torch.batch_norm_update_stats(values, None, None, 0.0)
        inverse = (variance + (mean * (1 - mean_scale)).square() + _EPSILON).rsqrt()
        ctx.save_for_backward(values, mean, inverse, weight, mean_scale, rows)
        gain = weight * inverse
        wanted = values if rows is None else values.index_select(0, rows)
        return torch.addcmul(bias - mean * mean_scale * gain, wanted, gain)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, None]:
        values, mean, inverse, weight, mean_scale, rows = ctx.saved_tensors
        count = len(values)
        centre = mean * mean_scale
        wanted = values if rows is None else values.index_select(0, rows)
        _, to_weight, to_bias = torch.ops.aten.native_batch_norm_backward(
            gradient.contiguous(), wanted, weight, None, None, centre, inverse, True, 0.0, [False, True, True]
        )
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
